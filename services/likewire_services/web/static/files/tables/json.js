// JSON Lines, and the same objects indented or in an array.

import { holdsText, malformed, rolesOf, rowOf } from "./columns.js";

const STRING = /"[^"\\]*(?:\\[^][^"\\]*)*"/.source;
const TOKEN = new RegExp(`${STRING}|(?:#|//|\`\`\`).*|[^\\s,\\ufeff\\x1a]`, "g");
const LENIENT = new RegExp(`${STRING}|\\bNaN\\b`, "g");
const DEPTHS = { "{": 1, "[": 1, "}": -1, "]": -1 };

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const lineAt = (text, place) => text.slice(0, place).split("\n").length;

/** pandas writes NaN for an empty cell, and people leave line breaks in strings. */
function parsed(source) {
  const escaped = (control) => JSON.stringify(control).slice(1, -1);
  return JSON.parse(source.replace(LENIENT, (token) => (token === "NaN" ? "null" : token.replace(/[\0-\x1f]/g, escaped))));
}

/** Each top-level value, with where it begins. */
function* valuesOf(text) {
  const invalid = (start) => malformed(lineAt(text, start), "this is not valid JSON");
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (!depth && /^(#|\/\/|```)/.test(token)) continue;
    if (!depth) start = index;
    depth += DEPTHS[token[0]] ?? 0;
    if (depth > 0) continue;
    let value;
    try {
      value = parsed(text.slice(start, index + token.length));
    } catch {
      throw invalid(start);
    }
    yield { value, start };
  }
  if (depth) throw invalid(start);
}

/** One object, an array of them, or an array under the one key that holds objects. */
function recordsOf(value) {
  if (!isObject(value) || holdsText(rolesOf(Object.keys(value)))) return [value].flat();
  const arrays = Object.values(value).filter((each) => Array.isArray(each) && isObject(each[0]));
  return arrays.length === 1 ? arrays[0] : [value];
}

function cellOf(value) {
  const parts = [value].flat().map((part) => part ?? "");
  return parts.some((part) => typeof part === "object") ? "" : parts.join("\n");
}

/** None if no object has text. */
export function jsonRows(text) {
  const rows = [];
  for (const { value, start } of valuesOf(text)) {
    for (const record of recordsOf(value)) {
      if (!isObject(record)) throw malformed(lineAt(text, start), "each document must be a JSON object");
      rows.push(rowOf(Object.values(record).map(cellOf), rolesOf(Object.keys(record))));
    }
  }
  return rows.some(holdsText) ? rows : [];
}
