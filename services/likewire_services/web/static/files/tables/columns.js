// What a table's columns mean. The names are those of the library's columns.py, and a test keeps the two in step.

import { InputError } from "../../encoder/errors.js";
import { abstractOf, linkOf, plain } from "../references/fields.js";

// For each role, in order of preference. "text" is all of a document; a "body" goes under its title.
export const NAMES = {
  text: "text full_text fulltext document_text",
  body:
    "body content contents abstract article message sentence paragraph document texts description summary " +
    "review comment post",
  title: "title headline subject",
  id: "id doc_id docid document_id key url filename",
};
export const REFERENCE_NAMES = {
  abstract: "abstract abstract_note abstractnote",
  title: "title article_title document_title item_title primary_title",
  link: "url link doi_link pdf_link",
  doi: "doi item_doi",
  pmid: "pmid pubmed_id",
};
const WEB_OF_SCIENCE_NAMES = { abstract: "ab", title: "ti", doi: "di", pmid: "pm" };
const MOST_COLUMNS = 1000;
export const HEADER_WITHIN = 30; // rows; titles and notes may stand above it

export const malformed = (line, why) => new InputError(`line ${line}: ${why}`, "malformed_corpus");

const isReference = (roles) => "abstract" in roles || "doi" in roles || "pmid" in roles;
export const holdsText = (roles) => "text" in roles || "body" in roles || isReference(roles);

function placesOf(names, choices) {
  const best = (listed) => listed.split(" ").find((choice) => names.includes(choice));
  const found = Object.entries(choices).map(([role, listed]) => [role, names.indexOf(best(listed))]);
  return Object.fromEntries(found.filter(([, place]) => place >= 0));
}

/** The place of each role's column: the general roles, and a bibliographic record's if the columns are one's. */
export function rolesOf(header) {
  const words = (name) => name.slice(0, 40).toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const names = header.slice(0, MOST_COLUMNS).map((name) => words(name).join("_"));
  const { body, ...roles } = placesOf(names, NAMES);
  if ("text" in roles) return roles;
  const isWebOfScience = names.includes("ti") && (names.includes("au") || names.includes("ab"));
  const record = placesOf(names, isWebOfScience ? WEB_OF_SCIENCE_NAMES : REFERENCE_NAMES);
  const hasAbstract = "abstract" in record && (body ?? record.abstract) === record.abstract;
  const isCitation = "title" in record && body === undefined && isReference(record);
  if (hasAbstract || isCitation) return { ...roles, ...record };
  return body === undefined ? roles : { ...roles, body };
}

/** Of candidates that each have `cells`, the first that names the most known columns, text among them. */
export function bestHeader(candidates) {
  const fit = ({ roles }) => 2 * Object.keys(roles).length + ("text" in roles);
  return candidates
    .map((candidate) => ({ ...candidate, roles: rolesOf(candidate.cells) }))
    .filter(({ roles }) => holdsText(roles))
    .toSorted((a, b) => fit(b) - fit(a))[0];
}

export const rowOf = (cells, roles) =>
  Object.fromEntries(Object.entries(roles).map(([role, place]) => [role, cells[place] ?? ""]));

export function documentOf(row) {
  const reference = isReference(row);
  const title = reference ? plain(row.title ?? "") : (row.title ?? "");
  const body = reference ? abstractOf(row.abstract ?? "") : (row.body ?? "");
  const text = row.text?.trim() ? row.text : [title, body].filter((part) => part.trim()).join("\n\n");
  return { title: title.trim() || (row.id ?? ""), text, url: reference ? linkOf(row) : undefined };
}
