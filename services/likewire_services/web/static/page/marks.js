// A subscription's marks: "More like this" and "Not this". The server keeps them, so every device shows the same.

import { action, fill, h, toast } from "./dom.js";
import { titleOf } from "./notification.js";
import { takingTurns } from "./waiting.js";

const VERDICTS = [
  { right: true, label: "More like this", done: "You will hear of more like this." },
  { right: false, label: "Not this", done: "You will hear of fewer like this." },
];
const SHOWN_KEYWORDS = 6;

const verdictOf = (right) => VERDICTS.find((verdict) => verdict.right === right);

/** Sends the event `change`. Requests are queued, so that the last press is the one that counts. */
export class Marks extends EventTarget {
  #inTurn = takingTurns();

  /** `list` has the marks as the profile has them, the oldest first. */
  constructor(session, id, profile) {
    super();
    Object.assign(this, { session, id, list: profile?.marks ?? [] });
  }

  /** True or false, or undefined if the notification has no mark. */
  rightOf(notification) {
    return this.list.find((mark) => mark.notification === notification)?.right;
  }

  load() {
    return this.#inTurn(() => this.#fetch());
  }

  /** Marks the notification so, or takes its mark back if it is already marked so. */
  toggle(notification, right) {
    // What the press means depends on what its button showed, and not on what the list has become by its turn.
    const undoing = this.rightOf(notification) === right;
    return this.#inTurn(async () => {
      const path = `subscriptions/${this.id}/marks/${encodeURIComponent(notification)}`;
      await (undoing ? this.session.delete(path) : this.session.call("PUT", path, { json: { right } }));
      await this.#fetch();
      toast(undoing ? "The mark is taken back." : verdictOf(right).done);
    });
  }

  async #fetch() {
    const { profile } = await this.session.call("GET", `subscriptions/${this.id}?unread=false`);
    this.list = profile.marks ?? [];
    this.dispatchEvent(new Event("change"));
  }
}

/** A notification's two buttons. `showMark` presses the one that applies. */
export function markButtons(marks, { id }) {
  const button = ({ right, label }) => action(".small", label, () => marks.toggle(id, right), { value: `${right}` });
  return h("div.row.marks", VERDICTS.map(button));
}

export function showMark(element, right) {
  for (const button of element.querySelectorAll(".marks button")) {
    button.setAttribute("aria-pressed", button.value === `${right}`);
  }
}

/** Every mark, since one outlasts its document. `seen` are notifications that may have their titles. */
export function marksCard(marks, seen) {
  const titles = new Map(seen.filter(({ title }) => title).map((item) => [item.id, titleOf(item)]));
  const list = h("ul.documents.divided", { "aria-label": "Marks" });
  const card = h("section.card.stack", h("h2", "Your marks"), list);
  const row = ({ notification, right, keywords }) => {
    const name = titles.get(notification) ?? (keywords.slice(-SHOWN_KEYWORDS).join(", ") || "A document");
    const attributes = { "aria-label": `Take back the mark on ${name}`, "data-key": notification };
    return h(
      "li.row.unbroken",
      h("p.grow", h("b", `${verdictOf(right).label}: `), h("bdi", name)),
      notification !== null && action(".small.quiet", "Take back", () => marks.toggle(notification, right), attributes),
    );
  };
  const show = () => {
    card.hidden = !marks.list.length;
    fill(list, marks.list.toReversed().map(row));
  };
  marks.addEventListener("change", show);
  show();
  return card;
}
