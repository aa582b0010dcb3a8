// Documents from the files that people drop on the page. A file's first bytes decide its kind, then its ending.

import { decompress } from "../encoder/bytes.js";
import { InputError } from "../encoder/errors.js";
import { FILE_BYTES, TEXT_CHARACTERS } from "../encoder/limits.js";
import { readCollection } from "./collection.js";
import { byteString, decode } from "./decoding.js";
import { damagedFile, forCommand, oneLine, readHtml, readMarkdown } from "./markup.js";
import { readPackage } from "./packages.js";
import { withWholeWords } from "./typesetting.js";

const HTML_START = /^\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|body)\b/i;
const MAIL_START = /^(?:From .*\r?\n)?[!-9;-~]+:[^]*^(?:message-id|mime-version|received|date|subject):/im;
const DECLARED = /<(?:meta[^<>]+charset|\?xml[^<>]+encoding) *= *["']?([\w-]+)/i;
const COLOUR = /\x1b\[[\d;]*m/g; // as in a saved terminal session
const FOR_COMMANDS = new Map([
  ["tex", "LaTeX"],
  ["ipynb", "notebooks"],
]);

const unsupported = (reason) => new InputError(reason, "unsupported_file");

/** Text may hold a stray control character, but not one in twenty. */
const isBinary = (head) => (head.match(/[\0-\x08\x0e-\x1a]/g)?.length ?? 0) > head.length / 20;

function isMail(head, ending) {
  const headers = head.split(/\n\r?\n/)[0];
  return ["eml", "mbox"].includes(ending) || (headers.search(MAIL_START) === 0 && /^from:.*@/im.test(headers));
}

/** The mail parser is large, so it is fetched when the first mail is read. */
async function readMail(source, encoding) {
  const mail = await import("./mail.js");
  return mail.readMail(source, encoding);
}

async function contents(bytes, ending, encoding) {
  const head = byteString(bytes.subarray(0, 8192));
  if (head.startsWith("PK\x03\x04")) return readPackage(bytes);
  if (head.startsWith("\xd0\xcf\x11\xe0")) {
    throw ["docx", "xlsx"].includes(ending)
      ? new InputError("it needs a password", "locked_file")
      : unsupported("save it as DOCX, XLSX or PDF first");
  }
  if (head.startsWith("%PDF-") || ending === "pdf") return [await (await import("./pdf.js")).readPdf(bytes)];
  if (head.startsWith("{\\rtf")) throw forCommand("RTF");
  if (["docx", "odt", "epub", "xlsx", "ods"].includes(ending)) throw damagedFile("it is not a ZIP file");
  if (FOR_COMMANDS.has(ending)) throw forCommand(FOR_COMMANDS.get(ending));
  const wide = /^(\xff\xfe|\xfe\xff)/.test(head);
  if (!wide && isBinary(head)) throw unsupported("it is not text, nor any other kind of file that can be read");
  if (!wide && isMail(head, ending)) return readMail(byteString(bytes), encoding);

  const isHtml = ["html", "htm", "xhtml"].includes(ending) || HTML_START.test(head);
  const text = decode(bytes, encoding ?? (isHtml ? head.match(DECLARED)?.[1] : undefined)).replace(/\r\n?/g, "\n");
  const rows = await readCollection(text, ending);
  if (rows.length) return rows;
  if (isMail(text.slice(0, 8192), ending)) return readMail(byteString(new TextEncoder().encode(text)), "utf-8");
  if (isHtml || HTML_START.test(text.slice(0, 8192))) return [readHtml(text)];
  return [["md", "markdown"].includes(ending) ? readMarkdown(text) : { title: "", text: withWholeWords(text) }];
}

/** A File's documents, each {title, text, url?}. Throws an InputError that gives the reason without the name. */
export async function readFile(file, encoding) {
  FILE_BYTES.check(file.size);
  let bytes = new Uint8Array(await file.arrayBuffer());
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) bytes = await decompress(bytes, "gzip", FILE_BYTES);
  if (!bytes) throw damagedFile("it does not unpack");
  const [, stem, ending = ""] = file.name.match(/^([^]*?)(?:\.(\w+))?(?:\.gz)?$/i);
  const documents = (await contents(bytes, ending.toLowerCase(), encoding)).filter(({ text }) => text.trim());
  if (!documents.length) throw new InputError("it holds no text", "empty_file");
  for (const { text } of documents) TEXT_CHARACTERS.check(text.length);
  const untitled = (place) => (documents.length > 1 ? `${stem} ${place + 1}` : stem);
  return documents.map(({ title, text, url }, place) => ({
    title: oneLine(title) || untitled(place),
    text: text.replace(COLOUR, ""),
    ...(url && { url }),
  }));
}

/** The files of a drop, with those in its folders. Call it during the event: afterwards the browser hides them. */
export async function droppedFiles(transfer) {
  const pending = [...transfer.items]
    .filter(({ kind }) => kind === "file")
    .map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  const files = [];
  for (const entry of pending) {
    if (entry instanceof File) files.push(entry);
    else if (entry.isFile) files.push(await new Promise((resolve, reject) => entry.file(resolve, reject)));
    else {
      const reader = entry.createReader();
      for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;) {
        pending.push(...some.filter(({ name }) => !/^(\.|~\$|Thumbs\.db$|desktop\.ini$|__MACOSX$)|~$/.test(name)));
      }
    }
  }
  return files;
}
