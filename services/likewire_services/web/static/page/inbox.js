// The documents that all the caller's subscriptions have matched, or one of them, kept in step with the server.
//
// Whatever changes the list takes its turn, so an answer that was on its way never brings back a withdrawn document.

import { countUnread, knownSubscriptions } from "./subscriptions.js";
import { pause, takingTurns } from "./waiting.js";

const PAGE = 50;
const MOST_AT_ONCE = 1000; // by the server
const LOOK_SECONDS = 2;
const HIDDEN_LOOK_SECONDS = 30;
const COUNT_MS = 10_000;
const WITHDRAWAL_WAIT_SECONDS = 20;

export const keyOf = (item) => item && `${item.id}/${item.revision}`;
const isLasting = ({ status }) => status < 500 && status !== 429;
const summary = (subscriptions, field) => JSON.stringify(subscriptions.map((each) => [each.id, each[field]]));

/** Sends the event `change`, whose `detail` has the items that have just arrived. */
export class Inbox extends EventTarget {
  /** Newest first. */
  items = [];
  /** The subscriptions that have lost notifications before they were read. */
  gaps = [];
  loaded = false;
  #next = null;
  #cursor;
  #counted = null;
  #countsDue = 0;
  #inTurn = takingTurns();

  /** `filter` has the route's `subscription` and `unread`. The list outlives its view, for when the server is away. */
  static of(session, filter) {
    const name = `inbox/${JSON.stringify(filter)}`;
    if (!session.drafts.has(name)) session.drafts.set(name, Object.assign(new Inbox(), { session, filter }));
    return session.drafts.get(name);
  }

  get hasOlder() {
    return this.#next !== null;
  }

  get subscriptions() {
    const { subscription } = this.filter;
    return knownSubscriptions(this.session).filter(({ id }) => !subscription || id === subscription);
  }

  loadOlder() {
    return this.#inTurn(async () => {
      if (!this.hasOlder) return;
      const { items, next } = await this.#fetch(PAGE, { before: this.#next });
      this.#next = next;
      this.#set([...this.items, ...items]);
    });
  }

  /** What has come since the list was fetched stays unread. */
  markRead() {
    const { subscription } = this.filter;
    const json = { cursor: this.#cursor };
    return this.#inTurn(async () => {
      await this.session.call("PUT", subscription ? `subscriptions/${subscription}/read` : "inbox/read", { json });
      await this.#count();
    });
  }

  /** Runs until `signal` or a lasting refusal. `report(state)` is told "live" or "away". */
  async follow(signal, report) {
    let opened = false;
    while (!signal.aborted) {
      try {
        await this.#inTurn(() => (opened ? this.#look(signal) : this.#open(signal)));
        opened = true;
        report("live");
        if (Date.now() >= this.#countsDue) await this.#inTurn(() => this.#count(signal));
      } catch (error) {
        if (signal.aborted) return;
        if (isLasting(error)) throw error;
        report("away");
      }
      await this.#rest(signal);
    }
  }

  async #rest(signal) {
    const resting = new AbortController();
    const wake = () => {
      this.#countsDue = 0;
      resting.abort();
    };
    document.addEventListener("visibilitychange", wake, { signal: resting.signal });
    await pause(document.hidden ? HIDDEN_LOOK_SECONDS : LOOK_SECONDS, AbortSignal.any([signal, resting.signal]));
    resting.abort();
  }

  async #open(signal) {
    await this.#reload(PAGE, signal);
    this.#counted = null;
    this.#countsDue = 0;
    this.#followWithdrawals(this.#cursor, signal);
  }

  async #look(signal) {
    const [newest] = (await this.#fetch(1, { signal })).items;
    if (keyOf(newest) === keyOf(this.items[0])) return;
    await this.#addNewest(signal);
    this.#countsDue = 0;
  }

  /** The counts also tell of what another device has read, and of a document that came in below the newest. */
  async #count(signal) {
    await countUnread(this.session, signal);
    const { subscriptions } = this;
    const changed = (field) => this.#counted && summary(this.#counted, field) !== summary(subscriptions, field);
    if (changed("read")) await this.#reload(this.items.length, signal);
    else if (changed("unread")) await this.#addNewest(signal);
    if (!this.#counted || changed("read")) this.#findGaps(subscriptions, signal);
    this.#counted = subscriptions;
    this.#countsDue = subscriptions.some(({ unread }) => unread === null) ? 0 : Date.now() + COUNT_MS;
    this.#set(this.items);
  }

  async #findGaps(subscriptions, signal) {
    const gaps = [];
    for (const each of subscriptions) {
      const path = `subscriptions/${each.id}/feed?limit=1${each.read ? `&after=${encodeURIComponent(each.read)}` : ""}`;
      const page = await this.session.call("GET", path, { signal }).catch(() => null); // the list's state shows faults
      if (!page) return;
      if (page.gap) gaps.push(each);
    }
    if (summary(subscriptions, "read") !== summary(this.subscriptions, "read")) return;
    this.gaps = gaps;
    this.#set(this.items);
  }

  async #reload(count, signal) {
    const { items, next, cursor } = await this.#fetch(Math.max(count, PAGE), { signal });
    this.#next = next;
    this.#cursor = cursor;
    this.loaded = true;
    this.#set(items);
  }

  /** The older pages stay if the newest reaches them. */
  async #addNewest(signal) {
    const { items, next, cursor } = await this.#fetch(PAGE, { signal });
    const keys = this.items.map(keyOf);
    const overlap = next === null ? -1 : keys.indexOf(keyOf(items.at(-1)));
    if (overlap < 0) this.#next = next;
    this.#cursor = cursor;
    const older = overlap < 0 ? [] : this.items.slice(overlap + 1);
    const arrived = items.filter((item) => !keys.includes(keyOf(item)));
    this.#set([...items, ...older], arrived);
  }

  /** A page of `count`, or else all the rest: the server's may be short before the last. */
  async #fetch(count, { before, signal }) {
    const page = { items: [], next: before };
    do {
      const limit = Math.min(count - page.items.length, MOST_AT_ONCE);
      const query = new URLSearchParams({ ...this.filter, limit, ...(page.next && { before: page.next }) });
      const { items, next, cursor } = await this.session.call("GET", `inbox?${query}`, { signal, once: true });
      page.items.push(...items);
      page.next = next;
      page.cursor ??= cursor;
    } while (page.next && page.items.length < count);
    return page;
  }

  async #followWithdrawals(after, signal) {
    while (!signal.aborted) {
      try {
        const query = new URLSearchParams({ after, wait: WITHDRAWAL_WAIT_SECONDS });
        const { items, cursor } = await this.session.call("GET", `withdrawals?${query}`, { signal, once: true });
        if (items.length) await this.#inTurn(() => this.#withdraw(items));
        after = cursor;
      } catch {
        // `follow` meets the same fault, and reports it.
      }
      await pause(LOOK_SECONDS, signal);
    }
  }

  #withdraw(withdrawals) {
    const revisions = new Map(
      withdrawals.toSorted((a, b) => a.revision - b.revision).map((each) => [each.id, each.revision]),
    );
    const kept = this.items.filter(({ id, revision }) => revision >= (revisions.get(id) ?? 0));
    if (kept.length === this.items.length) return;
    this.#countsDue = 0;
    this.#set(kept);
  }

  /** Of two revisions of a document, the first in the list is the later. */
  #set(items, arrived = []) {
    const seen = new Set();
    this.items = items.filter(({ id }) => !seen.has(id) && seen.add(id));
    this.dispatchEvent(new CustomEvent("change", { detail: arrived }));
  }
}
