// A recipe's examples: taking them in, listing them, and keeping their keywords up to date.

import { SENT_EXAMPLES } from "../encoder/limits.js";
import { phrasesOf, withoutTemplate } from "../files/template.js";
import { counted, fill, h, restored, toast } from "./dom.js";
import { intake } from "./intake.js";
import { languageName } from "./languages.js";

export class Examples {
  #list = h("ul.documents.divided", { "aria-label": "Examples" });

  /** `change(fields)` is called with the recipe's fields that the user changes. The other options are the intake's. */
  constructor(session, signal, recipe, { change, ...options }) {
    Object.assign(this, { session, recipe, change });
    const take = (found, model) => this.#add(found, model);
    this.intake = intake(session, signal, recipe, { take, changed: () => change({}), ...options });
    this.element = h("div.stack", this.intake.element, this.#list);
  }

  show() {
    const rows = (list) => this.recipe[list].map((entry, place) => this.#row(list, entry, place));
    fill(this.#list, rows("texts"), rows("unlike"));
  }

  /** An example is made anew when its language's model changes, or what it shares with the others. */
  async update() {
    const { session, recipe } = this;
    const models = await session.models();
    // Only a trained model takes these, and the profile may have been made under one.
    if (!(await session.model()).trained) Object.assign(recipe, { levels: null, extend: null });
    const entries = recipe.texts.filter(({ text }) => text);
    const own = withoutTemplate(entries.map((entry) => (entry.phrases ??= phrasesOf(entry.text))));
    const languages = entries.map(({ text }) => models.languageOf(text, recipe.chosenLanguage));
    const used = await Promise.all(languages.map((language) => models.ofLanguage(language)));
    const outdated = (entry, place) => entry.own !== own[place] || entry.model !== used[place].id;
    const changed = entries.some(outdated);
    for (const [place, entry] of entries.entries()) {
      const model = used[place];
      if (outdated(entry, place))
        Object.assign(entry, { own: own[place], example: model.example(own[place]), model: model.id });
      entry.language = languages[place] ?? undefined;
    }
    // The server goes by the examples' languages. With none, it is told that of the words.
    const known = recipe.subscription?.profile.language ?? recipe.chosenLanguage;
    const ofWords = recipe.texts.length ? null : models.languageOf(recipe.keywords.join(" "), known);
    recipe.language = ofWords ?? undefined;
    if (changed || models.several) this.show();
  }

  #add({ title, text }, model) {
    const { texts } = this.recipe;
    if (texts.some((entry) => entry.text === text)) return;
    if (texts.length >= SENT_EXAMPLES.most) {
      const message = `this page takes no more than ${SENT_EXAMPLES.most} examples, so this and what follows are left out`;
      throw Object.assign(new Error(message), { code: "needs_command" });
    }
    const example = model.example(text);
    if (!Object.keys(example.keywords).length) {
      throw new Error(`the model knows none of its words (its language is “${model.language}”)`);
    }
    texts.push({ title, text, own: text, example, model: model.id });
  }

  #row(list, entry, place) {
    const words = Object.keys(entry.example.keywords);
    const onclick = () => {
      this.change({ [list]: this.recipe[list].filter((each) => each !== entry) });
      toast("Removed.", () => {
        this.change({ [list]: restored(this.recipe[list], entry, place) });
      });
    };
    const size = words.length ? counted(words.length, "keyword") : "left out, since it has only what the others share";
    const facts = entry.language ? [languageName(entry.language), size] : [size];
    return h(
      "li.row.unbroken",
      h(
        "details.grow",
        h(
          "summary",
          list === "unlike" && h("b", "Not: "),
          h("bdi", entry.title),
          " ",
          h("span.hint", `· ${facts.join(" · ")}`),
        ),
        h("p.hint", words.join(", ")),
      ),
      h(
        "button.small.quiet",
        { type: "button", "aria-label": `Remove ${entry.title}`, "data-key": `${list}/${place}`, onclick },
        "Remove",
      ),
    );
  }
}
