// The bits of a general code: a set of word numbers, in which a common word costs fewer bits than a rare one.

import { fromLittleEndian, toLittleEndian } from "../bytes.js";
import { malformed } from "../errors.js";

const WIDTHS = [9, 9, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13, 15, 16];
const FIRSTS = WIDTHS.reduce((firsts, width) => [...firsts, firsts.at(-1) + 2 ** width], [0]);
const MARKED_BYTES = 20;
const MARK_BYTE = 10;
const MARK = 3;

export const NUMBERS = FIRSTS.at(-1);
export const MOST_KEYWORDS = 16; // more than fit into any code
export const LEAST_BUDGET = 4;

const rangeOf = (word) => FIRSTS.findLastIndex((first) => first <= word);
const roomIn = (bytes) => 8 * bytes - (bytes === MARKED_BYTES ? 2 : 0);

function pack(words) {
  let number = 0n;
  let bits = 0;
  let range = 0;
  for (const word of words.toSorted((a, b) => a - b)) {
    bits += rangeOf(word) - range;
    range = rangeOf(word);
    number |= BigInt(1 + 2 * (word - FIRSTS[range])) << BigInt(bits);
    bits += 1 + WIDTHS[range];
  }
  return { number, bits };
}

/** The code holds the candidates, the best first, up to the first that does not fit. Null if there are none. */
export function write(candidates, budget) {
  if (!candidates.length) return null;
  const misfit = candidates.findIndex((_, place) => pack(candidates.slice(0, place + 1)).bits > roomIn(budget));
  const { number, bits } = pack(misfit < 0 ? candidates : candidates.slice(0, misfit));
  const code = toLittleEndian(number, Math.ceil(bits / 8));
  if (code.length === MARKED_BYTES) {
    code[MARKED_BYTES - 1] |= (code[MARK_BYTE] & MARK) << 6;
    code[MARK_BYTE] |= MARK;
  }
  return code;
}

function unmarked(code) {
  const plain = Uint8Array.from(code);
  if (code.length === MARKED_BYTES) {
    if ((code[MARK_BYTE] & MARK) !== MARK) throw malformed("it is a code of another model");
    plain[MARK_BYTE] = (code[MARK_BYTE] & ~MARK) | (code[MARKED_BYTES - 1] >> 6);
    plain[MARKED_BYTES - 1] &= 0x3f;
  }
  return plain;
}

/** The words of a code other than the empty one, in rising order. */
export function read(code, budget) {
  if (!code.length || code.length > budget) throw malformed(`this model's codes have 1 to ${budget} bytes`);
  let number = fromLittleEndian(unmarked(code));
  let used = 0;
  const take = (bits) => {
    const value = BigInt.asUintN(bits, number);
    number >>= BigInt(bits);
    used += bits;
    return Number(value);
  };
  const words = [];
  for (let range = 0; number;) {
    while (!take(1)) range++;
    if (range < WIDTHS.length) words.push(FIRSTS[range] + take(WIDTHS[range]));
    if (range >= WIDTHS.length || used > roomIn(code.length)) throw malformed("its last keyword is cut short");
    if (words.at(-1) <= words.at(-2)) throw malformed("its keywords are out of order");
  }
  if (code.length > Math.ceil(used / 8)) throw malformed("it has bytes after its last keyword");
  return words;
}
