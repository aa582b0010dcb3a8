// The prose of a BibTeX field: accents on their letters, and no commands, formulas or citations.

const ACCENTS = { "`": 0x300, "'": 0x301, "^": 0x302, "~": 0x303, "=": 0x304, ".": 0x307, '"': 0x308 };
Object.assign(ACCENTS, { u: 0x306, r: 0x30a, H: 0x30b, v: 0x30c, d: 0x323, c: 0x327, k: 0x328, b: 0x331 });
const LETTERS = { ss: "ß", ae: "æ", AE: "Æ", oe: "œ", OE: "Œ", aa: "å", AA: "Å", o: "ø", O: "Ø", l: "ł", L: "Ł", i: "ı" };
const WORDS = new Map([..."&%$#_{}", "LaTeX", "TeX"].map((word) => [word, word]));
const WITHIN_A_WORD = /^(text[a-z]{2}|emph|underline|mbox|relax|protect|it|bf|em|sc|[-/@])$/;
const UNREAD_ARGUMENT = /cite|^(url|href|ref|eqref|label|ensuremath|begin|end|hspace|vspace|textcolor|color)$/i;
const TOKEN = new RegExp(
  [
    /\\(?<accent>[`'^"~=.]|[cuvHkrdb](?![a-zA-Z])) ?(?:\{\\?(?<braced>[a-zA-Z])\}|\\(?<dotless>[ij])\b ?|(?<bare>[a-zA-Z]))/,
    /\\(?<letter>ss|ae|AE|oe|OE|aa|AA|[oOlLi])(?![a-zA-Z]) ?/,
    /(?<formula>\$\$[^$]{1,2000}\$\$|\$(?:[^$\\]|\\.){1,2000}\$|\\\(.{1,2000}?\\\)|\\\[.{1,2000}?\\\])/,
    /\\(?<command>[a-zA-Z]+|.)\*?/,
    /[{}~&$]|``|''/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gs",
);
const MARKS = { "~": " ", "&": " ", $: " ", "``": '"', "''": '"' };

/** The place after the `closing` mark that no braces enclose, or undefined if there is none. */
export function afterGroup(source, place, closing = "}") {
  const marks = /\\.|[{}"]/gs;
  marks.lastIndex = place;
  let depth = 0;
  for (let found; (found = marks.exec(source));) {
    if (!depth && found[0] === closing) return marks.lastIndex;
    if (found[0] === "{") depth++;
    if (found[0] === "}") depth--;
  }
  return undefined;
}

function spelled({ 0: token, groups: { accent, braced, dotless, bare, letter, formula, command } }) {
  if (accent) return ((braced ?? dotless ?? bare) + String.fromCharCode(ACCENTS[accent])).normalize();
  if (letter) return LETTERS[letter];
  if (formula) return " ";
  if (command) return WORDS.get(command) ?? (WITHIN_A_WORD.test(command) ? "" : " ");
  return MARKS[token] ?? "";
}

export function prose(source) {
  const pieces = [];
  let place = 0;
  TOKEN.lastIndex = 0;
  for (let token; (token = TOKEN.exec(source));) {
    pieces.push(source.slice(place, token.index), spelled(token));
    place = TOKEN.lastIndex;
    if (source[place] === "{" && UNREAD_ARGUMENT.test(token.groups.command ?? "")) {
      place = afterGroup(source, place + 1) ?? source.length;
      TOKEN.lastIndex = place;
    }
  }
  return pieces.join("") + source.slice(place);
}
