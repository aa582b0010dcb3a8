// Files that hold a document in each row or record: tables, workbooks and reference libraries.
//
// Each reader gives rows, which are objects by role (see tables/columns.js), and is fetched when it is first needed.

import { documentOf } from "./tables/columns.js";

const TABLE_ENDINGS = ["csv", "tsv", "tab", "jsonl", "ndjson", "json"];
const TAGGED_ENDINGS = ["ris", "nbib", "medline", "enw", "ciw", "isi"];
const TEXT_ENDINGS = ["", "txt", "text"];
const ANY_ENDINGS = [...TEXT_ENDINGS, "xml", "dat", "bib"];
const HEAD_CHARACTERS = 8192;

const JSON_START = /^(?:[\s,\ufeff]|(?:#|\/\/|```).*(?!.))*(?:\[\s*)?\{\s*["}]/;
// Some databases put a few lines about themselves above the first record. A note that quotes one is still a note.
const TAGGED_START = new RegExp(
  /^(?:(?:[ \t]*|(?=[\w ]{1,20}:|FN |VR |\d+\.[ \t]*\n|Record #).+)\n){0,12}?/.source +
    /(?:TY {1,2}- [A-Za-z]+|PMID- *\d+|%0 [A-Z][\w ]+|PT [A-Z])[ \t]*\n+(?:[A-Z][A-Z0-9 ]{1,3}- |%\S |[A-Z]{2} )/.source,
);
const BIBTEX_START = /^(?:\s|%.*(?!.))*@[a-zA-Z]+\s*[{(]\s*[^\s,={}]+\s*[,=]\s*[\w"{]/;
const XML_START = /^\s*(?:<[?!][^>]*>\s*)*<(?:xml>\s*<records|PubmedArticleSet)>/;

async function rowsOf(text, ending) {
  const head = text.slice(0, HEAD_CHARACTERS);
  const begins = (pattern) => ANY_ENDINGS.includes(ending) && pattern.test(head);
  if (TABLE_ENDINGS.includes(ending)) {
    if (JSON_START.test(head)) return (await import("./tables/json.js")).jsonRows(text);
    return (await import("./tables/separated.js")).separatedRows(text);
  }
  if (TAGGED_ENDINGS.includes(ending) || begins(TAGGED_START)) {
    return (await import("./references/tagged.js")).taggedRows(text);
  }
  if (["bib", "bibtex"].includes(ending) || begins(BIBTEX_START)) {
    return (await import("./references/bibtex.js")).bibtexRows(text);
  }
  if (begins(XML_START)) return (await import("./references/xml.js")).xmlRows(text);
  if (TEXT_ENDINGS.includes(ending) && (head.includes("\t") || head.startsWith("sep="))) {
    return (await import("./tables/separated.js")).rowsIfATable(text);
  }
  return [];
}

export const documentsOf = (rows) => rows.map(documentOf).filter(({ text }) => text.trim());

/** None if the file is one document. Its lines end in "\n". */
export const readCollection = async (text, ending) => documentsOf(await rowsOf(text, ending));
