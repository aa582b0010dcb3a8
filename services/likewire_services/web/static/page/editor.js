// Making or changing a subscription: examples, keywords, marks, and strictness with a preview.

import { NAME_CHARACTERS } from "../encoder/limits.js";
import { testOutcome } from "./delivery.js";
import { action, counted, failure, field, fill, h, number, sentence } from "./dom.js";
import { Examples } from "./examples.js";
import { Keywords } from "./keywords.js";
import { languageChoice, wantedLanguages } from "./languages.js";
import { Marks, marksCard } from "./marks.js";
import { heading, reason } from "./notification.js";
import { NewRecipe, StoredRecipe } from "./recipes.js";
import { rulesForm } from "./rules.js";
import { Sources } from "./sources.js";
import { forgetSubscriptions, nameOf } from "./subscriptions.js";
import { TargetForm } from "./target.js";
import { pause } from "./waiting.js";

const DEBOUNCE_SECONDS = 0.15;
const PREVIEWED = 5;
const MOST_PREVIEWED = 50; // by the server
const SEARCHED_FOR_TITLES = 200; // of marked documents
const STRICTNESS = {
  many: "More notifications, and more of them wrong.",
  balanced: "Most of what is alike, with few false alerts.",
  strict: "Only the closest. Some good ones are missed.",
};

const step = (title, ...content) => h("section.card.stack", h("h2", title), content);

class Editor {
  #examples;
  #keywords;
  #sources; // these two are a new subscription's
  #target;
  #preview = h("div.stack", { "aria-live": "polite" });
  #name = h("input", { maxlength: NAME_CHARACTERS.most });
  #building = new AbortController();

  constructor(session, signal, { recipe, marks, seen }) {
    const { subscription } = recipe;
    Object.assign(this, { session, signal, subscription, recipe, marks, seen });
    const change = (fields) => this.#refresh(fields);
    const typed = () => this.#enableSaving();
    if (!subscription) {
      this.#sources = new Sources(session, signal, () => this.#refresh());
      this.#target = new TargetForm();
    }
    const takeOpml = this.#sources?.takeOpml;
    this.#keywords = new Keywords(session, recipe, change, typed);
    this.#examples = new Examples(session, signal, recipe, { change, typed, takeOpml, command: "subscribe" });
    this.#name.value = subscription?.name ?? "";
    session.addEventListener("model", () => this.#refresh(), { signal });
    marks?.addEventListener("change", () => this.#refresh());
    signal.addEventListener("abort", () => this.#building.abort());
  }

  render() {
    const { session, signal, recipe, subscription, marks, seen } = this;
    const change = (fields) => this.#refresh(fields);
    this.saveButton = action(".primary", subscription ? "Save" : "Subscribe", () => this.#save(), { type: "submit" });
    this.#refresh();
    return h(
      "div.stack",
      h("h1", subscription ? `Change “${nameOf(subscription)}”` : "What would you like to hear about?"),
      recipe.unlisted > 0 &&
        h(
          "p.notice.calm",
          `It was made elsewhere, from ${counted(recipe.texts.length + recipe.unlisted, "example")}. ` +
            `The server keeps the ${number(recipe.texts.length)} below, and works out any change from them.`,
        ),
      this.#sources?.element,
      h(
        "div.columns",
        h(
          "div.stack",
          step(
            "1. Name a subject, or add examples",
            this.#keywords.form,
            h(
              "p.hint",
              "Examples say more than a phrase, and about five for each subject work well. " +
                "Their text stays in this browser. The server is sent each one’s keywords, with counts.",
            ),
            this.#examples.element,
            languageChoice(session, signal, recipe, change),
          ),
          marks !== undefined && marksCard(marks, seen),
        ),
        h(
          "div.stack",
          step("2. Check the keywords", this.#keywords.element, rulesForm(recipe, change)),
          step(
            "3. Choose how strict",
            this.#strictness(),
            wantedLanguages(session, signal, recipe, change),
            this.#preview,
          ),
          this.#target && step("4. Choose where alerts go", this.#target.element),
        ),
      ),
      h(
        "form.card.saving",
        field("Name", this.#name),
        this.#sources?.backfill,
        h(
          "div.row",
          this.saveButton,
          subscription && [
            h("a.button", { href: `#/feed/${subscription.id}` }, "Cancel"),
            h("span.grow"),
            action(".quiet.danger", "Delete", () => this.#delete()),
          ],
        ),
      ),
    );
  }

  #strictness() {
    const { strictness } = this.recipe;
    const meaning = h("p.hint", STRICTNESS[strictness] ?? `The threshold is set to ${strictness}.`);
    const choice = (value) => {
      const onchange = () => {
        meaning.textContent = STRICTNESS[value];
        this.#refresh({ strictness: value });
      };
      const input = h("input.unseen", {
        type: "radio",
        name: "strictness",
        checked: value === strictness,
        onchange,
      });
      return h("label", input, sentence(value).slice(0, -1));
    };
    return h(
      "div.stack.tight",
      h("fieldset.segments", { "aria-label": "Strictness" }, Object.keys(STRICTNESS).map(choice)),
      meaning,
    );
  }

  #showPreview({ items, scanned }) {
    const matched = `${items.length >= MOST_PREVIEWED ? "At least " : ""}${number(items.length)}`;
    fill(
      this.#preview,
      h(
        "p",
        scanned
          ? [h("b", matched), ` of the last ${counted(scanned, "document")} would have matched.`]
          : "Nothing has been published lately, so there is nothing to preview.",
      ),
      h(
        "ul.divided",
        { "aria-label": "Recent matches" },
        items.slice(0, PREVIEWED).map((item) => h("li.stack.tight", heading("h3", item), reason(item))),
      ),
    );
  }

  get #empty() {
    return !this.recipe.texts.length && !this.recipe.keywords.length;
  }

  #enableSaving() {
    this.saveButton.disabled = this.#empty && !this.#examples.intake.pending && !this.#keywords.pending;
  }

  /** Applies a change, and has the server build the profile and try it. A later change cancels this. */
  async #refresh(change = {}) {
    const { recipe, session } = this;
    Object.assign(recipe, change);
    this.#building.abort();
    const { signal } = (this.#building = new AbortController());
    const empty = this.#empty;
    if (empty) this.#keywords.interests = [];
    this.#enableSaving();
    this.#examples.show();
    this.#keywords.show();
    this.#preview.classList.toggle("stale", !empty);
    if (empty) return fill(this.#preview, h("p.hint", "Recent documents that would have matched appear here."));
    try {
      await pause(DEBOUNCE_SECONDS, signal);
      await this.#examples.update();
      const { profile, interests, subject } = await recipe.build(signal);
      this.#keywords.interests = interests;
      this.#name.placeholder = subject;
      this.#keywords.show();
      const marked = { ...profile, marks: this.marks?.list ?? [] };
      this.#showPreview(await session.call("POST", "previews", { json: { profile: marked }, signal }));
    } catch (error) {
      if (!signal.aborted) fill(this.#preview, failure(error));
    }
    if (!signal.aborted) this.#preview.classList.remove("stale");
  }

  async #save() {
    const { session } = this;
    const deliver = this.#target?.value();
    await this.#keywords.settle();
    await this.#examples.intake.settle();
    await this.#sources?.settle();
    await this.#examples.update();
    const saved = await this.recipe.save({
      name: this.#name.value.trim() || null,
      since: this.#sources?.since,
      deliver,
    });
    forgetSubscriptions(session);
    if (deliver) session.drafts.set("test", testOutcome(session, saved));
    location.hash = `#/feed/${saved.id}`;
  }

  async #delete() {
    if (!confirm(`Delete “${nameOf(this.subscription)}” and its feed?`)) return;
    await this.recipe.delete();
    forgetSubscriptions(this.session);
    location.hash = "#/feed";
  }
}

export async function editorView(session, signal, id) {
  if (id) {
    const recipe = await StoredRecipe.open(session, id);
    const marks = new Marks(session, id, recipe.subscription.profile);
    const latest = () => session.call("GET", `inbox?subscription=${id}&limit=${SEARCHED_FOR_TITLES}`, { signal });
    const seen = marks.list.length ? (await latest()).items : [];
    return new Editor(session, signal, { recipe, marks, seen }).render();
  }
  return new Editor(session, signal, { recipe: NewRecipe.draft(session, "recipe") }).render();
}

export async function keptSearchView(session, signal) {
  return new Editor(session, signal, { recipe: NewRecipe.draft(session, "search") }).render();
}
