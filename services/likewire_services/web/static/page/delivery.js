// How a subscription's alerts leave the server: to a target, and as an Atom feed.

import { action, counted, failure, field, fill, h, sentence, time } from "./dom.js";
import { loopbackWarning } from "./loopback.js";
import { targetName } from "./services.js";
import { forgetSubscriptions, nameOf } from "./subscriptions.js";
import { TargetForm } from "./target.js";
import { every } from "./waiting.js";

const STATE_SECONDS = 5;
const HALTS = {
  stopped: "The receiver said that it is gone. Set the target again to go on.",
  suspended: "Its owner has no token that may subscribe.",
};

const copyable = (value) => h("input", { readonly: true, value, onfocus: (event) => event.target.select() });

/** Sends a test message, and gives an element that tells how that goes. */
export function testOutcome(session, { id, deliver }) {
  const outcome = h("div.stack", h("p.notice.calm", { role: "status" }, "Sending a test message…"));
  const sent = `A test message went to ${targetName(deliver)}.`;
  session.call("POST", `subscriptions/${id}/delivery/test`, { once: true }).then(
    () => fill(outcome, h("p.notice.calm", { role: "status" }, sent)),
    (error) => fill(outcome, failure(error)),
  );
  return h(
    "div.stack",
    outcome,
    deliver.secret && field("The webhook’s signing secret, which is shown this once", copyable(deliver.secret)),
  );
}

function progress({ state, error, failures, delivered, delivered_at: last, retry_at: retry, digest_at: digest }) {
  return [
    h(
      "p.hint",
      last ? [`${counted(delivered, "alert")} sent, the last at `, time(last), "."] : "No alert has been sent yet.",
      digest && [" The next digest is due at ", time(digest), "."],
    ),
    (failures > 0 || state in HALTS) &&
      h(
        "p.notice.bad",
        error && [`${counted(failures, "attempt")} failed: `, h("bdi", error), ". "],
        HALTS[state] ?? ["The alerts wait, and the next attempt is at ", time(retry), "."],
      ),
  ];
}

class TargetCard {
  element = h("section.card.stack");
  #progress = h("div.stack.tight");
  #outcome = h("div.stack");
  #path;

  constructor(session, signal, subscription) {
    Object.assign(this, { session, subscription });
    this.#path = `subscriptions/${subscription.id}`;
    this.#show();
    every(STATE_SECONDS, signal, () => this.#showProgress());
  }

  #show() {
    const { deliver } = this.subscription;
    const form = new TargetForm(deliver);
    const test = () => fill(this.#outcome, testOutcome(this.session, this.subscription));
    const stop = async () => {
      if (confirm("Stop sending alerts? The server forgets where they went.")) await this.#change(null);
    };
    form.element.append(
      h(
        "div.row",
        action(".primary", "Save", () => this.#save(form), { type: "submit", "data-key": "save" }),
        deliver && [action("", "Send a test", test), action(".quiet.danger", "Stop sending", stop)],
      ),
    );
    fill(
      this.element,
      h("h2", deliver ? `Alerts go to ${targetName(deliver)}` : "On a phone, by mail or in a chat"),
      deliver?.header_names && h("p.hint", `With the headers ${deliver.header_names.join(", ")}.`),
      this.#progress,
      form.element,
      this.#outcome,
    );
  }

  async #showProgress() {
    if (!this.subscription.deliver) return fill(this.#progress);
    try {
      const state = await this.session.call("GET", `${this.#path}/delivery`, { once: true });
      fill(this.#progress, this.subscription.deliver && progress(state));
    } catch (error) {
      fill(this.#progress, h("p.hint", sentence(error.message)));
    }
  }

  async #save(form) {
    try {
      const deliver = form.value();
      if (!deliver) throw new Error("choose where the alerts are to go");
      await this.#change(deliver);
      const saved = h("p.notice.calm", { role: "status" }, "Saved.");
      fill(this.#outcome, form.isNew ? testOutcome(this.session, this.subscription) : saved);
    } catch (error) {
      fill(this.#outcome, failure(error));
    }
  }

  async #change(deliver) {
    this.subscription = await this.session.call("PATCH", this.#path, { json: { deliver } });
    forgetSubscriptions(this.session);
    fill(this.#outcome);
    this.#show();
    this.#showProgress();
  }
}

function atomCard(session, { id, atom }) {
  const path = `subscriptions/${id}/atom`;
  const content = h("div.stack");
  const offer = () => fill(content, h("div", action("", "Make an Atom address", show, { "data-key": "atom" })));
  async function show() {
    const answer = await session.call("POST", path);
    // The page's own address is right behind any proxy, and under any prefix.
    const { href } = new URL(`.${answer.path}`, location.href);
    fill(
      content,
      field("Atom address", copyable(href)),
      loopbackWarning("address"),
      h("div", action(".quiet.danger", "End this address", end, { "data-key": "atom" })),
    );
  }
  async function end() {
    if (!confirm("End this address? Feed readers that have it get nothing more.")) return;
    await session.delete(path);
    offer();
  }
  if (atom) show().catch((error) => fill(content, failure(error)));
  else offer();
  return h(
    "section.card.stack",
    h("h2", "In a feed reader"),
    h("p.hint", "The address needs no token, so whoever has it can read this subscription’s alerts."),
    content,
  );
}

export async function deliveryView(session, signal, id) {
  const subscription = await session.call("GET", `subscriptions/${id}?unread=false`);
  return h(
    "div.stack",
    h(
      "div.row",
      h("h1.grow", `Delivery of “${nameOf(subscription)}”`),
      h("a.button.small", { href: `#/feed/${id}` }, "Done"),
    ),
    h("div.columns", new TargetCard(session, signal, subscription).element, atomCard(session, subscription)),
  );
}
