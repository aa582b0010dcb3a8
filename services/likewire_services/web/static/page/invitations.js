// Making sign-in links, and listing and taking back the space's tokens. A link is a token in an address.

import { NAME_CHARACTERS } from "../encoder/limits.js";
import { action, check, failure, field, fill, h, time, toast } from "./dom.js";
import { loopbackWarning } from "./loopback.js";

const ROLES = { subscriber: "subscribes", publisher: "publishes", operator: "operates" };

class Invitations {
  #name = h("input", { required: true, maxlength: NAME_CHARACTERS.most });
  #roles = {
    subscriber: h("input", { type: "checkbox", checked: true }),
    publisher: h("input", { type: "checkbox" }),
  };
  #result = h("div.stack.tight");
  #shownId;
  #tokens = h("ul.documents.divided", { "aria-label": "Links and tokens" });

  constructor(session, signal) {
    this.session = session;
    session.addEventListener("connection", () => session.away || this.#list(), { signal });
  }

  render() {
    this.#list();
    const invite = action("", "Make a sign-in link", () => this.#invite(), { type: "submit" });
    return h(
      "div.columns",
      h(
        "form.card.stack",
        h("h2", "Invite someone"),
        field("Their name", this.#name),
        check("They may subscribe", this.#roles.subscriber),
        check("They may publish", this.#roles.publisher),
        h("div", invite),
        this.#result,
      ),
      h("section.card.stack", h("h2", "Links and tokens"), this.#tokens),
    );
  }

  async #invite() {
    const principal = this.#name.value.trim();
    const roles = Object.keys(this.#roles).filter((role) => this.#roles[role].checked);
    try {
      if (!roles.length) throw new Error("choose what they may do: subscribe, publish or both");
      await this.#makeLink({ principal, roles, new_principal: true });
    } catch (error) {
      const again = () => this.#makeLink({ principal, roles });
      const offer = action(".quiet.wrapping", `It is the same ${principal}: make another link`, again);
      fill(this.#result, failure(error), error.code === "name_in_use" && h("div", offer));
    }
  }

  async #makeLink(json) {
    // A token whose answer was lost is listed too, so that it can be taken back.
    const { id, token } = await this.session.call("POST", "tokens", { json, once: true }).finally(() => {
      this.#list();
    });
    const link = h("input", { readonly: true, value: `${location.origin}${location.pathname}#token=${token}` });
    this.#name.value = "";
    this.#shownId = id;
    fill(
      this.#result,
      field(`Sign-in link for ${json.principal}`, link),
      h("p.hint", "It is shown this once, and works until you take it back."),
      loopbackWarning("link"),
    );
    link.select();
    toast("The link is ready to copy.", () => this.#revoke(id));
  }

  async #revoke(id) {
    await this.session.delete(`tokens/${id}`);
    if (id === this.#shownId) fill(this.#result);
    await this.#list();
  }

  async #list() {
    try {
      const { items } = await this.session.call("GET", "tokens");
      const none = h("li.hint", "No link or token has been made.");
      fill(this.#tokens, items.length ? items.toReversed().map(this.#row, this) : none);
    } catch (error) {
      fill(this.#tokens, h("li", failure(error)));
    }
  }

  #row({ id, principal, roles, created_at: made }) {
    const own = id === this.session.me.id;
    const takeBack = async () => {
      const outcome = own ? "You are signed in with it." : "Their subscriptions and documents stay.";
      if (confirm(`Take back this link of ${principal}’s? It stops working for good. ${outcome}`))
        await this.#revoke(id);
    };
    const facts = `${roles.map((role) => ROLES[role]).join(", ")} · `;
    return h(
      "li.row.unbroken",
      h("div.grow", h("p", h("bdi", principal), own && h("span.hint", " (this one)")), h("p.hint", facts, time(made))),
      action(".small.quiet", "Take back", takeBack, { "aria-label": `Take back ${principal}’s link`, "data-key": id }),
    );
  }
}

export const invitationCards = (session, signal) => new Invitations(session, signal).render();
