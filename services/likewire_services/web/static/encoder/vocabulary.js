// The words that a model knows, and texts as counts of them.

import { textOf } from "./container.js";
import { runs, splitRun, tokens } from "./tokens.js";

const LONGEST_ENDING = 5;
const SHORTEST_STEM = 4;
const TITLE_RUNS = 16;
const OPENING_RUNS = 40;

export const TITLE_EMPHASIS = 4;
export const MOST_COUNT = 255;
export const MOST_KEYWORDS = 256; // of an example

/** What a token counts, since titles and openings say what a text is about. */
export const emphasisAt = (place) => (place < TITLE_RUNS ? TITLE_EMPHASIS : place < OPENING_RUNS ? 2 : 1);

export class Vocabulary {
  /** The part has a line of forms for each word. The first form is the one shown to people. */
  constructor(part) {
    const lines = part.length ? textOf(part, "vocabulary").split("\n") : [];
    this.size = lines.length;
    this.readable = [];
    this.forms = new Map();
    lines.forEach((line, word) => {
      const forms = line.split(" ");
      this.readable.push(forms[0]);
      for (const form of forms) this.forms.set(form, word);
    });
  }

  /** The token's word, or undefined. Only spaced tokens are long enough to be cut, and they hold no surrogates. */
  find(token) {
    const shortest = Math.max(token.length - LONGEST_ENDING, Math.min(token.length, SHORTEST_STEM));
    for (let length = token.length; length >= shortest; length--) {
      const word = this.forms.get(token.slice(0, length));
      if (word !== undefined) return word;
    }
    return undefined;
  }

  /** What a deny-list covers: words by their numbers, and unknown tokens as themselves. */
  denied(phrases) {
    return new Set(phrases.flatMap(tokens).map((token) => this.find(token) ?? token));
  }

  /** `known` is [word, count] pairs in rising order, and `unknown` the count of each token that is no word. */
  count(text, denied) {
    const counts = new Map();
    runs(text).forEach((run, place) => {
      const emphasis = emphasisAt(place);
      for (const token of splitRun(run)) {
        const key = this.find(token) ?? token;
        if (!denied.has(key)) counts.set(key, Math.min((counts.get(key) ?? 0) + emphasis, MOST_COUNT));
      }
    });
    const entries = [...counts];
    return {
      known: entries.filter(([key]) => typeof key === "number").sort(([a], [b]) => a - b),
      unknown: entries.filter(([key]) => typeof key === "string").map(([, count]) => count),
    };
  }
}
