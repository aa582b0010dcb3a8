// What several documents share word for word, such as a note's template or a mail's signature, is not their subject.
// The rule is that of the library's text/template.py.

import { tokens } from "../encoder/index.js";

const PHRASE_END = /([\n:|。]|[.!?](?=\s))/;
const CHARACTERS = 20_000;
const FEWEST_HOLDERS = 3;
const FEWEST_PHRASES = 3;
const LONG_PHRASE = 8;
const FEWEST_OWN_WORDS = 4;

/** A text's phrases, each with what ends it, and its `key`: its words, less the numbers that are filled in anew. */
export function phrasesOf(text) {
  const pieces = text.slice(0, CHARACTERS).split(PHRASE_END);
  const phrases = [];
  for (let place = 0; place < pieces.length; place += 2) {
    const words = tokens(pieces[place]).filter((token) => !/^\p{Nd}/u.test(token));
    phrases.push({ phrase: pieces[place], end: pieces[place + 1] ?? "", key: words.join(" "), size: words.length });
  }
  return { text, phrases };
}

/** The phrases that three different documents hold, or both of two. */
function sharedKeys(documents) {
  const keysOf = ({ phrases }) => [...new Set(phrases.map(({ key }) => key).filter(Boolean))].sort();
  const distinct = new Map(documents.map(keysOf).map((keys) => [keys.join("\n"), keys]));
  const holders = new Map();
  for (const key of [...distinct.values()].flat()) holders.set(key, (holders.get(key) ?? 0) + 1);
  const fewest = Math.max(2, Math.min(distinct.size, FEWEST_HOLDERS));
  return new Set([...holders.keys()].filter((key) => holders.get(key) >= fewest));
}

function withoutShared({ text, phrases }, shared) {
  const removed = phrases.filter(({ key }) => shared.has(key));
  if (removed.length < FEWEST_PHRASES && removed.every(({ size }) => size < LONG_PHRASE)) return text;
  const ownWords = phrases.reduce((total, { key, size }) => total + (shared.has(key) ? 0 : size), 0);
  if (ownWords < FEWEST_OWN_WORDS) return "";
  return (
    phrases.map(({ phrase, end, key }) => (shared.has(key) ? end : phrase + end)).join("") + text.slice(CHARACTERS)
  );
}

/**
 * The own text of each document that `phrasesOf` gave. That of the template alone is empty, unless most are: then they
 * are copies of one document.
 */
export function withoutTemplate(documents) {
  const shared = sharedKeys(documents);
  const own = documents.map((each) => withoutShared(each, shared));
  return 2 * own.filter(Boolean).length > own.length ? own : documents.map(({ text }) => text);
}
