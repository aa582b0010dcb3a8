// The XML that reference managers export for EndNote, and PubMed's.

import { parseXml } from "../markup.js";

const ENDNOTE = {
  title: ":scope > titles > title",
  abstract: ":scope > abstract",
  link: ":scope > urls url",
  doi: ":scope > electronic-resource-num",
};
const PUBMED = { title: "ArticleTitle", abstract: "Abstract > AbstractText", pmid: ":scope > * > PMID" };

function rowOf(record) {
  const text = (path) => Array.from(record.querySelectorAll(path), (field) => field.textContent.trim()).join(" ");
  const fields = Object.entries(record.localName === "record" ? ENDNOTE : PUBMED);
  return Object.fromEntries(fields.map(([role, path]) => [role, text(path)]));
}

export const xmlRows = (text) =>
  Array.from(parseXml(text.trimStart()).querySelectorAll("record, PubmedArticle, PubmedBookArticle"), rowOf);
