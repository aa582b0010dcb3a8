// The caller's subscriptions, and the links to them.

import { h } from "./dom.js";

export const nameOf = ({ name, subject }) => name || subject;

/** An operator's list has the whole space's, by principal, so this starts at the caller's and stops after them. */
export async function fetchSubscriptions(session) {
  const own = [];
  for (let after = `${session.me.principal}/`; after;) {
    const { items, next } = await session.call("GET", `subscriptions?limit=100&after=${encodeURIComponent(after)}`);
    own.push(...items.filter(({ principal }) => principal === session.me.principal));
    after = items.at(-1)?.principal === session.me.principal && next;
  }
  own.sort((a, b) => a.created_at.localeCompare(b.created_at));
  session.drafts.set("subscriptions", own);
  return own;
}

/** As they were last fetched, so that moving between them needs no server. */
export const knownSubscriptions = (session) => session.drafts.get("subscriptions") ?? [];

export const forgetSubscriptions = (session) => session.drafts.delete("subscriptions");

export function subscriptionLinks(subscriptions, currentId) {
  const link = (each) =>
    h(
      "a",
      { href: `#/feed/${each.id}`, "aria-current": each.id === currentId ? "page" : undefined, "data-key": each.id },
      h("bdi", nameOf(each)),
    );
  return [subscriptions.map(link), h("a.new", { href: "#/new" }, "+ New", h("span", " subscription"))];
}
