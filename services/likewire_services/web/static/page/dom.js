// Making elements. Strings only ever become text nodes, so nothing that a publisher writes can become markup.

const TOAST_MS = 6000;
const UNDO_MS = 15_000;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const nodes = (children) =>
  children.flat(Infinity).filter((child) => child instanceof Node || typeof child === "string");

/** h("p.hint", {onclick, "aria-label": ...}, ...children). The attributes may be left out. */
export function h(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && value !== undefined) element.setAttribute(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

/** Replaces an element's children. The keyboard's focus passes to the new child with the same `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) ? document.activeElement.dataset.key : undefined;
  element.replaceChildren(...nodes(children));
  if (key === undefined) return;
  const keyed = [...element.querySelectorAll("[data-key]")];
  (keyed.find((each) => each.dataset.key === key) ?? keyed[0])?.focus({ preventScroll: true });
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const topicName = (topic) => topic.replaceAll("_", " ").replaceAll("/", " › ");
export const lastNames = (topics) => topics.map((topic) => topicName(topic.split("/").at(-1))).join(", ");

export const field = (label, input) => h("label.field", label, input);
export const check = (label, input) => h("label.check", input, label);
export const chips = (words) => words.map((word) => h("bdi.chip", word));
export const time = (iso) => h("time", { datetime: iso }, WHEN.format(new Date(iso)));
export const failure = (error) => h("p.notice.bad", { role: "alert" }, sentence(error.message));

export const table = (header, rows) =>
  h(
    "table",
    h(
      "thead",
      h(
        "tr",
        header.map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      rows.map((row) =>
        h(
          "tr",
          row.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );

/** With `undo`, it has a button that calls that. */
export function toast(text, undo) {
  const onUndo = async () => {
    await undo();
    toast("Undone.");
  };
  const message = h("p", text, undo && action(".small", "Undo", onUndo));
  fill(document.getElementById("toast"), message);
  setTimeout(() => message.remove(), undo ? UNDO_MS : TOAST_MS);
}

/** The first press may move another button under the pointer or the focus, so a double click or a held key is one. */
export function ignoreRepeatedPresses() {
  const ignore = (event) => {
    if (!event.target.closest?.("button")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => event.detail > 1 && ignore(event), { capture: true });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), { capture: true });
}

/** The list with the item put back where it was. */
export const restored = (list, item, place) => (list.includes(item) ? list : list.toSpliced(place, 0, item));

/** A button that cannot be pressed again while its action runs, and that reports the action's failure. */
export function action(kind, label, run, attributes = {}) {
  const button = h(`button${kind}`, { type: "button", ...attributes }, label);
  button.addEventListener("click", async (event) => {
    event.preventDefault();
    if (button.getAttribute("aria-busy") === "true" || (button.type === "submit" && !button.form.reportValidity()))
      return;
    button.setAttribute("aria-busy", true);
    try {
      await run();
    } catch (error) {
      if (error.name !== "AbortError") toast(sentence(error.message));
    } finally {
      button.removeAttribute("aria-busy");
    }
  });
  return button;
}

/** A switch for a keyword. */
export function keywordSwitch(word, on, toggle, key = word) {
  const title = on ? "Switch off" : "Switch on again";
  return h("button.chip", { type: "button", "aria-pressed": on, "data-key": key, title, onclick: toggle }, word);
}
