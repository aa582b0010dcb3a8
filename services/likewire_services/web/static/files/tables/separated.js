// CSV, TSV and the like, as people and spreadsheets save them.

import { parse } from "../../vendor/csv-parse/sync.js";
import { bestHeader, HEADER_WITHIN, holdsText, malformed, rowOf } from "./columns.js";

const SEPARATORS = ",\t;|";
const STATED_SEPARATOR = /^\s*"?sep=([^\n"])"?[,;\t]*\n/i; // Excel's
const GUARD = /^'(?='*(?:[\t\n]|\s*[-=+@＝＋－＠]))/; // before a cell that a spreadsheet would run as a formula
const HEAD_CHARACTERS = 1 << 20;
const TITLE_CHARACTERS = 200; // above the header of a table that is saved as .txt

const separatorsOf = (text) => [...(text.match(STATED_SEPARATOR)?.[1] ?? ""), ...SEPARATORS];

function withoutWrapping(text) {
  const whole = text.endsWith("\x1a") ? text.slice(0, -1) : text;
  return whole.trimStart().startsWith("```") ? whole.trimEnd().replace(/```$/, "") : whole;
}

/** Each row that holds something, as {cells, line}. `above` lines came before the text. */
function linesOf(text, delimiter, above = 0, quote = '"') {
  const options = { delimiter, quote, record_delimiter: "\n", relax_column_count: true, relax_quotes: true };
  const on_record = (cells, { lines }) => (cells.some((cell) => cell.trim()) ? { cells, line: above + lines } : null);
  try {
    return parse(text, { ...options, ltrim: !/\s/.test(delimiter), on_record });
  } catch (error) {
    // Much TSV has no quoting, and text may begin with a quote.
    if (delimiter === "\t" && quote) return linesOf(text, delimiter, above, null);
    throw malformed(above + error.lines, 'a quoted cell does not end where it should: write a quote inside it as ""');
  }
}

function linesIfSound(text, separator) {
  try {
    return linesOf(text, separator);
  } catch {
    return [];
  }
}

/** {cells, roles, separator, line}, and the text `above` and `below` it. */
function headerOf(text) {
  const top = text.slice(0, HEAD_CHARACTERS).split("\n", HEADER_WITHIN);
  const candidates = top.flatMap((written, place) =>
    separatorsOf(text).map((separator) => {
      const cells = linesIfSound(written, separator)[0]?.cells ?? [];
      return { cells, separator, line: place + 1 };
    }),
  );
  const header = bestHeader(candidates);
  if (!header) return undefined;
  const below = text.slice(top.slice(0, header.line).join("\n").length + 1);
  return { ...header, above: top.slice(0, header.line - 1).join(" "), below };
}

function rowsUnder({ cells: names, roles, separator }, lines) {
  const plain = (cells) => cells.map((cell) => cell.trim()).join("\n");
  const rows = [];
  for (const { cells, line } of lines) {
    if (names.length > 1 && cells.slice(names.length).some((cell) => cell.trim())) {
      const why = `it has ${cells.length} cells and the header has ${names.length}`;
      throw malformed(line, `${why}: put quotes around text that holds “${separator}”`);
    }
    if (plain(cells) === plain(names)) continue; // as in joined files
    const whole = names.length === 1 ? [cells.join(separator)] : cells;
    const unguarded = whole.map((cell) => cell.replace(GUARD, ""));
    rows.push(rowOf(unguarded, roles));
  }
  return rows;
}

/** Two columns explain themselves, if one holds a few short values again and again, and the other holds prose. */
function rowsWithoutHeader(text) {
  for (const separator of separatorsOf(text)) {
    const rows = linesIfSound(text.replace(STATED_SEPARATOR, ""), separator).map(({ cells }) => cells);
    const filled = [...new Set(rows.flatMap((cells) => [...cells.keys()].filter((place) => cells[place].trim())))];
    if (filled.length !== 2 || rows.some((cells) => cells.length <= Math.max(...filled))) continue;
    for (const [label, body] of [filled, filled.toReversed()]) {
      const labels = rows.map((cells) => cells[label]);
      const isProse = rows.reduce((size, cells) => size + cells[body].length, 0) >= 20 * rows.length;
      if (!isProse || 2 * new Set(labels).size > rows.length || labels.some(({ length }) => length > 100)) continue;
      const named = labels.lastIndexOf(labels[0]) === 0 && rows[0][body].trim().split(/\s+/).length <= 2;
      return rows.slice(named ? 1 : 0).map((cells) => ({ text: cells[body] }));
    }
  }
  return [];
}

/** None if no column holds text. */
export function separatedRows(source) {
  const text = withoutWrapping(source);
  const header = headerOf(text);
  return header ? rowsUnder(header, linesOf(header.below, header.separator, header.line)) : rowsWithoutHeader(text);
}

/** Of a text file that is all table, as Excel's "Unicode Text" is. Prose with a table in it has none. */
export function rowsIfATable(source) {
  const text = withoutWrapping(source);
  const header = headerOf(text);
  if (!header || header.cells.length < 2 || header.above.trim().length > TITLE_CHARACTERS) return [];
  if (header.separator !== "\t" && !STATED_SEPARATOR.test(text)) return [];
  const lines = linesIfSound(header.below, header.separator);
  const texts = Object.entries(header.roles).filter(([role]) => holdsText({ [role]: 0 }));
  const least = Math.max(1, Math.min(...texts.map(([, place]) => place))) + 1;
  const fits = ({ cells }) => cells.length >= least && !cells.slice(header.cells.length).some((cell) => cell.trim());
  return lines.every(fits) ? rowsUnder(header, lines) : [];
}
