// Notices of deliveries and web feeds that fail. Either would otherwise look like a quiet day.

import { counted, fill, h } from "./dom.js";
import { knownSubscriptions, nameOf } from "./subscriptions.js";
import { every } from "./waiting.js";
import { fetchWebFeeds, isFailing } from "./webfeeds.js";

const SECONDS = 30;
const MOST_NAMED = 3;

function deliveryNotice(session, { id, name, principal, error }) {
  const own = principal === session.me.principal;
  const title = nameOf(knownSubscriptions(session).find((each) => each.id === id) ?? { name, subject: id });
  return h(
    "p.notice.bad",
    own ? "Alerts for “" : [h("bdi", principal), "’s alerts for “"],
    h("bdi", title),
    "” are not being delivered: ",
    h("bdi", error),
    ". ",
    h("a", { href: `#/delivery/${id}`, "data-key": id }, "See the delivery"),
  );
}

function webFeedNotice(feeds) {
  const names = feeds.slice(0, MOST_NAMED).map(({ title }, place) => [place > 0 && ", ", h("bdi", title)]);
  return h(
    "p.notice",
    `${counted(feeds.length, "web feed")} cannot be read: `,
    names,
    feeds.length > MOST_NAMED ? " and others. " : ". ",
    h("a", { href: "#/webfeeds", "data-key": "webfeeds" }, "See why"),
  );
}

/** The caller's own deliveries or, with `ofSpace`, all that an operator may see. */
export function failureNotices(session, signal, { ofSpace = false } = {}) {
  const element = h("div.stack.tight");
  const show = async () => {
    const [{ items }, feeds] = await Promise.all([
      session.call("GET", "deliveries/failing", { signal }),
      fetchWebFeeds(session, signal),
    ]);
    const deliveries = items.filter(({ principal }) => ofSpace || principal === session.me.principal);
    const failing = feeds.filter(isFailing);
    const more = deliveries.length - MOST_NAMED;
    fill(
      element,
      deliveries.slice(0, MOST_NAMED).map((each) => deliveryNotice(session, each)),
      more > 0 && h("p.notice.bad", `The same holds for ${counted(more, "more subscription")}.`),
      failing.length > 0 && webFeedNotice(failing),
    );
  };
  every(SECONDS, signal, () => show().catch(() => {})); // a server that is away has a notice of its own
  return element;
}
