// What a new subscription is matched against: web feeds, if the space has none yet, and what is already published.

import { check, h } from "./dom.js";
import { followForm } from "./following.js";
import { every, takingTurns } from "./waiting.js";
import { fetchWebFeeds } from "./webfeeds.js";

const LOOKING_SECONDS = 2;

export class Sources {
  /** Undefined unless the user has chosen, so that the server's default applies. The box shows that default. */
  since;
  #box = h("input", { type: "checkbox" });
  backfill = check("Include what is already published", this.#box);
  #form;
  #waiting = 0;
  #justRead = false;
  #inTurn = takingTurns();

  /** `changed()` is called when new feeds have been read, and once more, since their entries are archived later. */
  constructor(session, signal, changed) {
    Object.assign(this, { session, signal, changed });
    this.#box.addEventListener("change", () => (this.since = this.#box.checked ? "earliest" : "now"));
    if (session.may("publisher")) this.#offerFeeds();
    this.#load();
    every(LOOKING_SECONDS, signal, () => (this.#waiting || this.#justRead) && this.#load());
  }

  /** Follows an address that is typed. Throws if it cannot. */
  async settle() {
    await this.#form?.settle();
  }

  #offerFeeds() {
    this.#form = followForm(this.session, () => this.#load({ added: true }));
    this.element = h(
      "section.card.stack",
      { hidden: true },
      h("h2", "Follow web feeds"),
      h("p.hint", "The server reads them, and matches each entry. A feed reader exports its list as an OPML file."),
      this.#form.element,
    );
    this.takeOpml = async (file) => {
      this.element.hidden = false;
      if (!(await this.#form.followFile(file))) throw new Error("none of its web feeds could be followed");
    };
  }

  #load({ added = false } = {}) {
    return this.#inTurn(() => this.#list(added));
  }

  /** Feeds that were just `added` may have been read already, and never be seen waiting. */
  async #list(added) {
    const feeds = await fetchWebFeeds(this.session, this.signal).catch(() => null); // a server that is away has a notice
    if (!feeds) return;
    if (!this.since) this.#box.checked = feeds.length > 0;
    if (this.element && !feeds.length) this.element.hidden = false;
    const waited = this.#waiting;
    this.#waiting = feeds.filter(({ state }) => state === "waiting").length;
    const read = added || this.#waiting < waited;
    if (read || this.#justRead) this.changed();
    this.#justRead = read;
  }
}
