// The words that a document must disclose, and those that it must not.

import { field, h } from "./dom.js";

const LABELS = { require: "Must have all of these words", forbid: "Must have none of these words" };

const entriesOf = (typed) => [
  ...new Set(
    typed
      .split(/[,،、，]/)
      .map((entry) => entry.trim())
      .filter(Boolean),
  ),
];

/** `change(fields)` is called with the recipe's fields that the user changes. */
export function rulesForm(recipe, change) {
  const rule = ([name, label]) => {
    const oninput = (event) => change({ [name]: entriesOf(event.target.value) });
    const attributes = { value: recipe[name].join(", "), placeholder: "Separate them by commas", oninput };
    return field(label, h("input", { ...attributes, autocapitalize: "none" }));
  };
  return h(
    "details.more",
    { open: recipe.require.length + recipe.forbid.length > 0 },
    h("summary", "Require or forbid words"),
    h(
      "div.stack",
      Object.entries(LABELS).map(rule),
      h(
        "p.hint",
        "Only a document’s title and about a dozen of its keywords can be seen. " +
          "One that merely mentions a word is taken not to have it.",
      ),
    ),
  );
}
