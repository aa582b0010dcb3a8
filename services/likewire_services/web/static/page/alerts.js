// The cards of an inbox: each document once, with why each subscription matched it.

import { h } from "./dom.js";
import { downloadButton } from "./download.js";
import { keyOf } from "./inbox.js";
import { markButtons, Marks, showMark } from "./marks.js";
import { byline, heading, reason, titleOf, webUrl } from "./notification.js";
import { nameOf } from "./subscriptions.js";

export class Alerts {
  element = h("ol.stack", { "aria-label": "Notifications" });
  #cards = new Map();
  #marks = new Map();
  #items = [];

  /** `only` is the id of the one subscription that is shown, if so. */
  constructor(session, signal, only) {
    Object.assign(this, { session, only });
    // Another device may have marked meanwhile.
    const reload = () => !document.hidden && !session.away && this.#marks.forEach((marks) => this.#load(marks));
    document.addEventListener("visibilitychange", reload, { signal });
    session.addEventListener("connection", reload, { signal });
  }

  /** Cards that stay are not touched, so focus and selection survive an arrival. */
  show(items, arrived = []) {
    const { element } = this;
    this.#items = items;
    const entry = (item) => {
      const key = JSON.stringify([keyOf(item), this.#matches(item).map((match) => [match.id, nameOf(match)])]);
      const card = this.#cards.get(key) ?? this.#card(item, arrived.includes(item));
      this.#update(card, item);
      return [key, card];
    };
    this.#cards = new Map(items.map(entry));
    const wanted = new Set(this.#cards.values());
    for (const child of [...element.children]) if (!wanted.has(child)) child.remove();
    let place = element.firstChild;
    for (const card of wanted) {
      if (card === place) place = card.nextSibling;
      else element.insertBefore(card, place);
    }
  }

  #matches({ subscriptions }) {
    return subscriptions.filter(({ id }) => !this.only || id === this.only);
  }

  #load(marks) {
    marks.load().catch(() => {}); // if the server is away, the list's state says so
  }

  #marksOf(id) {
    if (!this.#marks.has(id)) {
      const marks = new Marks(this.session, id);
      marks.addEventListener("change", () => this.show(this.#items));
      this.#marks.set(id, marks);
      this.#load(marks);
    }
    return this.#marks.get(id);
  }

  #card(item, arrived) {
    const part = (match) => {
      const link = !this.only && h("a", { href: `#/feed/${match.id}` }, h("bdi", nameOf(match)));
      const why = reason({ ...item, ...match }, link ? [link, " matches"] : "Matches");
      return h("div.match", why, markButtons(this.#marksOf(match.id), item));
    };
    return h(
      `li.card.notification${arrived ? ".arrived" : ""}`,
      h("header", heading("h2", item), byline(item), h("span.unseen.if-unread", "Unread")),
      item.preview && h("blockquote", { dir: "auto" }, item.preview),
      this.#matches(item).map(part),
      h("div.row.actions", !webUrl(item.url) && downloadButton(this.session, item, titleOf(item))),
    );
  }

  #update(card, item) {
    const matches = this.#matches(item);
    const verdicts = matches.map(({ id }) => this.#marksOf(id).rightOf(item.id));
    card.querySelectorAll(".match").forEach((part, place) => showMark(part, verdicts[place]));
    card.classList.toggle(
      "unwanted",
      verdicts.every((right) => right === false),
    );
    card.classList.toggle(
      "unread",
      matches.some(({ unread }) => unread),
    );
  }
}
