// The sheets of XLSX and ODS. A sheet is a list of rows, and a row is a Map from its columns to their text.

import { FILE_BYTES } from "../../encoder/limits.js";
import { all, textUnder } from "../markup.js";
import { bestHeader, HEADER_WITHIN, rowOf } from "./columns.js";

const MOST_REPEATS = 4; // a longer run is a fill, and no record's fields

const attribute = (element, name) => [...element.attributes].find(({ localName }) => localName === name)?.value;
const excelText = (element) =>
  textUnder(element, ({ localName }) => (["rPh", "f"].includes(localName) ? null : "")).replace(/_x000[9AD]_/g, "\n");

/** Hidden sheets are left out. */
async function excelSheets(zip) {
  const strings = "xl/sharedStrings.xml";
  const shared = zip.has(strings) ? all(await zip.xml(strings), "si").map(excelText) : [];
  const links = all(await zip.xml("xl/_rels/workbook.xml.rels"), "Relationship");
  const parts = new Map(links.map((link) => [link.getAttribute("Id"), link.getAttribute("Target")]));
  const cell = (element, place) => {
    const kind = element.getAttribute("t");
    const text = kind === "s" ? shared[excelText(element)] : excelText(element);
    return [element.getAttribute("r")?.replace(/\d+/, "") ?? place, kind === "e" ? "" : (text ?? "")];
  };
  const sheets = [];
  for (const sheet of all(await zip.xml("xl/workbook.xml"), "sheet")) {
    if ((sheet.getAttribute("state") ?? "visible") !== "visible") continue;
    const part = new URL(parts.get(attribute(sheet, "id")), "file:///xl/").pathname.slice(1);
    sheets.push(all(await zip.xml(part), "row").map((row) => new Map(all(row, "c").map(cell))));
  }
  return sheets;
}

async function openDocumentSheets(zip) {
  const gap = ({ localName }) => (localName === "annotation" ? null : ["span", "a"].includes(localName) ? "" : " ");
  const cellsOf = (row) => {
    const cells = new Map();
    let column = 0;
    for (const cell of row.children) {
      const repeats = Number(attribute(cell, "number-columns-repeated") ?? 1);
      for (let copy = 0; copy < Math.min(repeats, MOST_REPEATS); copy++) cells.set(column + copy, textUnder(cell, gap));
      column += repeats;
    }
    return cells;
  };
  return all((await zip.xml("content.xml")).ownerDocument, "table").map((table) => all(table, "table-row").map(cellsOf));
}

function sheetRows(sheet) {
  const filled = sheet.filter((cells) => [...cells.values()].some(Boolean));
  const header = bestHeader(filled.slice(0, HEADER_WITHIN).map((row, place) => ({ cells: [...row.values()], place })));
  if (!header) return [];
  const columns = [...filled[header.place].keys()];
  return filled
    .map((row) => columns.map((column) => row.get(column) ?? ""))
    .filter((cells, place) => place > header.place && cells.some((cell, column) => cell !== header.cells[column]))
    .map((cells) => rowOf(cells, header.roles));
}

/** From every sheet that has a column of text. If none has, all the cells are one row's text. */
export async function workbookRows(zip) {
  const sheets = await (zip.has("xl/workbook.xml") ? excelSheets(zip) : openDocumentSheets(zip));
  const cells = sheets.flat().flatMap((row) => [...row.values()]);
  FILE_BYTES.check(cells.reduce((size, { length }) => size + length, 0)); // a shared string counts each time
  const rows = sheets.flatMap(sheetRows);
  return rows.length ? rows : [{ text: cells.join("\n") }];
}
