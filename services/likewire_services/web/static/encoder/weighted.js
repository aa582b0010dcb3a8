// The weighted method. Sums are whole numbers that a double holds exactly. The few other steps are single IEEE 754
// operations, whose order is part of the format: do not rearrange them.

import { damaged } from "./errors.js";
import { Layout } from "./layout.js";
import { MOST_COUNT, MOST_KEYWORDS } from "./vocabulary.js";

const CANDIDATES = 48;
const PULL = 2;
const FULL_CONFIDENCE = 15;

const table = (length, entry) => Array.from({ length }, (_, place) => Math.round(entry(place)));
const FREQUENCY = table(MOST_COUNT + 1, (count) => count && 16 * (1 + Math.log(count)));
const ODDS = table(256, (step) => 65536 * Math.exp(-step / 16));

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const squared = (numbers) => numbers.reduce((total, number) => total + number * number, 0);
const placeOfMost = (numbers) => numbers.indexOf(Math.max(...numbers));
const byWeight = (entries) => entries.toSorted((a, b) => b.weight - a.weight); // stable: the commoner word first

function dot(a, b) {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/** The sum of the words' rows in a table, each times its word's weight. */
function weightedSum(entries, rows, width) {
  const sums = new Float64Array(width);
  for (const { word, weight } of entries) {
    for (let i = 0; i < width; i++) sums[i] += weight * rows[word * width + i];
  }
  return sums;
}

export class Weighted {
  #model;
  #lists = new Map();

  constructor(model) {
    this.#model = model;
    const words = model.vocabulary.size;
    const signed = (name, width) => new Int8Array(model.part(name, words * width));
    this.dimensions = model.setting("dimensions", 1, 128, "whole");
    this.layout = new Layout(
      model.topics.length,
      model.setting("list_size", 1, 0xffff, "whole"),
      model.setting("slots", 1, 16, "whole"),
      model.setting("low_bits", 0, 16, "whole"),
    );
    this.sharpness = model.setting("sharpness", 0, 1e9);
    this.foreign = model.setting("foreign", -1e9, 1e9);
    this.familiar = model.setting("familiar", -1e9, 1e9);
    if (this.layout.size > model.budget || this.familiar <= this.foreign) {
      throw damaged("its settings contradict each other");
    }
    this.rarity = model.part("rarity", words);
    this.classifier = signed("classifier", model.topics.length);
    this.likeness = signed("likeness", 1);
    this.vectors = signed("vectors", this.dimensions);
  }

  encode(text, denied) {
    const weighed = this.#weigh(text, denied);
    if (!weighed.entries.length) return null;
    const topics = this.#bestTwo(weighed);
    const list = this.#list(topics[0].topic);
    const places = this.#chooseKeywords(weighed.entries, list.places).map((word) => list.places[word]);
    return this.layout.write(topics, places);
  }

  example(text, denied) {
    const weighed = this.#weigh(text, denied);
    const kept = byWeight(weighed.entries).slice(0, MOST_KEYWORDS);
    const share = Math.sqrt(squared(kept.map(({ weight }) => weight))) / weighed.length;
    return {
      counts: kept.map(({ word, count }) => [word, count]),
      topics: kept.length ? trusted(this.#bestTwo(weighed)) : [],
      share: Math.max(1, Math.floor(100 * share + 0.5)),
    };
  }

  /** The rarest keyword comes first. */
  read(code) {
    const { topics, places } = this.layout.read(code);
    const { words } = this.#list(topics[0].topic);
    return { topics: trusted(topics), words: places.map((place) => words[place]).reverse() };
  }

  keywords(topic) {
    const weight = (word) => this.classifier[word * this.layout.topics + topic];
    return this.#list(topic).words.toSorted((a, b) => weight(b) - weight(a));
  }

  /** A topic's words in rising order, and each word's place among them, or -1. */
  #list(topic) {
    if (!this.#lists.has(topic)) {
      const bits = this.#model.part(`list-${topic}`, Math.ceil(this.rarity.length / 8));
      const words = [];
      const places = Int32Array.from(this.rarity, (_, word) =>
        (bits[word >> 3] >> (word & 7)) & 1 ? words.push(word) - 1 : -1,
      );
      if (words.length !== this.layout.listSize) throw damaged(`its keyword list ${topic} has the wrong length`);
      this.#lists.set(topic, { words, places });
    }
    return this.#lists.get(topic);
  }

  /** An unknown token is as rare as the last word, and counts only in the length and the total. */
  #weigh(text, denied) {
    const { known, unknown } = this.#model.vocabulary.count(text, denied);
    const entries = known.map(([word, count]) => ({ word, count, weight: FREQUENCY[count] * this.rarity[word] }));
    const all = entries
      .map(({ weight }) => weight)
      .concat(unknown.map((count) => FREQUENCY[count] * this.rarity.at(-1)));
    return { entries, length: Math.sqrt(Math.max(squared(all), 1)), total: Math.max(sum(all), 1) };
  }

  #bestTwo({ entries, length, total }) {
    const sums = weightedSum(entries, this.classifier, this.layout.topics);
    const best = Math.max(...sums);
    const odds = sums.map((own) => ODDS[Math.floor(Math.min(((best - own) * this.sharpness) / length + 0.5, 255))]);
    const mean = weightedSum(entries, this.likeness, 1)[0] / total;
    const likeness = Math.min(Math.max((mean - this.foreign) / (this.familiar - this.foreign), 0), 1);
    const first = placeOfMost(odds);
    return [first, placeOfMost(odds.with(first, -1))].map((topic) => ({
      topic,
      confidence: Math.floor((odds[topic] / sum(odds)) * likeness * FULL_CONFIDENCE + 0.5),
    }));
  }

  /** One at a time: by a word's own weight, and by how closely the chosen then point the way of the whole text. */
  #chooseKeywords(entries, places) {
    const { dimensions } = this;
    const direction = weightedSum(entries, this.vectors, dimensions);
    const largest = Math.max(...direction.map(Math.abs), 1);
    const aim = direction.map((value) => Math.floor((127 * value) / largest + 0.5));
    const pull = PULL / Math.sqrt(1 + squared(aim));
    const length = Math.sqrt(Math.max(squared(entries.map(({ weight }) => weight)), 1));

    const listed = byWeight(entries.filter(({ word }) => places[word] >= 0));
    const candidates = listed
      .slice(0, CANDIDATES)
      .map(({ word, weight }) => ({
        word,
        share: weight / length,
        vector: weightedSum([{ word, weight: this.rarity[word] }], this.vectors, dimensions),
      }));
    const chosen = [];
    const soFar = new Float64Array(dimensions);
    const trial = new Float64Array(dimensions);
    while (chosen.length < this.layout.slots && candidates.length) {
      const merits = candidates.map(({ share, vector }) => {
        for (let i = 0; i < dimensions; i++) trial[i] = soFar[i] + vector[i];
        return share + (pull * dot(trial, aim)) / Math.sqrt(1 + dot(trial, trial));
      });
      const [{ word, vector }] = candidates.splice(placeOfMost(merits), 1);
      vector.forEach((value, i) => (soFar[i] += value));
      chosen.push(word);
    }
    return chosen;
  }
}

function trusted(topics) {
  return topics.filter(({ confidence }) => confidence > 0).map(({ topic }) => topic);
}
