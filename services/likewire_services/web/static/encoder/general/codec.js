// The general method: a code is a text's most telling words. It takes whole numbers alone.

import { damaged } from "../errors.js";
import { tokens } from "../tokens.js";
import { emphasisAt, MOST_COUNT } from "../vocabulary.js";
import * as layout from "./layout.js";

const MOST_TOKENS = 2000;
const LOOK_BACK = 64; // characters of an address before its `@` or `://`
const ENOUGH_CHARACTERS = 20 * MOST_TOKENS; // as a rule; a text is read further if they hold too few tokens
const EXAMPLE_KEYWORDS = 32;

function withoutAddressStart(piece) {
  let end = piece.length;
  while (end > piece.length - LOOK_BACK && piece[end - 1] >= "!" && piece[end - 1] <= "~") end--;
  return piece.slice(0, end);
}

function withoutAddresses(text) {
  const pieces = text.split(/(?:@|:\/\/)[!-~]*/);
  return [...pieces.slice(0, -1).map(withoutAddressStart), pieces.at(-1)].join(" ");
}

function countedTokens(text) {
  for (let size = ENOUGH_CHARACTERS; ; size *= 8) {
    const found = tokens(withoutAddresses(text.slice(0, size)));
    // The cut may have changed the last tokens, by hiding the `@` that ends them.
    if (size >= text.length || found.length > MOST_TOKENS + LOOK_BACK) return found.slice(0, MOST_TOKENS);
  }
}

export class General {
  /** All that a device needs of the model. The other parts are for matching. */
  static PARTS = ["vocabulary", "appeal", "irregular"];
  #budget;
  #vocabulary;

  constructor({ budget, levels, topics, vocabulary }) {
    if (budget < layout.LEAST_BUDGET || levels !== 1 || topics.length) {
      throw damaged("its settings contradict each other");
    }
    this.#budget = budget;
    this.#vocabulary = vocabulary;
  }

  encode(text, isDenied) {
    const best = this.#ranked(text, isDenied).slice(0, layout.MOST_KEYWORDS);
    return layout.write(
      best.map(({ word }) => word),
      this.#budget,
    );
  }

  /** A hashed word is spelled as it first stands in the text. */
  example(text, isDenied) {
    const best = this.#ranked(text, isDenied).slice(0, EXAMPLE_KEYWORDS);
    const hashed = best.filter(({ word }) => word >= this.#vocabulary.listed);
    return {
      counts: best.map(({ word, count }) => [word, count]),
      topics: [],
      spellings: new Map(hashed.map(({ word, token }) => [word, token])),
    };
  }

  /** The rarest keyword comes first. */
  read(code) {
    return { topics: [], words: layout.read(code, this.#budget).reverse() };
  }

  /** The text's words as {word, count, token}. A word's merit is its count times its appeal. */
  #ranked(text, isDenied) {
    const { appeal } = this.#vocabulary;
    const entries = new Map();
    countedTokens(text).forEach((token, place) => {
      const word = this.#vocabulary.find(token);
      if (!appeal[word] || isDenied(token)) return;
      if (!entries.has(word)) entries.set(word, { word, count: 0, token });
      const entry = entries.get(word);
      entry.count = Math.min(entry.count + emphasisAt(place), MOST_COUNT);
    });
    const merit = ({ word, count }) => count * appeal[word];
    return [...entries.values()].sort((a, b) => merit(b) - merit(a) || a.word - b.word);
  }
}
