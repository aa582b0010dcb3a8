// Naming languages, and the controls that only a space of several has.

import { check, counted, field, fill, h } from "./dom.js";
import { toggled } from "./keywords.js";

const NAMES = new Intl.DisplayNames("en", { type: "language" });

export function languageName(tag) {
  try {
    return NAMES.of(tag);
  } catch {
    return tag; // whoever trains a model may write anything
  }
}

export const setAsideNote = (count) =>
  `Set aside ${counted(count, "document")} for being in a language that this space lacks. Its operator can add one.`;

/** An element that has `content(languages)` while the space has several. */
function withSeveral(session, signal, content) {
  const element = h("div.stack.tight");
  const show = async () => {
    const models = await session.models().catch(() => null); // a failure shows when a model is needed
    fill(element, models?.several && content(models.languages));
  };
  session.addEventListener("model", show, { signal });
  show();
  return element;
}

/** Lets the user overrule the detector, by setting the draft's `chosenLanguage`. */
export function languageChoice(session, signal, draft, changed) {
  const onchange = (event) => {
    draft.chosenLanguage = event.target.value;
    changed();
  };
  const option = (value) => h("option", { value, selected: value === draft.chosenLanguage }, languageName(value));
  return withSeveral(session, signal, (languages) =>
    field(
      "Written in",
      h("select", { onchange }, h("option", { value: "" }, "Detect the language"), languages.map(option)),
    ),
  );
}

/** The languages that a reader wants. With all ticked the list is empty, so it takes in those that are added later. */
export function wantedLanguages(session, signal, recipe, change) {
  return withSeveral(session, signal, (languages) => {
    const offered = [...new Set([...languages, ...recipe.languages])];
    const wanted = () => (recipe.languages.length ? recipe.languages : offered);
    const box = (language) => {
      const onclick = (event) => {
        const chosen = toggled(wanted(), language);
        if (chosen.length) change({ languages: chosen.length === offered.length ? [] : chosen });
        else event.preventDefault();
      };
      return check(
        languageName(language),
        h("input", { type: "checkbox", checked: wanted().includes(language), onclick }),
      );
    };
    return [h("h3", "Alerts in"), h("div.row.choices", { role: "group", "aria-label": "Alerts in" }, offered.map(box))];
  });
}
