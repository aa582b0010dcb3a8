// The list of subscriptions, and the live feed of one.

import { counted, failure, fill, h } from "./dom.js";
import { editorView } from "./editor.js";
import { markButtons, Marks, showMark } from "./marks.js";
import { byline, heading, reason, titleOf } from "./notification.js";
import { nameOf, ownSubscriptions } from "./recipes.js";
import { Feed } from "./stream.js";

const PAGE = 50;
const STATES = { "catching-up": "Catching up…", live: "Live", away: "Reconnecting…" };
const GAPS = {
  expired: "Some documents expired here before you read them. Any matches among them are missing.",
  restored: "The server no longer knew your place, so the feed began again here.",
};

function card(item, marks, arrived) {
  return h(
    `li.card.notification${arrived ? ".arrived" : ""}`,
    h("header", heading("h2", item), byline(item)),
    item.preview && h("blockquote", { dir: "auto" }, item.preview),
    reason(item),
    markButtons(marks, item),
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
        ", or follow a news feed with ",
        h("code", "likewire publish --feed URL"),
        ".",
      ),
  );
}

async function liveFeed(session, signal, subscription) {
  const feed = new Feed(session, subscription.id);
  const marks = new Marks(session, feed.id);
  await Promise.all([marks.load(), feed.restore()]);
  const cards = new WeakMap();
  const state = h("span.state", { role: "status" }, "Connecting…");
  const news = h("p.unseen", { role: "status" });
  const fault = h("div.stack");
  const list = h("ol.stack", { "aria-label": "Notifications" });
  const empty = Object.assign(nothingYet(session), { hidden: true });
  const dropped = h("p.hint");
  const older = h("button", { type: "button" }, "Show older");
  let shown = PAGE;
  let unseen = 0;

  /** Cards that stay are not touched, so focus and selection survive an arrival. */
  function showEntries(arrived = []) {
    const wanted = feed.entries
      .slice(-shown)
      .reverse()
      .map((entry) => {
        if (!cards.has(entry))
          cards.set(entry, entry.gap ? h("li.notice", GAPS[entry.gap]) : card(entry, marks, arrived.includes(entry)));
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

  function report(now, arrived) {
    if (state.textContent !== STATES[now]) state.textContent = STATES[now];
    state.classList.toggle("good", now === "live");
    empty.hidden = feed.entries.length > 0 || now === "catching-up";
    showEntries(arrived);
    if (arrived.length) news.textContent = `New: ${titleOf(arrived.at(-1))}`;
    countUnseen(arrived.length);
  }

  function countUnseen(more) {
    unseen = document.hidden ? unseen + more : 0;
    document.title = `${unseen ? `(${unseen}) ` : ""}${nameOf(subscription)} · likewire`;
  }

  older.addEventListener("click", () => {
    shown += PAGE;
    showEntries();
  });
  document.addEventListener("visibilitychange", () => countUnseen(0), { signal });
  // Another device may have marked meanwhile. If the server is away, the feed's state says so.
  const reloadMarks = () => {
    if (!document.hidden) marks.load().catch(() => {});
  };
  document.addEventListener("visibilitychange", reloadMarks, { signal });
  marks.addEventListener("change", () => showEntries());
  showEntries();
  feed.follow(signal, report).catch((error) => {
    state.textContent = "Stopped";
    state.classList.remove("good");
    fill(fault, failure(error.status === 404 ? new Error("this subscription has been deleted") : error));
  });
  const change = h("a.button.small", { href: `#/edit/${feed.id}` }, "Change");
  return h(
    "section.stack",
    h("div.row", h("h1.grow", { dir: "auto" }, nameOf(subscription)), state, change),
    fault,
    empty,
    list,
    older,
    dropped,
    news,
  );
}

export async function feedView(session, signal, id) {
  const subscriptions = await ownSubscriptions(session);
  if (!subscriptions.length) return editorView(session, signal);
  const wanted = id ?? session.drafts.get("feed");
  const current = subscriptions.find((each) => each.id === wanted) ?? subscriptions[0];
  session.drafts.set("feed", current.id);
  const link = (each) =>
    h("a", { href: `#/feed/${each.id}`, "aria-current": each === current ? "page" : undefined }, nameOf(each));
  return h(
    "div.feed",
    h(
      "nav.subscriptions",
      { "aria-label": "Subscriptions" },
      subscriptions.map(link),
      h("a.new", { href: "#/new" }, "+ New", h("span", " subscription")),
    ),
    await liveFeed(session, signal, current),
  );
}
