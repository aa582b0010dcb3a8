// A recipe is what a subscription is built from: examples to match and to avoid, and the subscriber's choices. The
// server's profile holds it. The browser that added the examples also keeps them, since the server has only a sample
// and no titles. An entry is {title, example}, with `text` until it is saved.

import { hex, utf8 } from "../encoder/bytes.js";
import { SENT_EXAMPLES } from "../encoder/limits.js";
import { sha256 } from "../encoder/sha256.js";

const MOST_UNLIKE = 48; // the server uses no more

export const newRecipe = () => ({
  texts: [],
  unlike: [],
  strictness: "balanced",
  keywords: [],
  disabled: [],
  draft: hex(crypto.getRandomValues(new Uint8Array(16))),
});

/** Without a name of its own, a subscription takes its one interest's, or the first word of each of its first three. */
export function nameOf({ name, interests }) {
  const firsts = interests.slice(0, 3).map((interest) => interest.name.split(", ")[0]);
  return name || (interests.length === 1 ? interests[0].name : firsts.join(", "));
}

/** The body of a request. It holds keywords and counts, and neither texts nor titles. */
export function requestOf({ texts, unlike, strictness, keywords, disabled, levels, extend }) {
  const against = unlike.slice(-MOST_UNLIKE);
  const count = Math.min(texts.length, SENT_EXAMPLES.most - against.length);
  // Spread evenly, and ending with the newest.
  const like = Array.from({ length: count }, (_, place) => texts[Math.ceil(((place + 1) * texts.length) / count) - 1]);
  const examples = (entries) => entries.map(({ example }) => example);
  return { texts: examples(like), unlike: examples(against), strictness, keywords, disabled, levels, extend };
}

function recipeOf({ interests, unlike, strictness, keywords, disabled = [], levels, extend }) {
  const entry = (example) => ({ title: Object.keys(example.keywords).filter(isNaN).slice(0, 4).join(", "), example });
  const texts = interests.flatMap(({ sample }) => sample.map(entry));
  return { texts, unlike: unlike.map(entry), strictness, keywords, disabled, levels, extend };
}

const fingerprint = (profile) => sha256(utf8(JSON.stringify(recipeOf(profile))));

/** With this browser's examples, unless the profile was changed elsewhere. `whole`: no example is lost. */
export async function openRecipe(session, id) {
  const subscription = await session.call("GET", `subscriptions/${id}`);
  const { profile } = subscription;
  const kept = await session.store.get(`recipe/${id}`);
  // A profile of format 1 lacks the words that were switched off, and the browser stored them.
  const recipe = { ...recipeOf(profile), disabled: profile.disabled ?? kept?.recipe.disabled ?? [] };
  if (kept?.fingerprint === fingerprint(profile)) {
    return { subscription, recipe: { ...recipe, texts: kept.recipe.texts, unlike: kept.recipe.unlike }, whole: true };
  }
  const size = profile.interests.reduce((total, interest) => total + interest.size, 0);
  return { subscription, recipe, whole: size <= requestOf(recipe).texts.length };
}

/** Changes the subscription `id`, or without one makes a new one. */
export async function saveRecipe(session, id, recipe, fields) {
  const json = { ...requestOf(recipe), ...fields };
  // A retry makes no second subscription, but a draft that was changed meanwhile is not taken for a retry.
  const headers = { "Idempotency-Key": sha256(utf8(JSON.stringify([recipe.draft, json]))) };
  const saved = await (id
    ? session.call("PUT", `subscriptions/${id}`, { json })
    : session.call("POST", "subscriptions", { json, headers }));
  const { profile } = await session.call("GET", `subscriptions/${saved.id}`);
  const examples = { texts: recipe.texts.map(({ title, example }) => ({ title, example })), unlike: recipe.unlike };
  await session.store.put(`recipe/${saved.id}`, { recipe: examples, fingerprint: fingerprint(profile) });
  return saved;
}

export async function deleteSubscription(session, id) {
  await session.call("DELETE", `subscriptions/${id}`).catch((error) => {
    if (error.status !== 404) throw error;
  });
  await Promise.all([session.store.delete(`recipe/${id}`), session.store.delete(`feed/${id}`)]);
}

/** An operator's list has the whole space's, by principal, so this starts at the caller's and stops after them. */
export async function ownSubscriptions(session) {
  const own = [];
  for (let after = `${session.me.principal}/`; after;) {
    const { items, next } = await session.call("GET", `subscriptions?limit=100&after=${encodeURIComponent(after)}`);
    own.push(...items.filter(({ principal }) => principal === session.me.principal));
    after = items.at(-1)?.principal === session.me.principal && next;
  }
  return own.sort((a, b) => a.created_at.localeCompare(b.created_at));
}
