// The operator's view: traffic, the services' lag, the topics with their keyword lists, and sign-in links.

import { counted, failure, fill, h, number, table } from "./dom.js";
import { failureNotices } from "./failures.js";
import { invitationCards } from "./invitations.js";
import { topicCards } from "./topics.js";
import { every } from "./waiting.js";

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

function statusCards({ ready, services, traffic }, away) {
  const state = ready ? "Ready" : "Not ready";
  const figure = (name, value) => h("div.card", h("dt.hint", name), h("dd", value));
  const lags = services.map(({ lag }) => lag).filter((lag) => lag !== null);
  const row = ({ name, replicas, ready: up, lag }) => [
    name,
    h(`span.state${!away && up && up === replicas ? ".good" : ""}`, `${up} of ${replicas}`),
    lag === null ? "–" : number(lag),
  ];
  return [
    h(
      "dl.figures",
      figure("Server", away ? "No answer" : state),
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

export async function operateView(session, signal) {
  const fault = h("div.stack");
  const status = h("div.stack");
  let latest;
  let error;
  const show = () => {
    const stale = session.away || error !== undefined;
    fill(fault, error && !session.away && failure(error));
    fill(status, latest && statusCards(latest, stale));
    status.classList.toggle("stale", stale);
  };
  session.addEventListener("connection", show, { signal });
  every(STATUS_SECONDS, signal, async () => {
    try {
      latest = await session.call("GET", "status", { signal, once: true });
      error = undefined;
    } catch (caught) {
      error = caught;
    }
    show();
  });
  return h(
    "div.stack",
    h("h1", `The space “${session.me.space}”`),
    fault,
    failureNotices(session, signal, { ofSpace: true }),
    status,
    topicCards(session, signal),
    invitationCards(session, signal),
  );
}
