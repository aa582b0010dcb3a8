// Words that typesetting has taken apart. The rules are those of the library's typesetting.py.

// Where a TeX font names no letters, a PDF's text holds the places of its glyphs.
const LIGATURES = { "\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl", "\x0e": "ffi", "\x0f": "ffl" };
const LIGATURE = /[\x1b-\x1f\x0e\x0f](?:(?=\p{L})|(?<=\p{L}.))/gsu;
const SPACING_ACCENTS = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛";
const COMBINING_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328";
const ACCENT = new RegExp(`((?![ˆˇ])\\p{L})?([${SPACING_ACCENTS}]) ?(\\p{L})(?=(\\p{L})?)`, "gu");
const DOTLESS = { ı: "i", ȷ: "j" };

const HYPHEN = /(?<=(-?)(\p{L}{2,30}))([-\u2010\u00ad¬⸗])[ \t]*\n(?:[ \t]*[\n\f]){0,2}[ \t]*(?=(\p{L}{2,40}))/gu;
const COMPOUND = /(?<!\p{L})\p{L}{2,40}-(?=(\p{L}{2,40}))/gu;
const KEEPS_HYPHEN = new Set("well self half cross high low long short so two three".split(" "));
const SECOND_WORDS = new Set("and or und oder based known like related specific free scale term".split(" "));

/** With TeX's ligatures spelt out, and each accent on its letter. */
export function withWholeLetters(text) {
  const accented = (found, before = "", accent, letter, following) => {
    const isQuote = accent === "`" && !before && letter.toLowerCase() !== "a";
    const isApostrophe = "´`".includes(accent) && "slrm".includes(letter) && !following;
    const whole = ((DOTLESS[letter] ?? letter) + COMBINING_ACCENTS[SPACING_ACCENTS.indexOf(accent)]).normalize();
    return isQuote || isApostrophe || whole.length > 1 ? found : before + whole;
  };
  return text.replace(LIGATURE, (glyph) => LIGATURES[glyph]).replace(ACCENT, accented);
}

/** With words joined across line ends. A compound, known by its parts or from the text, keeps its hyphen. */
export function withWholeWords(text) {
  if (!/[-\u2010\u00ad¬⸗][ \t]*\n/.test(text)) return text;
  const compounds = new Set(Array.from(text.toLowerCase().matchAll(COMPOUND), ([start, second]) => start + second));
  return text.replace(HYPHEN, (found, earlierHyphen, before, hyphen, after) => {
    if (!/^\p{Ll}/u.test(after) && !/^\p{Lu}+$/u.test(before + after)) return found;
    const isCompound =
      earlierHyphen ||
      compounds.has(`${before}-${after}`.toLowerCase()) ||
      SECOND_WORDS.has(after) ||
      (KEEPS_HYPHEN.has(before.toLowerCase()) && after.length > 4);
    return hyphen === "-" && isCompound ? found : "";
  });
}
