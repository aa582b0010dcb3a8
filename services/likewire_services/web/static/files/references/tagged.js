// Records with a tag before each field: RIS, MEDLINE, EndNote's tagged form and Web of Science's plain text.

// By how a record begins. Each role has its tags in order of preference.
const DIALECTS = {
  "TY ": {
    field: /^([A-Z][A-Z0-9]) {1,2}-(?: |$)/,
    tags: { title: "TI T1 CT BT ST", abstract: "AB N2", link: "UR", doi: "DO" },
  },
  "PMID-": { field: /^(?=.{4}-)([A-Z]{2,4}) *-(?: |$)/, tags: { title: "TI BTI", abstract: "AB OAB", pmid: "PMID" } },
  "%0 ": { field: /^%(\S)(?: |$)/, tags: { title: "T", abstract: "X", link: "U", doi: "R" } },
  "PT ": { field: /^([A-Z][A-Z0-9])(?: |$)/, tags: { title: "TI", abstract: "AB", doi: "DI" } },
};
const FIRST_TAG = new RegExp(`^[ \\t]*(${Object.keys(DIALECTS).join("|")})`, "m");

/** The lines under each tag. A line with no tag goes on from the one above, and a record needs no end mark. */
function recordsOf(text, field, firstTag) {
  const records = [new Map()];
  let tag = "";
  for (const written of text.split("\n")) {
    const line = written.trimEnd().replace(/^\ufeff/, ""); // as in joined files
    const found = line.match(field);
    if (found) tag = found[1];
    if (found && tag === firstTag) records.push(new Map());
    const value = line.slice(found?.[0].length).trim();
    const record = records.at(-1);
    if (value && !record.has(tag)) record.set(tag, []);
    if (value) record.get(tag).push(value);
  }
  return records;
}

export function taggedRows(text) {
  const first = text.match(FIRST_TAG);
  if (!first) return [];
  const { field, tags } = DIALECTS[first[1]];
  const rowOf = (record) => {
    const cell = ([role, listed]) => {
      const lines = record.get(listed.split(" ").find((tag) => record.has(tag))) ?? [""];
      return [role, ["title", "abstract"].includes(role) ? lines.join(" ") : lines[0]];
    };
    return Object.fromEntries(Object.entries(tags).map(cell));
  };
  return recordsOf(text.slice(first.index).trimStart(), field, first[1].match(/\w+/)[0]).map(rowOf);
}
