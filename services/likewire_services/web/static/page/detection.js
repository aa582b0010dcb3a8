// Which of a space's languages a text is in.

import { utf8 } from "../encoder/bytes.js";
import { eld } from "../vendor/eld/entries/static.extrasmall.js";

// It reads where the library's text/language.py does.
const CHARACTERS = 20_000;
const DETECTED_CHARACTERS = 600;
// These three were chosen on training splits. The page's reference has what they give.
const FEWEST_BYTES = 60;
const RULED_OUT = 3;
const FIRST_LANGUAGE = 1.2;
// The detector lacks Indonesian and Macedonian, and takes them for their neighbours.
const DETECTOR_TAGS = { nb: ["no"], fil: ["tl"], sh: ["hr", "sr"], id: ["ms"], mk: ["bg", "sr"] };

function middle(text) {
  const start = Math.max(0, Math.min(text.length, CHARACTERS) - DETECTED_CHARACTERS) >> 1;
  return text.slice(start, start + DETECTED_CHARACTERS);
}

/** The likeliest of these languages, with an edge for the first. Null if the text is surely in another. */
export function detectedLanguage(text, languages) {
  const sample = middle(text);
  const result = eld.detect(sample);
  const scores = result.getScores();
  // A score is evidence that was squeezed to below 1.
  const evidence = (tag) => (scores[tag] ?? 0) / (1 - (scores[tag] ?? 0));
  const own = languages.map((language) => Math.max(...(DETECTOR_TAGS[language] ?? [language]).map(evidence)));
  const longEnough = utf8(sample).length >= FEWEST_BYTES;
  if (longEnough && evidence(result.language) > RULED_OUT * Math.max(...own)) return null;
  own[0] *= FIRST_LANGUAGE;
  return languages[own.indexOf(Math.max(...own))];
}
