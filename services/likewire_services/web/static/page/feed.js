// The list of subscriptions, and the live feed of one.

import { counted, failure, fill, h } from "./dom.js";
import { downloadButton } from "./download.js";
import { editorView } from "./editor.js";
import { failureNotices } from "./failures.js";
import { markButtons, Marks, showMark } from "./marks.js";
import { byline, heading, reason, titleOf, webUrl } from "./notification.js";
import { Feed } from "./stream.js";
import { fetchSubscriptions, knownSubscriptions, nameOf, subscriptionLinks } from "./subscriptions.js";

const PAGE = 50;
const STATES = {
  connecting: "Connecting…",
  "catching-up": "Catching up…",
  live: "Live",
  away: "Reconnecting…",
  stopped: "Stopped",
};
const GAPS = {
  expired: "Some documents expired here before you read them. Any matches among them are missing.",
  restored: "The server no longer knew your place, so the feed began again here.",
};

function card(session, item, marks, arrived) {
  return h(
    `li.card.notification${arrived ? ".arrived" : ""}`,
    h("header", heading("h2", item), byline(item)),
    item.preview && h("blockquote", { dir: "auto" }, item.preview),
    reason(item),
    h("div.row.actions", markButtons(marks, item), !webUrl(item.url) && downloadButton(session, item, titleOf(item))),
  );
}

function nothingYet(session) {
  return h(
    "div.card.empty.stack",
    h("h2", "No match yet"),
    h("p", "Matches appear here as they are published. Those that come while you are away will wait for you."),
    session.may("publisher") &&
      h(
        "p",
        "To try it, ",
        h("a", { href: "#/publish" }, "publish a document"),
        ", or ",
        h("a", { href: "#/webfeeds" }, "follow web feeds"),
        ".",
      ),
  );
}

async function liveFeed(session, signal, id, title) {
  const feed = new Feed(session, id);
  const marks = new Marks(session, feed.id);
  await feed.restore();
  const cards = new WeakMap();
  const state = h("span.state", { role: "status" });
  const news = h("p.unseen", { role: "status" });
  const fault = h("div.stack");
  const list = h("ol.stack", { "aria-label": "Notifications" });
  const empty = Object.assign(nothingYet(session), { hidden: true });
  const unknown = h("p.card.empty", "This feed’s matches will appear when the server can be reached.");
  const dropped = h("p.hint");
  const older = h("button", { type: "button" }, "Show older");
  let shown = PAGE;
  let unseen = 0;
  let followed = "connecting";

  /** Cards that stay are not touched, so focus and selection survive an arrival. */
  function showEntries(arrived = []) {
    const wanted = feed.entries
      .slice(-shown)
      .reverse()
      .map((entry) => {
        const make = () =>
          entry.gap ? h("li.notice", GAPS[entry.gap]) : card(session, entry, marks, arrived.includes(entry));
        if (!cards.has(entry)) cards.set(entry, make());
        if (!entry.gap) showMark(cards.get(entry), marks.rightOf(entry.id));
        return cards.get(entry);
      });
    for (const child of [...list.children]) if (!wanted.includes(child)) child.remove();
    for (const [place, child] of wanted.entries()) {
      if (list.children[place] !== child) list.insertBefore(child, list.children[place]);
    }
    older.hidden = feed.entries.length <= shown;
    fill(
      dropped,
      older.hidden &&
        feed.dropped > 0 &&
        `This page has no room for ${counted(feed.dropped, "older notification")}. The server still has them.`,
    );
  }

  function showState() {
    const now = session.away && followed !== "stopped" ? "away" : followed;
    if (state.textContent !== STATES[now]) state.textContent = STATES[now];
    state.classList.toggle("good", now === "live");
    empty.hidden = feed.entries.length > 0 || now !== "live";
    unknown.hidden = feed.entries.length > 0 || now !== "away";
  }

  function report(now, arrived) {
    followed = now;
    showState();
    showEntries(arrived);
    if (arrived.length) news.textContent = `New: ${titleOf(arrived.at(-1))}`;
    countUnseen(arrived.length);
  }

  function countUnseen(more) {
    unseen = document.hidden ? unseen + more : 0;
    document.title = `${unseen ? `(${unseen}) ` : ""}${title.textContent} · likewire`;
  }

  older.addEventListener("click", () => {
    shown += PAGE;
    showEntries();
  });
  document.addEventListener("visibilitychange", () => countUnseen(0), { signal });
  // Another device may have marked meanwhile. If the server is away, the feed's state says so.
  const reloadMarks = () => {
    if (!document.hidden && !session.away) marks.load().catch(() => {});
  };
  document.addEventListener("visibilitychange", reloadMarks, { signal });
  session.addEventListener("connection", reloadMarks, { signal });
  session.addEventListener("connection", showState, { signal });
  marks.addEventListener("change", () => showEntries());
  marks.load().catch(() => {});
  showState();
  showEntries();
  feed.follow(signal, report).catch((error) => {
    report("stopped", []);
    fill(fault, failure(error.status === 404 ? new Error("this subscription has been deleted") : error));
  });
  const change = h("a.button.small", { href: `#/edit/${feed.id}` }, "Change");
  const delivery = h("a.button.small", { href: `#/delivery/${feed.id}` }, "Delivery");
  const test = session.drafts.get("test");
  session.drafts.delete("test");
  return h(
    "section.stack",
    h("div.row", title, state, delivery, change),
    test,
    failureNotices(session, signal),
    fault,
    empty,
    unknown,
    list,
    older,
    dropped,
    news,
  );
}

export async function feedView(session, signal, id) {
  const wanted = id ?? session.drafts.get("feed");
  const fetching = fetchSubscriptions(session);
  const known = knownSubscriptions(session);
  const subscriptions = known.some((each) => each.id === wanted) ? known : await fetching;
  if (!subscriptions.length) return editorView(session, signal);
  const current = subscriptions.find((each) => each.id === wanted) ?? subscriptions[0];
  session.drafts.set("feed", current.id);
  const links = h("nav.subscriptions", { "aria-label": "Subscriptions" }, subscriptionLinks(subscriptions, current.id));
  const title = h("h1.grow", { dir: "auto" }, nameOf(current));
  const showFetched = (fetched) => {
    fill(links, subscriptionLinks(fetched, current.id));
    title.textContent = nameOf(fetched.find((each) => each.id === current.id) ?? current);
  };
  fetching.then(showFetched, () => {}); // if the server is away, the feed's state says so
  return h("div.feed", links, await liveFeed(session, signal, current.id, title));
}
