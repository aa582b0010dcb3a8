// The operator's view: traffic, the services' lag, the topics with their keyword lists, and sign-in links.

import { NAME_CHARACTERS } from "../encoder/limits.js";
import { action, check, counted, failure, field, fill, h, number, table, toast } from "./dom.js";
import { every } from "./session.js";
import { topicCards } from "./topics.js";

const STATUS_SECONDS = 5;

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

function chart(minutes) {
  const peak = Math.max(...minutes);
  const bar = (count, place) => {
    const element = h("div", {
      title: `${counted(count, "document")}, ${counted(minutes.length - 1 - place, "minute")} ago`,
    });
    element.style.height = count ? `max(2px, ${(100 * count) / peak}%)` : "0";
    return element;
  };
  return [
    h(
      "p.hint",
      peak ? `Documents a minute. The tallest bar is ${number(peak)}.` : "Nothing was published in the last hour.",
    ),
    h(
      "div.bars",
      { role: "img", "aria-label": `Documents a minute over the last hour, at most ${number(peak)}` },
      minutes.map(bar),
    ),
    h("p.row.axis.hint", h("span", "An hour ago"), h("span", "Now")),
  ];
}

function statusCards({ ready, services, traffic }) {
  const figure = (name, value) => h("div.card", h("dt.hint", name), h("dd", value));
  const lags = services.map(({ lag }) => lag).filter((lag) => lag !== null);
  const row = ({ name, replicas, ready: up, lag }) => [
    name,
    h(`span.state${up && up === replicas ? ".good" : ""}`, `${up} of ${replicas}`),
    lag === null ? "–" : number(lag),
  ];
  return [
    h(
      "dl.figures",
      figure("Server", ready ? "Ready" : "Not ready"),
      figure("Documents, last hour", traffic ? number(sum(traffic.documents)) : "–"),
      figure("Code bytes, last hour", traffic ? number(sum(traffic.code_bytes)) : "–"),
      figure("Greatest lag, records", lags.length ? number(Math.max(...lags)) : "–"),
    ),
    h(
      "div.columns.level",
      h(
        "section.card.stack.tight",
        h("h2", "Traffic"),
        traffic ? chart(traffic.documents) : h("p.hint", "The archive is not answering."),
      ),
      h(
        "section.card.stack.tight",
        h("h2", "Services"),
        table(["Service", "Replicas ready", "Lag"], services.map(row)),
      ),
    ),
  ];
}

function invitation(session) {
  const name = h("input", { required: true, maxlength: NAME_CHARACTERS.most });
  const publisher = h("input", { type: "checkbox" });
  const result = h("div.stack.tight");
  const makeLink = async (json) => {
    const { id, token } = await session.call("POST", "tokens", { json, once: true });
    const link = h("input", { readonly: true, value: `${location.origin}${location.pathname}#token=${token}` });
    fill(
      result,
      field(`Sign-in link for ${json.principal}`, link),
      h("p.hint", "It is shown this once, and works until ", h("code", `likewire token revoke ${id}`), "."),
    );
    link.select();
    toast("The link is ready to copy.");
  };
  const invite = async () => {
    const principal = name.value.trim();
    const roles = publisher.checked ? ["subscriber", "publisher"] : ["subscriber"];
    fill(result);
    try {
      await makeLink({ principal, roles, new_principal: true });
    } catch (error) {
      if (error.code !== "name_in_use") throw error;
      const another = action(".quiet", `It is the same ${principal}: make another link`, () =>
        makeLink({ principal, roles }),
      );
      fill(result, failure(error), h("div", another));
    }
  };
  return h(
    "div.columns",
    h(
      "form.card.stack",
      h("h2", "Invite someone"),
      field("Their name", name),
      check("They may publish too", publisher),
      h("div", action("", "Make a sign-in link", invite, { type: "submit" })),
      result,
    ),
  );
}

export async function operateView(session, signal) {
  const fault = h("div.stack");
  const status = h("div.stack");
  every(STATUS_SECONDS, signal, async () => {
    try {
      fill(status, statusCards(await session.call("GET", "status", { signal, once: true })));
      fill(fault);
    } catch (error) {
      fill(fault, failure(error));
    }
    status.classList.toggle("stale", fault.hasChildNodes());
  });
  return h(
    "div.stack",
    h("h1", `The space “${session.me.space}”`),
    fault,
    status,
    topicCards(session, signal),
    invitation(session),
  );
}
