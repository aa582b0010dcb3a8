// Mail: the subject, the plain or else the HTML body, and forwarded messages. A message is a string of bytes here.

import { InputError } from "../encoder/errors.js";
import PostalMime, { decodeWords } from "../vendor/postal-mime/postal-mime.js";
import { byteString, bytesOf, decode } from "./decoding.js";
import { damagedFile, oneLine, readHtmlBody } from "./markup.js";

const MOST_DEPTH = 50;
const WORD_CHARSET = /=\?([^?*\s]+)[^?\s]*(?=\?[bq]\?[^?]*\?=)/gi;

/**
 * The root of a message's parts, which postal-mime marks as internal. Its public result will not do: that guesses
 * encodings, and writes the addresses of a forwarded message into the text.
 */
async function parse(message) {
  const parser = new PostalMime({ forceRfc822Attachments: true });
  await parser.parse(message).catch((error) => {
    throw damagedFile(error.message.toLowerCase());
  });
  return parser.root;
}

async function subjectOf(message, encoding) {
  // Given as a string, the headers come back with a character for each byte, so their encoding is still ours to choose.
  const { headers } = await parse(message.split("\n\n", 1)[0]);
  const subject = decode(bytesOf(headers.find(({ key }) => key === "subject")?.value ?? ""), encoding);
  const relabelled = subject.replace(WORD_CHARSET, (_, charset) => `=?${checkedCharset(encoding ?? charset)}`);
  return oneLine(decodeWords(relabelled));
}

function checkedCharset(charset) {
  decode(new Uint8Array(), charset); // throws for one that the browser lacks
  return charset;
}

async function textOf(part, encoding, depth) {
  if (depth > MOST_DEPTH) throw damagedFile("its parts are nested too deeply");
  const { value: type, params } = part.contentType.parsed;
  if (type === "multipart/encrypted" || type.endsWith("pkcs7-mime"))
    throw new InputError("it is encrypted", "locked_file");
  if (type.startsWith("multipart/")) {
    const texts = [];
    for (const child of part.childNodes) texts.push((await textOf(child, encoding, depth + 1)).trim());
    if (type !== "multipart/alternative") return texts.join("\n\n");
    // The plain one comes first, but may only say to read the other.
    const [plain = ""] = texts;
    const longest = texts.reduce((a, b) => (b.length > a.length ? b : a), "");
    return 2 * plain.length > longest.length ? plain : longest;
  }
  const body = new Uint8Array(part.content ?? []);
  if (type === "message/rfc822") {
    const subject = await subjectOf(byteString(body), encoding);
    return `${subject}\n\n${await textOf(await parse(body), encoding, depth + 1)}`;
  }
  const attached = part.contentDisposition.parsed.value === "attachment";
  if (attached || !["", "text/plain", "text/html"].includes(type)) return "";
  const text = decode(body, encoding ?? params.charset);
  return type === "text/html" ? readHtmlBody(text).text : text;
}

/** A mailbox gives a document for each message. `encoding`, which the user chose, overrides the mail's own. */
export async function readMail(source, encoding) {
  const lines = source.replace(/^ï»¿/, "").replace(/\r\n?/g, "\n").trimStart();
  const messages = lines.startsWith("From ") ? lines.split(/^From .*\n(?=[!-9;-~]+:)/m).filter(Boolean) : [lines];
  const documents = [];
  for (const message of messages) {
    const title = await subjectOf(message, encoding);
    try {
      const body = await textOf(await parse(bytesOf(message)), encoding, 0);
      documents.push({ title, text: `${title}\n\n${body.trim()}` });
    } catch (error) {
      if (error.code !== "locked_file" || messages.length === 1) throw error;
      documents.push({ title, text: title });
    }
  }
  return documents;
}
