// The form for where and when a subscription's alerts are sent.

import { counted, field, fill, h } from "./dom.js";
import { SERVICES, targetName } from "./services.js";

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const USUAL_TIME = "08:00";

const select = (options) =>
  h(
    "select",
    Object.entries(options).map(([value, label]) => h("option", { value }, label)),
  );

function inputOf({ label, initial, options, lines, optional, ...attributes }) {
  if (options) return select(options);
  // A password manager would fill in the token of this page.
  const autocomplete = attributes.type === "password" ? "new-password" : "off";
  const common = { autocomplete, autocapitalize: "none", spellcheck: "false", required: !optional, ...attributes };
  return lines ? h("textarea", { rows: lines, ...common }) : h("input", { value: initial?.(), ...common });
}

export class TargetForm {
  #current;
  #service;
  #fields = h("div.stack");
  #inputs = {};
  #when;
  #time = h("input", { type: "time", required: true });
  #timeLabel = h("span");
  #timeField = h("div.grow", field(this.#timeLabel, this.#time));
  #schedule;

  /** `current` is the target that the subscription has, if any. */
  constructor(current) {
    const services = Object.entries(SERVICES).map(([name, { label }]) => [name, label]);
    const seconds = current?.digest_seconds;
    this.#current = current;
    this.#service = select({
      "": current ? `As now: ${targetName(current)}` : "This page only",
      ...Object.fromEntries(services),
    });
    this.#when = select({
      ...(seconds && { gathered: `Gathered for ${counted(seconds, "second")}` }),
      "at-once": "As they come",
      daily: "Once a day, best first",
    });
    if (current?.digest_time) this.#when.value = "daily";
    this.#time.value = current?.digest_time ?? USUAL_TIME;
    this.#schedule = h("div.row.schedule", h("div.grow", field("When", this.#when)), this.#timeField);
    this.element = h("form.stack", field("Send alerts to", this.#service), this.#fields, this.#schedule);
    this.element.addEventListener("submit", (event) => event.preventDefault());
    this.#service.addEventListener("change", () => this.#showFields());
    this.#when.addEventListener("change", () => this.#showTime());
    this.#time.addEventListener("input", () => this.#showTime());
    this.#showFields();
    this.#showTime();
  }

  /** Whether a target is being entered, and not just the time of the one that there is. */
  get isNew() {
    return this.#service.value !== "";
  }

  /** The `deliver` of a request, or undefined for none. Throws if the form is not filled in. */
  value() {
    if (!this.isNew && !this.#current) return undefined;
    if (!this.element.reportValidity()) throw new Error("say where the alerts are to go, and then press again");
    const typed = ([name, input]) => [name, input.type === "password" ? input.value : input.value.trim()];
    const values = Object.fromEntries(Object.entries(this.#inputs).map(typed));
    const target = this.isNew ? SERVICES[this.#service.value].target(values) : { to: this.#current.to };
    if (this.#when.value === "daily") return { ...target, digest_time: this.#time.value, zone: this.#zone };
    return this.#when.value === "gathered" ? target : { ...target, digest_seconds: null, digest_time: null };
  }

  /** A time that is left as it was keeps its zone. */
  get #zone() {
    return this.#time.value === this.#current?.digest_time ? this.#current.zone : ZONE;
  }

  #showFields() {
    const { hint, fields = {} } = SERVICES[this.#service.value] ?? {};
    this.#inputs = Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, inputOf(each)]));
    const labelled = Object.entries(fields).map(([name, { label }]) => field(label, this.#inputs[name]));
    fill(this.#fields, hint && h("p.hint", hint), labelled);
    this.#schedule.hidden = !this.isNew && !this.#current;
  }

  #showTime() {
    this.#timeField.hidden = this.#when.value !== "daily";
    this.#time.disabled = this.#timeField.hidden;
    this.#timeLabel.textContent = `Time in ${this.#zone}`;
  }
}
