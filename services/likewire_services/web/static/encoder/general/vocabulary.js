// The general vocabulary: listed words, and after them the numbers that all other words are hashed to.

import { utf8 } from "../bytes.js";
import { textOf } from "../container.js";
import { damaged } from "../errors.js";
import { tokens } from "../tokens.js";
import { NUMBERS } from "./layout.js";
import { before, lengthOf, rootsOf } from "./roots.js";

const SHORTEST_SINGULAR = 3;
const FEWEST_HASHED = 1024;

const isFilled = (text) => typeof text === "string" && text !== "";
const isPair = (pair) => Array.isArray(pair) && pair.length === 2 && isFilled(pair[0]) && typeof pair[1] === "string";

function listSetting(model, name, isItem) {
  const list = model.settings[name];
  if (!Array.isArray(list) || !list.every(isItem)) throw damaged(`its setting '${name}' is malformed`);
  return list;
}

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

function irregularForms(part) {
  const lines = textOf(part, "list of irregular forms").split("\n");
  return new Map(lines.map((line) => line.split(" ")).map(([form, ...bases]) => [form, bases]));
}

export class GeneralVocabulary {
  #lines;
  #numbers;
  #plurals;
  #rules;

  constructor(model) {
    this.#lines = textOf(model.part("vocabulary"), "vocabulary").split("\n");
    this.#numbers = new Map(this.#lines.map((line, word) => [line, word]));
    this.listed = this.#lines.length;
    const appeal = model.part("appeal", this.listed);
    if (this.#numbers.size !== this.listed || this.listed > NUMBERS - FEWEST_HASHED || !appeal.some(Boolean)) {
      throw damaged("its vocabulary is malformed");
    }
    /** How much a device prefers each word for a code. A stop word has none. */
    this.appeal = new Uint8Array(NUMBERS).fill(model.setting("hashed_appeal", 1, 255, "whole"));
    this.appeal.set(appeal);
    this.readable = this.#lines.concat(Array.from({ length: NUMBERS - this.listed }, (_, hash) => `#${hash}`));
    this.#plurals = listSetting(model, "plurals", isPair);
    this.#rules = {
      inflections: listSetting(model, "inflections", isPair),
      suffixes: listSetting(model, "suffixes", isFilled),
      irregular: irregularForms(model.part("irregular")),
    };
  }

  /** Its number on the list, else its singular's, else its hash. An unlisted number has none. */
  find(token) {
    if (this.#numbers.has(token)) return this.#numbers.get(token);
    if (/^[0-9]/.test(token)) return undefined;
    for (const [ending, replacement] of this.#plurals) {
      const singular = token.endsWith(ending) ? before(token, ending) + replacement : "";
      const word = this.#numbers.get(singular);
      if (lengthOf(singular) >= SHORTEST_SINGULAR && this.appeal[word]) return word;
    }
    const hashed = lengthOf(token) > SHORTEST_SINGULAR ? token.replace(/s$/, "") : token;
    return this.listed + (crc32(utf8(hashed)) % (NUMBERS - this.listed));
  }

  /** What a deny-list covers, as a test of a token. */
  denied(phrases) {
    const given = phrases.flatMap(tokens);
    const words = new Set(given.map((token) => this.find(token)).filter((word) => word !== undefined));
    const roots = new Set(given.flatMap((token) => this.#roots(token)));
    return (token) =>
      given.length > 0 && (words.has(this.find(token)) || this.#roots(token).some((root) => roots.has(root)));
  }

  /** Those of the token, and of the listed word that it counts as. */
  #roots(token) {
    const spellings = new Set([token, this.#lines[this.find(token)] ?? token]);
    return [...spellings].flatMap((spelling) => rootsOf(spelling, this.#rules));
  }
}
