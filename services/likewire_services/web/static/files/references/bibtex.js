// BibTeX and BibLaTeX. The maintained parsers need a bundler and megabytes of dependencies, so this reads them itself.

import { malformed } from "../tables/columns.js";
import { afterGroup, prose } from "./latex.js";

const ESCAPES = /\\url|[\\{}]/g;
// Exports often leave the dollar sign of a price unescaped.
const PRICE = /(?<!\\)\$(?=\d[\d.,]*(?![\d.,])(?:\s+[a-z]|[a-z]{0,2}[\s,.;)]))/g;

class Parser {
  #text;
  #place = 0;
  #strings = new Map();

  constructor(text) {
    this.#text = text;
  }

  /** Each entry's fields, as a Map. */
  *entries() {
    for (let start; (start = this.#take(/(?<!^[ \t]*%.{0,200})@(\w+)[ \t]*([{(])/gm));) {
      const kind = start[1].toLowerCase();
      if (["comment", "preamble"].includes(kind)) {
        if (start[2] === "{") this.#place = afterGroup(this.#text, this.#place) ?? this.#text.length;
        continue;
      }
      if (kind !== "string") this.#take(/[^,{}=]*(?=[,})])/y);
      const fields = this.#fields();
      if (!fields) {
        const line = this.#text.slice(0, start.index).split("\n").length;
        throw malformed(line, "this entry is not valid BibTeX: check its braces and commas");
      }
      if (kind !== "string") yield fields;
      else for (const [name, value] of fields) this.#strings.set(name, value);
    }
  }

  #take(pattern) {
    pattern.lastIndex = this.#place;
    const found = pattern.exec(this.#text);
    if (found) this.#place = pattern.lastIndex;
    return found;
  }

  /** Null if they are malformed. */
  #fields() {
    const fields = new Map();
    for (;;) {
      while (this.#take(/[\s,]+|%.*/y));
      if (this.#take(/[})]/y)) return fields;
      const name = this.#take(/([^={},@\n]+)(?:\n\s*)?=/y)?.[1];
      if (!name) return null;
      const parts = [];
      do parts.push(this.#value());
      while (this.#take(/\s*#/y));
      if (parts.includes(undefined)) return null;
      fields.set(name.trim().toLowerCase(), parts.join(""));
    }
  }

  #value() {
    const opening = this.#take(/\s*([{"])/y)?.[1];
    if (!opening) {
      const bare = this.#take(/[^,#{})]*/y)[0].trim();
      return this.#strings.get(bare.toLowerCase()) ?? bare;
    }
    const start = this.#place;
    const end = afterGroup(this.#text, start, opening === "{" ? "}" : '"');
    if (end === undefined) return undefined;
    this.#place = end;
    return this.#text.slice(start, end - 1);
  }
}

function rowOf(fields) {
  const field = (...names) => names.map((name) => fields.get(name)).find(Boolean) ?? "";
  const plain = (value) => prose(value.replace(PRICE, "\\$$"));
  const isOnArxiv = /arxiv/i.test(field("archiveprefix", "eprinttype"));
  const link = field("url", "howpublished") || (isOnArxiv ? `https://arxiv.org/abs/${field("eprint")}` : "");
  return {
    title: plain([field("title", "booktitle"), field("subtitle")].filter(Boolean).join(": ")),
    abstract: plain(field("abstract")),
    link: link.replace(ESCAPES, ""),
    doi: field("doi").replace(ESCAPES, ""),
  };
}

export const bibtexRows = (text) => Array.from(new Parser(text).entries(), rowOf);
