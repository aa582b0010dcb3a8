// The caller's subscriptions, and the links to them.

import { h, number } from "./dom.js";

const MOST_COUNTED = 99; // the inbox is counted by listing it

export const nameOf = ({ name, subject }) => name || subject;
export const unreadOf = ({ unread }) => (unread ? number(unread) : "");

/**
 * With `unread` they have their read positions and counts, which the server may need seconds for.
 *
 * An operator's list has the whole space's, by principal, so this starts at the caller's and stops after them.
 */
export async function fetchSubscriptions(session, { unread = false, signal }) {
  const own = [];
  for (let after = `${session.me.principal}/`; after;) {
    const query = new URLSearchParams({ limit: 100, after, unread });
    const { items, next } = await session.call("GET", `subscriptions?${query}`, { signal });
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

/** `total` is the inbox's count, as text. */
export function subscriptionLinks(subscriptions, currentId, total) {
  const link = (id, name, unread) =>
    h(
      "a",
      {
        href: id ? `#/feed/${id}` : "#/feed",
        "aria-current": id === currentId ? "page" : undefined,
        "data-key": id ?? "",
      },
      h("bdi", name),
      unread && h("span.count", unread, h("span.unseen", " unread")),
    );
  return [
    subscriptions.length > 1 && link(undefined, "Inbox", total),
    subscriptions.map((each) => link(each.id, nameOf(each), unreadOf(each))),
    h("a.new", { href: "#/new", "data-key": "new" }, "+ New", h("span", " subscription")),
  ];
}

/** How many documents are unread, as text. One that several subscriptions have matched counts once. */
async function unreadDocuments(session, signal) {
  const counts = knownSubscriptions(session).filter(({ unread }) => unread > 0);
  if (counts.length < 2) return unreadOf(counts[0] ?? {});
  if (counts.some(({ unread }) => unread > MOST_COUNTED)) return `${MOST_COUNTED}+`;
  const { items, next } = await session.call("GET", `inbox?unread=true&limit=${MOST_COUNTED}`, { signal });
  return `${items.length}${next ? "+" : ""}`;
}

/** Fetches the subscriptions with their counts. The inbox is counted again only if one of those has changed. */
export async function countUnread(session, signal) {
  const subscriptions = await fetchSubscriptions(session, { unread: true, signal });
  const premise = JSON.stringify(subscriptions.map(({ id, read, unread }) => [id, read, unread]));
  if (session.drafts.get("unread")?.premise === premise) return;
  session.drafts.set("unread", { premise, total: await unreadDocuments(session, signal) });
}

/** The inbox's count, as it was last. */
export const knownUnread = (session) => session.drafts.get("unread")?.total ?? "";
