// What the principal has published, as the server lists it. Titles that were not sent come from this browser.

import { action, failure, fill, h, time, toast } from "./dom.js";
import { heading } from "./notification.js";

const PAGE = 50;
const MOST_TITLES = 10_000;
const NAMING_KEYWORDS = 4;

export class PublishedList {
  #rows = h("ul.documents.divided", { "aria-label": "Published" });
  #fault = h("div.stack");
  #older = action("", "Show older", () => this.#load(this.#next));
  element = h("section.card.stack", { hidden: true }, h("h2", "Published"), this.#fault, this.#rows, this.#older);
  #items = [];
  #next;
  #titles = new Map();
  #loading = new AbortController();

  constructor(session, signal) {
    this.session = session;
    session.addEventListener("connection", () => session.away || this.reload(), { signal });
    this.reload();
  }

  /** Call it before sending, since a batch whose answer is lost may have landed. */
  rememberTitles(documents) {
    const titles = new Map(documents.map(({ id, title }) => [id, { id, title }]));
    const merged = (kept = []) => [...titles.values(), ...kept.filter(({ id }) => !titles.has(id))];
    return this.session.store.update("published", (kept) => merged(kept).slice(0, MOST_TITLES));
  }

  async reload() {
    try {
      await this.#load();
    } catch (error) {
      if (error.name === "AbortError") return;
      const retry = action(".small", "Try again", () => this.reload());
      fill(this.#fault, failure(error), h("div", retry));
      this.#show();
    }
  }

  async #load(after = "") {
    this.#loading.abort();
    const { signal } = (this.#loading = new AbortController());
    const { items, next } = await this.session.call("GET", `documents?limit=${PAGE}&after=${after}`, { signal });
    const kept = (await this.session.store.get("published")) ?? [];
    signal.throwIfAborted();
    this.#titles = new Map(kept.map(({ id, title }) => [id, title]));
    this.#items = after ? [...this.#items, ...items] : items;
    this.#next = next;
    fill(this.#fault);
    this.#show();
  }

  #show() {
    this.element.hidden = !this.#items.length && !this.#next && !this.#fault.hasChildNodes();
    this.#older.hidden = !this.#next;
    fill(this.#rows, this.#items.map(this.#row, this));
  }

  #row(item) {
    const { document: id, source, keywords, url } = item;
    const title = item.title?.trim() || this.#titles.get(id) || keywords.slice(0, NAMING_KEYWORDS).join(", ") || id;
    const attributes = { "aria-label": `Withdraw ${title}`, "data-key": `${source}/${id}` };
    return h(
      "li.row.unbroken",
      h(
        "div.grow",
        heading("p", { title, url }),
        h("p.hint", source && [h("bdi", source), " · "], time(item.published_at)),
      ),
      action(".small.quiet", "Withdraw", () => this.#withdraw(item), attributes),
    );
  }

  async #withdraw(item) {
    const { document: id, source, model, code, title, url, preview } = item;
    await this.session.call("POST", "withdrawals", { json: { items: [{ id, source }] } });
    this.#items = this.#items.filter((each) => each.document !== id || each.source !== source);
    this.#show();
    toast("Withdrawn.", async () => {
      const json = { model, items: [{ id, source, code, title, url, preview }] };
      // As a retry, its code is taken even if its model has been retired.
      await this.session.call("POST", "codes", { json, headers: { "Likewire-Retry": "1" } });
      await this.reload();
    });
  }
}
