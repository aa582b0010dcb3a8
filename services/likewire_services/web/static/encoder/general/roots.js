// Which words are forms of one another, for denying them. The rules come with the model.

const SHORTEST_BASE = 2;
const SHORTEST_ROOT = 4;
const DERIVING_STEPS = 2;

export const lengthOf = (text) => [...text].length;

/** The text less that ending, or "" if it does not end so. */
export const before = (text, ending) => (text.endsWith(ending) ? text.slice(0, -ending.length) : "");

function undoubled(base) {
  const letters = [...base];
  const doubled = letters.length >= SHORTEST_ROOT && letters.at(-1) === letters.at(-2);
  return doubled ? [base, letters.slice(0, -1).join("")] : [base];
}

/** Two tokens are forms of one word if they share a root. */
export function rootsOf(token, { inflections, suffixes, irregular }) {
  const plain = token.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
  const found = new Set([plain, ...(irregular.get(plain) ?? [])]);
  for (const [ending, replacement] of inflections) {
    const base = before(plain, ending);
    if (lengthOf(base) < SHORTEST_BASE) continue;
    for (const form of replacement ? [base + replacement] : undoubled(base)) found.add(form);
  }
  for (let step = 0; step < DERIVING_STEPS; step++) {
    const roots = [...found].flatMap((form) => suffixes.map((suffix) => before(form, suffix)));
    for (const root of roots.filter((each) => lengthOf(each) >= SHORTEST_ROOT).flatMap(undoubled)) found.add(root);
  }
  return [...found];
}
