// A recipe is what a subscription is built from: examples to match and to avoid, and the subscriber's choices. The
// server's profile holds it. The browser that added the examples also keeps them, since the server has only a sample
// and no titles. An entry is {title, example}, with `text` until it is saved, and `language` where the space has several.
//
// `NewRecipe` and `StoredRecipe` have the same methods: `build` tries the recipe, and `save` gives the subscription.

import { randomHex, utf8 } from "../encoder/bytes.js";
import { SENT_EXAMPLES } from "../encoder/limits.js";
import { sha256 } from "../encoder/sha256.js";

const MOST_UNLIKE = 48; // the server uses no more
const CHOICES = ["strictness", "keywords", "disabled", "require", "forbid", "languages"];

const usable = (entries) => entries.filter(({ example }) => Object.keys(example.keywords).length);
const examplesOf = (entries, usual) =>
  usable(entries).map(({ example, language = usual }) => ({ ...example, language }));
const hashOf = (value) => sha256(utf8(JSON.stringify(value)));
const differ = (a, b) => JSON.stringify(a) !== JSON.stringify(b);

/** The body of a request. It holds keywords and counts, and neither texts nor titles. */
function requestOf(recipe) {
  const { texts, unlike, levels, extend, language } = recipe;
  const against = unlike.slice(-MOST_UNLIKE);
  const count = Math.min(texts.length, SENT_EXAMPLES.most - against.length);
  // Spread evenly, and ending with the newest.
  const like = Array.from({ length: count }, (_, place) => texts[Math.ceil(((place + 1) * texts.length) / count) - 1]);
  const choices = Object.fromEntries(CHOICES.map((name) => [name, recipe[name]]));
  const usual = recipe.subscription?.profile.language;
  return { texts: examplesOf(like, usual), unlike: examplesOf(against, usual), ...choices, levels, extend, language };
}

function fieldsOf({ interests, unlike, strictness, keywords, disabled = [], levels, extend }) {
  const entry = (example) => ({ title: Object.keys(example.keywords).filter(isNaN).slice(0, 4).join(", "), example });
  const texts = interests.flatMap(({ sample }) => sample.map(entry));
  return { texts, unlike: unlike.map(entry), strictness, keywords, disabled, levels, extend };
}

function fingerprint(profile) {
  const { texts, unlike } = fieldsOf(profile);
  return hashOf([texts, unlike]);
}

/** Whether the examples that this browser kept are still the profile's. Older entries hashed the choices too. */
const isCurrent = (kept, profile) => [fingerprint(profile), hashOf(fieldsOf(profile))].includes(kept?.fingerprint);

async function keepExamples(session, id, { texts, unlike }) {
  const { profile } = await session.call("GET", `subscriptions/${id}?unread=false`);
  const recipe = { texts: usable(texts).map(({ title, example, language }) => ({ title, example, language })), unlike };
  await session.store.put(`recipe/${id}`, { recipe, fingerprint: fingerprint(profile) });
}

export class NewRecipe {
  texts = [];
  unlike = [];
  strictness = "balanced";
  keywords = [];
  disabled = [];
  require = [];
  forbid = [];
  languages = [];
  #draft = randomHex(16);

  /** The unfinished recipe of this name, which outlives a change of view. */
  static draft(session, name) {
    if (!session.drafts.has(name)) session.drafts.set(name, new NewRecipe(session, name));
    return session.drafts.get(name);
  }

  constructor(session, draftName) {
    Object.assign(this, { session, draftName });
  }

  search(limit, signal) {
    return this.session.call("POST", "searches", { json: { ...requestOf(this), limit }, signal });
  }

  build(signal) {
    return this.session.call("POST", "profiles", { json: requestOf(this), signal });
  }

  /** With no `since`, the server chooses where the feed begins. */
  async save({ name, since, deliver }) {
    const json = { ...requestOf(this), name, since, deliver };
    // A retry makes no second subscription, but a draft that was changed meanwhile is not taken for a retry.
    const headers = { "Idempotency-Key": hashOf([this.#draft, json]) };
    const subscription = await this.session.call("POST", "subscriptions", { json, headers });
    await keepExamples(this.session, subscription.id, this);
    this.session.drafts.delete(this.draftName);
    return subscription;
  }
}

/** It sends only what was changed here, so what another device changed meanwhile stays. */
export class StoredRecipe {
  #opened;
  #kept;
  #path;

  static async open(session, id) {
    const subscription = await session.call("GET", `subscriptions/${id}?unread=false`);
    return new StoredRecipe(session, subscription, await session.store.get(`recipe/${id}`));
  }

  constructor(session, subscription, kept) {
    const { id, profile } = subscription;
    this.#path = `subscriptions/${id}`;
    const { require = [], forbid = [], languages = [] } = profile;
    this.#opened = { ...fieldsOf(profile), require, forbid, languages };
    if (isCurrent(kept, profile)) {
      this.#kept = kept;
      Object.assign(this.#opened, { texts: kept.recipe.texts, unlike: kept.recipe.unlike });
    }
    Object.assign(this, this.#opened, { session, subscription, texts: [...this.#opened.texts] });
    // A profile of format 1 lacks the words that were switched off, and the browser stored them.
    this.disabled = profile.disabled ?? kept?.recipe.disabled ?? [];
    const size = profile.interests.reduce((total, interest) => total + interest.size, 0);
    /** How many of its examples are neither on the server nor in this browser. */
    this.unlisted = Math.max(size - this.texts.length, 0);
  }

  /** The changed options and examples, as a PATCH takes them. */
  #changes() {
    const opened = this.#opened;
    const changes = Object.fromEntries(
      CHOICES.filter((name) => differ(this[name], opened[name])).map((name) => [name, this[name]]),
    );
    if (differ(this.unlike, opened.unlike)) changes.unlike = examplesOf(this.unlike);
    const add = examplesOf(this.texts.filter((entry) => !opened.texts.includes(entry)));
    const remove = examplesOf(opened.texts.filter((entry) => !this.texts.includes(entry)));
    return { ...changes, ...(add.length && { add }), ...(remove.length && { remove }) };
  }

  build(signal) {
    return this.#kept
      ? this.session.call("POST", "profiles", { json: requestOf(this), signal })
      : this.session.call("POST", `${this.#path}/profile`, { json: this.#changes(), signal });
  }

  async save({ name }) {
    const { session, subscription } = this;
    const changes = this.#changes();
    const renaming = name === subscription.name ? {} : { name };
    if (Object.keys(changes).length) await this.#saveProfile(changes, renaming);
    else if ("name" in renaming) await session.call("PATCH", this.#path, { json: renaming });
    return subscription;
  }

  async #saveProfile(changes, renaming) {
    const { session, subscription } = this;
    const { profile } = await session.call("GET", `${this.#path}?unread=false`);
    const untouched = fingerprint(profile) === fingerprint(subscription.profile);
    if (this.#kept && untouched) {
      const { add, remove, ...options } = changes;
      const { texts, language } = requestOf(this);
      await session.call("PUT", this.#path, { json: { texts, language, ...options, ...renaming } });
    } else {
      await session.call("PATCH", this.#path, { json: { ...changes, ...renaming } });
    }
    if (untouched && !this.unlisted) await keepExamples(session, subscription.id, this);
  }

  async delete() {
    await this.session.delete(this.#path);
    await this.session.store.delete(`recipe/${this.subscription.id}`);
  }
}
