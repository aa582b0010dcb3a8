// A profile's interests, with a switch for each keyword, and a form to add a word or phrase.

import { tokens } from "../encoder/index.js";
import { action, counted, fill, h, keywordSwitch } from "./dom.js";

const FIRST_KEYWORDS = 14;
export const LONGEST_KEYWORD = 100;
const HINTS = {
  none: "The interests found in your examples appear here, with their keywords.",
  some: "Press a keyword to switch it off. It then has no part in your profile.",
};

export const toggled = (list, word) => (list.includes(word) ? list.filter((each) => each !== word) : [...list, word]);
const group = (title, ...content) => h("div.stack.tight", h("h3", title), h("div.chips", content));

/** What was typed, as a profile has it. Throws if it means nothing to the model. */
export async function checkedKeyword(session, recipe, typed) {
  const word = typed.trim().toLowerCase();
  const models = await session.models();
  const model = await models.ofLanguage(models.languageOf(word, recipe.chosenLanguage));
  if (!Object.keys(model.example(word).keywords).length) throw new Error(`the model has no keyword for “${word}”`);
  return word;
}

export class Keywords {
  interests = [];
  element = h("div.stack");
  #expanded = new Set();
  #input = h("input", {
    placeholder: "Such as solar power",
    "aria-label": "Word or phrase",
    maxlength: LONGEST_KEYWORD,
    required: true,
  });

  /** `change(fields)` is called with the recipe's fields that the user changes, and `typed()` on each key. */
  constructor(session, recipe, change, typed) {
    this.#input.addEventListener("input", typed);
    Object.assign(this, { session, recipe, change });
    const add = action("", "Add", () => this.#add(), { type: "submit", "aria-label": "Add word or phrase" });
    this.form = h("form.row.unbroken", this.#input, add);
  }

  get pending() {
    return this.#input.value.trim() !== "";
  }

  /** Adds what is typed and not yet added. Throws if it cannot. */
  async settle() {
    if (this.pending) await this.#add();
  }

  show() {
    const { disabled, keywords } = this.recipe;
    const own = (word) =>
      keywordSwitch(word, true, () => this.change({ keywords: toggled(keywords, word) }), `own/${word}`);
    const off = disabled.filter((word) => !this.interests.some((interest) => interest.keywords.includes(word)));
    // What was typed has a group of its own.
    const typed = new Set(keywords.flatMap(tokens));
    const found = this.interests
      .map((interest) => ({ ...interest, keywords: interest.keywords.filter((word) => !typed.has(word)) }))
      .filter((interest) => interest.size || interest.keywords.length);
    fill(
      this.element,
      h("p.hint", this.interests.length ? HINTS.some : HINTS.none),
      found.map((interest, place) => this.#interest(interest, place)),
      keywords.length > 0 && group("Added by you", keywords.map(own)),
      off.length > 0 && group("Switched off", this.#switches(off)),
    );
  }

  #switches(words) {
    const { disabled } = this.recipe;
    return words.map((word) =>
      keywordSwitch(word, !disabled.includes(word), () => this.change({ disabled: toggled(disabled, word) })),
    );
  }

  #interest({ name, size, keywords }, place) {
    const all = this.#expanded.has(place);
    const onclick = () => {
      if (!this.#expanded.delete(place)) this.#expanded.add(place);
      this.show();
    };
    const more = h(
      "button.small.quiet",
      { type: "button", "data-key": `more/${place}`, onclick },
      all ? "Fewer" : "More",
    );
    return group(
      [h("bdi", name), size > 0 && h("span.hint", ` · ${counted(size, "example")}`)],
      this.#switches(all ? keywords : keywords.slice(0, FIRST_KEYWORDS)),
      keywords.length > FIRST_KEYWORDS && more,
    );
  }

  async #add() {
    const word = await checkedKeyword(this.session, this.recipe, this.#input.value);
    const { keywords, disabled } = this.recipe;
    this.#input.value = "";
    this.change({ keywords: [...new Set([...keywords, word])], disabled: disabled.filter((each) => each !== word) });
  }
}
