// Searching what the server keeps, by a few words or by example. A search is a recipe, so it can become a subscription.

import { action, counted, failure, fill, h, number } from "./dom.js";
import { downloadButton } from "./download.js";
import { Examples } from "./examples.js";
import { checkedKeyword, LONGEST_KEYWORD } from "./keywords.js";
import { languageChoice } from "./languages.js";
import { byline, heading, reason, titleOf, webUrl } from "./notification.js";
import { NewRecipe } from "./recipes.js";

const FIRST = 20;
const MOST = 1000; // by the server

class Search {
  #words = h("input", {
    type: "search",
    placeholder: "Such as lava flows",
    "aria-label": "Words to search for",
    maxlength: LONGEST_KEYWORD,
  });
  #examples;
  #results = h("div.stack");
  #searching = new AbortController();

  constructor(session, signal, recipe) {
    Object.assign(this, { session, signal, recipe });
    const change = (fields) => {
      Object.assign(recipe, fields);
      this.#search();
    };
    this.#examples = new Examples(session, signal, recipe, { change, typed: () => {}, command: "search" });
    this.#words.value = recipe.keywords.join(" ");
    signal.addEventListener("abort", () => this.#searching.abort());
  }

  render() {
    const submit = async () => {
      await this.#examples.intake.settle();
      await this.#search();
    };
    const byExample = h(
      "details.more",
      { open: this.recipe.texts.length > 0 || matchMedia("(min-width: 52.01rem)").matches },
      h("summary", "Or search by example"),
      h(
        "div.stack",
        h("p.hint", "Their text stays in this browser, and their keywords are sent."),
        this.#examples.element,
      ),
    );
    this.#search();
    return h(
      "div.stack",
      h("h1", "Search"),
      h(
        "div.search",
        h(
          "section.card.stack",
          h("form.row.unbroken", this.#words, action(".primary", "Search", submit, { type: "submit" })),
          languageChoice(this.session, this.signal, this.recipe, () => this.#search()),
          byExample,
        ),
        this.#results,
      ),
    );
  }

  /** A later search cancels this. */
  async #search(limit = FIRST) {
    const { session, recipe } = this;
    this.#searching.abort();
    const { signal } = (this.#searching = new AbortController());
    this.#examples.show();
    this.#results.classList.add("stale");
    try {
      const words = this.#words.value.trim();
      recipe.keywords = words ? [await checkedKeyword(session, recipe, words)] : [];
      await this.#examples.update();
      const found = words || recipe.texts.length ? await recipe.search(limit, signal) : null;
      signal.throwIfAborted();
      fill(this.#results, found ? this.#found(found, limit) : h("p.card.empty", "The closest documents appear here."));
    } catch (error) {
      if (!signal.aborted) fill(this.#results, failure(error));
    }
    if (!signal.aborted) this.#results.classList.remove("stale");
  }

  #found({ items, scanned }, limit) {
    const summary = scanned
      ? `The closest ${number(items.length)} of ${counted(scanned, "document")}, best first.`
      : "Nothing has been published yet.";
    const more = () => this.#search(Math.min(limit * 3, MOST));
    return [
      h(
        "div.row",
        h("p.hint.grow", { role: "status" }, summary),
        h("a.button.small", { href: "#/keep" }, "Subscribe to this search"),
      ),
      h("ol.stack", { "aria-label": "Results" }, items.map(this.#card, this)),
      items.length === limit && limit < MOST && action("", "Show more", more, { "data-key": "more" }),
    ];
  }

  #card(item) {
    return h(
      "li.card.notification",
      h("header", heading("h2", item), byline(item)),
      item.preview && h("blockquote", { dir: "auto" }, item.preview),
      reason(item, item.match ? "Matches" : "Too far for an alert. Nearest:"),
      h("div.row.actions", !webUrl(item.url) && downloadButton(this.session, item, titleOf(item))),
    );
  }
}

export async function searchView(session, signal) {
  return new Search(session, signal, NewRecipe.draft(session, "search")).render();
}
