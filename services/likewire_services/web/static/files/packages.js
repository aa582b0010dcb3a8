// The documents that are ZIP files of XML: DOCX, ODT, EPUB and workbooks.

import { InputError } from "../encoder/errors.js";
import { documentsOf } from "./collection.js";
import { all, forCommand, oneLine, readHtmlBody, textUnder } from "./markup.js";
import { Zip } from "./zip.js";

const titleIn = (root) => oneLine(all(root, "title")[0]?.textContent ?? "");

/** Elements named in `unread` are skipped, and those in `parting` part words. */
function gaps(unread, parting) {
  return ({ localName }) => (unread.includes(localName) ? null : parting.includes(localName) ? "\n" : "");
}

const docxGap = gaps(
  ["del", "moveFrom", "instrText", "Fallback", "posOffset", "align", "pctWidth", "pctHeight", "pPr", "rPr"],
  ["p", "tab", "br", "cr", "noBreakHyphen"],
);
const odtGap = gaps(
  ["tracked-changes", "note-citation", "creator", "date", "binary-data", "automatic-styles"],
  ["p", "h", "s", "tab", "line-break"],
);

async function readDocx(zip) {
  const sides = zip.names.filter((name) => /^word\/(footnotes|endnotes|comments|header\d*|footer\d*)\.xml$/.test(name));
  const texts = [];
  for (const name of ["word/document.xml", ...sides]) texts.push(textUnder(await zip.xml(name), docxGap));
  const title = zip.has("docProps/core.xml") ? titleIn(await zip.xml("docProps/core.xml")) : "";
  return { title, text: texts.join("\n\n") };
}

async function readWorkbook(zip) {
  const { workbookRows } = await import("./tables/workbook.js");
  return documentsOf(await workbookRows(zip));
}

async function readOpenDocument(zip) {
  if (zip.has("META-INF/manifest.xml") && (await zip.text("META-INF/manifest.xml")).includes("encryption-data")) {
    throw new InputError("it needs a password", "locked_file");
  }
  if (zip.has("mimetype") && (await zip.text("mimetype")).includes(".spreadsheet")) return readWorkbook(zip);
  const margins = zip.has("styles.xml") ? all(await zip.xml("styles.xml"), "master-styles") : [];
  const texts = [await zip.xml("content.xml"), ...margins].map((root) => textUnder(root, odtGap));
  return [{ title: zip.has("meta.xml") ? titleIn(await zip.xml("meta.xml")) : "", text: texts.join("\n\n") }];
}

async function readEpub(zip) {
  const resolve = (link, base = "") => decodeURIComponent(new URL(link, `file:///${base}`).pathname.slice(1));
  const place = all(await zip.xml("META-INF/container.xml"), "rootfile")[0]?.getAttribute("full-path");
  const book = await zip.xml(place);
  const links = new Map(all(book, "item").map((item) => [item.getAttribute("id"), item.getAttribute("href")]));
  const chapters = new Set(all(book, "itemref").map((item) => resolve(links.get(item.getAttribute("idref")), place)));
  if (zip.has("META-INF/encryption.xml")) {
    const encrypted = all(await zip.xml("META-INF/encryption.xml"), "CipherReference");
    if (encrypted.some((each) => chapters.has(resolve(each.getAttribute("URI"))))) {
      throw new InputError("it is locked by DRM", "locked_file");
    }
  }
  const texts = [];
  for (const name of chapters) texts.push(readHtmlBody(await zip.text(name)).text);
  return { title: titleIn(book), text: texts.join("\n\n") };
}

export async function readPackage(bytes) {
  const zip = new Zip(bytes);
  if (zip.has("word/document.xml")) return [await readDocx(zip)];
  if (zip.has("META-INF/container.xml")) return [await readEpub(zip)];
  if (zip.has("content.xml")) return readOpenDocument(zip);
  if (zip.has("xl/workbook.xml")) return readWorkbook(zip);
  if (zip.has("ppt/presentation.xml")) throw forCommand("presentations");
  throw new InputError("it is an archive, or a kind of document that cannot be read", "unsupported_file");
}
