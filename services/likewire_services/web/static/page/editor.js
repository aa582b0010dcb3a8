// Making or changing a subscription: examples, keywords, marks, and strictness with a preview.

import { NAME_CHARACTERS, SENT_EXAMPLES } from "../encoder/limits.js";
import { action, check, counted, failure, field, fill, h, number, restored, sentence, toast } from "./dom.js";
import { intake } from "./intake.js";
import { Keywords } from "./keywords.js";
import { Marks, marksCard } from "./marks.js";
import { heading, reason } from "./notification.js";
import { NewRecipe, StoredRecipe } from "./recipes.js";
import { Feed } from "./stream.js";
import { forgetSubscriptions, nameOf } from "./subscriptions.js";
import { pause } from "./waiting.js";

const DEBOUNCE_SECONDS = 0.15;
const PREVIEWED = 5;
const MOST_PREVIEWED = 50; // by the server
const STRICTNESS = {
  many: "More notifications, and more of them wrong.",
  balanced: "Most of what is alike, with few false alerts.",
  strict: "Only the closest. Some good ones are missed.",
};

const step = (title, ...content) => h("section.card.stack", h("h2", title), content);

class Editor {
  #documents = h("ul.documents.divided", { "aria-label": "Examples" });
  #keywords;
  #intake;
  #preview = h("div.stack", { "aria-live": "polite" });
  #name = h("input", { maxlength: NAME_CHARACTERS.most });
  #building = new AbortController();

  constructor(session, signal, { recipe, marks, seen }) {
    const { subscription } = recipe;
    Object.assign(this, { session, signal, subscription, recipe, marks, seen });
    const changed = (change) => this.#refresh(change);
    const typed = () => this.#enableSaving();
    const take = (found, model) => this.#add(found, model);
    this.#keywords = new Keywords(session, recipe, changed, typed);
    this.#intake = intake(session, signal, { take, changed, typed, command: "subscribe" });
    this.#name.value = subscription?.name ?? "";
    session.addEventListener("model", () => this.#refresh(), { signal });
    marks?.addEventListener("change", () => this.#refresh());
    signal.addEventListener("abort", () => this.#building.abort());
  }

  render() {
    const { recipe, subscription, marks, seen } = this;
    this.saveButton = action(".primary", subscription ? "Save" : "Subscribe", () => this.#save(), { type: "submit" });
    this.backfill = h("input", { type: "checkbox", checked: true });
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
            this.#intake.element,
            this.#documents,
          ),
          marks !== undefined && marksCard(marks, seen),
        ),
        h(
          "div.stack",
          step("2. Check the keywords", this.#keywords.element),
          step("3. Choose how strict", this.#strictness(), this.#preview),
        ),
      ),
      h(
        "form.card.saving",
        field("Name", this.#name),
        !subscription && check("Include what is already published", this.backfill),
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

  #add({ title, text }, model) {
    const { texts } = this.recipe;
    if (texts.some((entry) => entry.text === text)) return;
    if (texts.length >= SENT_EXAMPLES.most) {
      throw Object.assign(new Error(`this page takes no more than ${SENT_EXAMPLES.most} examples, so this and what follows are left out`), {
        code: "needs_command",
      });
    }
    const example = model.example(text);
    if (!Object.keys(example.keywords).length) {
      throw new Error(`the model knows none of its words (its language is “${model.language}”)`);
    }
    texts.push({ title, text, example, model: model.id });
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
        checked: value === this.recipe.strictness,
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

  #showDocuments() {
    const row = (list) => (entry, place) => {
      const words = Object.keys(entry.example.keywords);
      const onclick = () => {
        this.#refresh({ [list]: this.recipe[list].filter((each) => each !== entry) });
        toast("Removed.", () => {
          this.#refresh({ [list]: restored(this.recipe[list], entry, place) });
        });
      };
      return h(
        "li.row.unbroken",
        h(
          "details.grow",
          h(
            "summary",
            list === "unlike" && h("b", "Not: "),
            h("bdi", entry.title),
            " ",
            h("span.hint", `· ${counted(words.length, "keyword")}`),
          ),
          h("p.hint", words.join(", ")),
        ),
        h(
          "button.small.quiet",
          { type: "button", "aria-label": `Remove ${entry.title}`, "data-key": `${list}/${place}`, onclick },
          "Remove",
        ),
      );
    };
    fill(this.#documents, this.recipe.texts.map(row("texts")), this.recipe.unlike.map(row("unlike")));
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
    this.saveButton.disabled = this.#empty && !this.#intake.pending && !this.#keywords.pending;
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
    this.#showDocuments();
    this.#keywords.show();
    this.#preview.classList.toggle("stale", !empty);
    if (empty) return fill(this.#preview, h("p.hint", "Recent documents that would have matched appear here."));
    try {
      await pause(DEBOUNCE_SECONDS, signal);
      await this.#followModel();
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

  /** An example means something to any model, but one made from its text by the active model means more. */
  async #followModel() {
    const model = await this.session.model();
    // Only a trained model takes these, and the profile may have been made under one.
    if (!model.trained) Object.assign(this.recipe, { levels: null, extend: null });
    const outdated = this.recipe.texts.filter((entry) => entry.text && entry.model !== model.id);
    for (const entry of outdated) Object.assign(entry, { example: model.example(entry.text), model: model.id });
    if (outdated.length) this.#showDocuments();
  }

  async #save() {
    await this.#keywords.settle();
    await this.#intake.settle();
    await this.#followModel();
    const id = await this.recipe.save(this.#name.value.trim() || null, this.backfill.checked ? "earliest" : "now");
    forgetSubscriptions(this.session);
    if (!this.subscription) this.session.drafts.delete("recipe");
    location.hash = `#/feed/${id}`;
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
    const feed = new Feed(session, id);
    const [recipe] = await Promise.all([StoredRecipe.open(session, id), feed.restore()]);
    const marks = new Marks(session, id, recipe.subscription.profile);
    return new Editor(session, signal, { recipe, marks, seen: feed.entries }).render();
  }
  if (!session.drafts.has("recipe")) session.drafts.set("recipe", new NewRecipe(session));
  return new Editor(session, signal, { recipe: session.drafts.get("recipe") }).render();
}
