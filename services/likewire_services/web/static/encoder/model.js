import { readManifest, unpack, verified } from "./container.js";
import { damaged, InputError } from "./errors.js";
import { General } from "./general/codec.js";
import { GeneralVocabulary } from "./general/vocabulary.js";
import { CODE_BYTES, TEXT_CHARACTERS, TOPICS } from "./limits.js";
import { Pks } from "./pks.js";
import { MOST_KEYWORDS, TITLE_EMPHASIS, Vocabulary } from "./vocabulary.js";
import { Weighted } from "./weighted.js";

const CODECS = new Map([
  ["general", General],
  ["weighted", Weighted],
  ["pks", Pks],
]);
const MOST_LEVELS = 4;

const isText = (value) => typeof value === "string";
const within = (value, least, most) => Number.isInteger(value) && least <= value && value <= most;

function checkedText(text) {
  if (!isText(text)) throw new InputError("a text must be a string");
  if (text.length > TEXT_CHARACTERS.most) {
    // The limit counts code points, and `length` counts those beyond the first plane twice.
    TEXT_CHARACTERS.check(text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, " ").length);
  }
  return text;
}

/** It has `id`, `method`, `language`, `budget`, `levels` and `topics`. Unless it is `trained`, it has no topics. */
export class Model {
  #parts;
  #codec;

  /** Reads and verifies a model's file, given as a Uint8Array, a Buffer or an ArrayBuffer. */
  static async fromBytes(file) {
    return new Model(await unpack(new Uint8Array(file)));
  }

  /** Fetches only what encoding needs. `get(path)` gives the bytes that a server has at `/v1/` and that path. */
  static async download(get, wanted = "current") {
    const bytesAt = async (path) => new Uint8Array(await get(`models/${path}`));
    const { id, manifest } = readManifest(await bytesAt(`${wanted}/manifest`));
    if (wanted !== "current" && wanted !== id) throw damaged("its manifest does not match its id");
    if (manifest.method !== "general") return Model.fromBytes(await bytesAt(id));
    const needed = manifest.parts.filter(({ name }) => General.PARTS.includes(name));
    const parts = needed.map(async (listed) => verified(listed, await bytesAt(`${id}/lists/${listed.name}`)));
    return new Model({ id, manifest, parts: new Map(await Promise.all(parts)) });
  }

  constructor({ id, manifest, parts }) {
    const { method, language, budget, levels, topics, settings } = manifest;
    if (!isText(method) || !isText(language) || !Array.isArray(topics) || !topics.every(isText) || !settings) {
      throw damaged("its manifest lacks a field");
    }
    if (!CODECS.has(method)) {
      throw new InputError(`the model's method '${method}' is unknown: upgrade likewire`, "newer_format");
    }
    const trained = method !== "general";
    if (
      !within(budget, 1, CODE_BYTES.most) ||
      !within(levels, 1, MOST_LEVELS) ||
      !within(topics.length, trained ? 2 : 0, TOPICS.most)
    ) {
      throw damaged("its budget, levels or number of topics is out of range");
    }
    Object.assign(this, { id, method, trained, language, budget, levels, topics, settings });
    this.#parts = parts;
    this.vocabulary = trained ? new Vocabulary(this.part("vocabulary")) : new GeneralVocabulary(this);
    this.#codec = new (CODECS.get(method))(this);
  }

  /** The text's code, as a Uint8Array. Words in `deny`, in any of their forms, have no part in it. */
  encode(text, deny = []) {
    return this.#codec.encode(checkedText(text), this.#denied(deny)) ?? Uint8Array.of(0);
  }

  /** What a code discloses: {topics, keywords}. A hashed word reads `#` and a number. */
  explain(code) {
    if (code.length === 1 && code[0] === 0) return { topics: [], keywords: [] };
    const { topics, words } = this.#codec.read(code);
    return { topics: this.#names(topics), keywords: this.#readable(words) };
  }

  /** What a profile needs of a text: its keywords with their counts, and its topics. It goes in a request's `texts`. */
  example(text, deny = []) {
    const { counts, topics, spellings, ...others } = this.#codec.example(checkedText(text), this.#denied(deny));
    const spelled = counts.map(([word, count]) => [spellings?.get(word) ?? this.vocabulary.readable[word], count]);
    return { keywords: Object.fromEntries(spelled), topics: this.#names(topics), ...others };
  }

  /** A Map from each hashed word that the text's code may hold, as `explain` gives it, to its spelling in the text. */
  spellings(text, deny = []) {
    if (this.trained) return new Map();
    const { spellings } = this.#codec.example(checkedText(text), this.#denied(deny));
    return new Map([...spellings].map(([word, spelling]) => [this.vocabulary.readable[word], spelling]));
  }

  /** An example for "more like this", when only the code is at hand. */
  exampleOfCode(code) {
    const { topics, keywords } = this.explain(code);
    const counts = keywords.slice(0, MOST_KEYWORDS).map((keyword) => [keyword, TITLE_EMPHASIS]);
    return { keywords: Object.fromEntries(counts), topics };
  }

  /** A topic's keyword list, the words most its own first. */
  keywords(topic, count = Infinity) {
    if (!this.topics.includes(topic)) throw new InputError(`the model has no topic '${topic}'`, "unknown_topic");
    return this.#readable(this.#codec.keywords(this.topics.indexOf(topic)).slice(0, count));
  }

  // What codecs read

  part(name, size) {
    const part = this.#parts.get(name);
    if (!part) throw damaged(`its part '${name}' is missing`);
    if (size !== undefined && part.length !== size) throw damaged(`its part '${name}' has the wrong size`);
    return part;
  }

  setting(name, least, most, whole) {
    const value = this.settings[name];
    if (!(whole ? Number.isInteger(value) : Number.isFinite(value)) || value < least || value > most) {
      throw damaged(`its setting '${name}' is missing or out of range`);
    }
    return value;
  }

  #denied(phrases) {
    if (isText(phrases)) throw new InputError("the words to leave out must be a list, not one string");
    return this.vocabulary.denied([...phrases]);
  }

  #names(topics) {
    return topics.map((topic) => this.topics[topic]);
  }

  #readable(words) {
    return words.map((word) => this.vocabulary.readable[word]);
  }
}
