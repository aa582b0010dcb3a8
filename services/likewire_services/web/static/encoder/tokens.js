// The tokeniser. Its tables are part of the code format, and so are the same as in likewire/text/tokens.py.

const SHORTEST = 2;
const LONGEST = 40;

/** A character class, from code points and ranges of them in hex. */
const characters = (ranges) => `[${ranges.replace(/\w+/g, "\\u{$&}").replace(/\s/g, "")}]`;

const UNSETTLED = characters(`
  870-8FF 1AB0-1AFF 1C80-1C8F 2120 2122 A7C0-A7FF D800-DFFF 10000-1D3FF 1D800-1FFFF 32400-10FFFF`);
const IGNORED = characters(`
  AD 300-36F 591-5BD 5BF 5C1-5C2 5C4-5C5 5C7 610-61A 640 64B-65F 670 6D6-6ED 200C-200F 2060 FE00-FE0F FEFF`);
const SPACED = characters(`
  30-39 61-7A DF-F6 F8-2AF 386 388-3F5 400-481 48A-52F 560-588 5D0-5F2 620-669 66E-6D3 6D5 6EE-6FF 710-7F5 900-963
  966-DF3 10D0-10FA 1200-135F 13A0-13FD 1401-166C 1820-18AA 1C50-1C7D 1E00-1FFC 2D30-2D6F AB70-ABEA`);
const SYLLABIC = characters(`
  3005-3007 3041-3096 309D-309E 30A1-30FA 30FC-30FE 3400-4DBF 4E00-A48C AC00-D7A3 F900-FAFF 20000-323FF`);
const UNSPACED = characters(`
  E01-E3A E40-E4E E81-ECD EDC-EDF F0B F40-FBC 1000-103F 1050-108F 1780-17D3`);

const unsettled = new RegExp(UNSETTLED, "gu");
const ignored = new RegExp(IGNORED, "gu");
const finalSigma = new RegExp(`σ(?!${SPACED})`, "gu");
const word = `(?<!${SPACED})${SPACED}{${SHORTEST},${LONGEST}}(?!${SPACED})`;
const runStart = new RegExp(`${word}|${SYLLABIC}|${UNSPACED}`, "gu");
// A run's end is searched for, since matching a very long one with + overflows the stack.
const GRAMS = [
  [SYLLABIC, [1, 2]],
  [UNSPACED, [2, 3]],
].map(([own, sizes]) => ({
  start: new RegExp(`^${own}`, "u"),
  end: new RegExp(`${own.replace("[", "[^")}|$`, "gu"),
  sizes,
}));

const gramsOf = (run) => GRAMS.find(({ start }) => start.test(run));

/** The words of spaced scripts and the unbroken stretches of the others, in order. */
export function runs(text) {
  const folded = text.replace(unsettled, " ").normalize("NFKC").toLowerCase().replaceAll("ς", "σ");
  const clean = folded.replace(ignored, "").replace(finalSigma, "ς");
  const found = [];
  for (let match; (match = runStart.exec(clean));) {
    const end = gramsOf(match[0])?.end;
    if (end) {
      end.lastIndex = runStart.lastIndex;
      runStart.lastIndex = end.exec(clean).index;
    }
    found.push(clean.slice(match.index, runStart.lastIndex));
  }
  return found;
}

/** A run's tokens: itself, or its n-grams. */
export function* splitRun(run) {
  const sizes = gramsOf(run)?.sizes;
  if (!sizes) return yield run;
  const letters = [...run];
  for (let start = 0; start < letters.length; start++) {
    for (const size of sizes) {
      if (start + size <= letters.length) yield letters.slice(start, start + size).join("");
    }
  }
}

export const tokens = (text) => runs(text).flatMap((run) => [...splitRun(run)]);
