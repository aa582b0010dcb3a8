// The form for signing in with a token.

import { action, check, failure, field, fill, h } from "./dom.js";

/** `signIn(token, lasting)` may throw. `error` is why the form is shown. */
export function welcome(signIn, error) {
  const token = h("input", { type: "password", required: true, autocomplete: "current-password", spellcheck: "false" });
  const lasting = h("input", { type: "checkbox" });
  const fault = h("div.stack", error && failure(error));
  const submit = () => signIn(token.value.trim(), lasting.checked).catch((refusal) => fill(fault, failure(refusal)));
  return h(
    "div.stack.welcome",
    h("h1", "Hear when a document like yours appears"),
    h(
      "p",
      "Show likewire a few examples, or name a subject, and it tells you when someone publishes on it. " +
        "Documents are read in this browser, and their text stays here.",
    ),
    h(
      "form.card.stack",
      field("Token", token),
      check("Stay signed in on this device", lasting),
      fault,
      action(".primary", "Sign in", submit, { type: "submit" }),
    ),
    h(
      "p.hint",
      "Ask the server’s operator for a token. If that is you, ",
      h("code", "likewire serve"),
      " keeps yours in ",
      h("code", "operator-token"),
      ", in the folder that it names as it starts.",
    ),
  );
}
