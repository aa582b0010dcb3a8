// The list of subscriptions, beside the inbox of all of them or the feed of one.

import { Alerts } from "./alerts.js";
import { action, check, failure, fill, h } from "./dom.js";
import { editorView } from "./editor.js";
import { failureNotices } from "./failures.js";
import { Inbox } from "./inbox.js";
import { titleOf } from "./notification.js";
import {
  fetchSubscriptions,
  knownSubscriptions,
  knownUnread,
  nameOf,
  subscriptionLinks,
  unreadOf,
} from "./subscriptions.js";

const STATES = { connecting: "Connecting…", live: "Live", away: "Reconnecting…", stopped: "Stopped" };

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

const gapNotice = (subscriptions) =>
  h(
    "p.notice",
    "Some documents expired before you read them, so matches may be missing from ",
    subscriptions.map((each, place) => [place > 0 && ", ", "“", h("bdi", nameOf(each)), "”"]),
    ".",
  );

class FeedView {
  #links = h("nav.subscriptions", { "aria-label": "Subscriptions" });
  #title = h("h1.grow", { dir: "auto" });
  #state = h("span.state", { role: "status" });
  #unreadOnly = h("input", { type: "checkbox", onchange: () => this.#open() });
  #markRead = action(".small", "Mark all as read", () => this.#inbox.markRead());
  #fault = h("div.stack");
  #gaps = h("div.stack");
  #empty = h("div.stack");
  #older = action("", "Show older", () => this.#inbox.loadOlder());
  #news = h("p.unseen", { role: "status" });
  #alerts;
  #inbox;
  #followed;
  #following = new AbortController();

  /** With no `subscription`, it is the inbox. */
  constructor(session, signal, subscription) {
    Object.assign(this, { session, signal, subscription });
    this.#alerts = new Alerts(session, signal, subscription?.id);
    this.#unreadOnly.checked = session.drafts.get("unread only") ?? false;
    session.addEventListener("connection", () => this.#showState(), { signal });
    this.#open();
  }

  render() {
    const { session, signal, subscription } = this;
    const test = session.drafts.get("test");
    session.drafts.delete("test");
    return h(
      "div.feed",
      this.#links,
      h(
        "section.stack",
        h(
          "div.row",
          this.#title,
          this.#state,
          subscription &&
            h(
              "div.row",
              h("a.button.small", { href: `#/delivery/${subscription.id}` }, "Delivery"),
              h("a.button.small", { href: `#/edit/${subscription.id}` }, "Change"),
            ),
        ),
        test,
        failureNotices(session, signal),
        this.#fault,
        h("div.row.reading", check("Unread only", this.#unreadOnly), this.#markRead),
        this.#gaps,
        this.#empty,
        this.#alerts.element,
        this.#older,
        this.#news,
      ),
    );
  }

  #open() {
    const { session, subscription } = this;
    const unread = this.#unreadOnly.checked;
    session.drafts.set("unread only", unread);
    this.#following.abort();
    this.#following = new AbortController();
    const signal = AbortSignal.any([this.signal, this.#following.signal]);
    const report = (state) => {
      this.#followed = state;
      this.#showState();
    };
    this.#inbox = Inbox.of(session, { ...(subscription && { subscription: subscription.id }), unread });
    this.#inbox.addEventListener("change", (event) => this.#show(event.detail), { signal });
    this.#followed = "connecting";
    fill(this.#fault);
    this.#show([]);
    this.#inbox.follow(signal, report).catch((error) => {
      report("stopped");
      fill(this.#fault, failure(error.status === 404 ? new Error("this subscription has been deleted") : error));
    });
  }

  #show(arrived) {
    const { items, gaps, hasOlder, subscriptions } = this.#inbox;
    const total = knownUnread(this.session);
    const unread = this.subscription ? unreadOf(subscriptions[0] ?? {}) : total;
    const name = this.subscription ? nameOf(subscriptions[0] ?? this.subscription) : "Inbox";
    if (this.#title.textContent !== name) this.#title.textContent = name;
    if (!this.signal.aborted) document.title = `${unread ? `(${unread}) ` : ""}${name} · likewire`;
    fill(this.#links, subscriptionLinks(knownSubscriptions(this.session), this.subscription?.id, total));
    fill(this.#gaps, gaps.length > 0 && gapNotice(gaps));
    this.#alerts.show(items, arrived);
    this.#older.hidden = !hasOlder;
    this.#markRead.disabled = !this.#inbox.loaded || !(unread || gaps.length || items.some((item) => item.unread));
    if (arrived.length) this.#news.textContent = `New: ${titleOf(arrived[0])}`;
    this.#showState();
  }

  #showState() {
    const state = this.session.away && this.#followed !== "stopped" ? "away" : this.#followed;
    if (this.#state.textContent !== STATES[state]) this.#state.textContent = STATES[state];
    this.#state.classList.toggle("good", state === "live");
    const note = this.#inbox.items.length ? null : this.#emptyNote(state);
    if (this.#empty.textContent !== (note?.textContent ?? "")) fill(this.#empty, note);
  }

  #emptyNote(state) {
    if (state === "away") return h("p.card.empty", "The matches will appear when the server can be reached.");
    if (state !== "live") return null;
    return this.#unreadOnly.checked ? h("p.card.empty", "Nothing is unread.") : nothingYet(this.session);
  }
}

/** With no id it is the inbox, or the feed of the only subscription. */
export async function feedView(session, signal, id) {
  const known = knownSubscriptions(session);
  const isKnown = known.some((each) => !id || each.id === id);
  const subscriptions = isKnown ? known : await fetchSubscriptions(session, { signal });
  if (!subscriptions.length) return editorView(session, signal);
  const current = subscriptions.length === 1 ? subscriptions[0] : subscriptions.find((each) => each.id === id);
  return new FeedView(session, signal, current).render();
}
