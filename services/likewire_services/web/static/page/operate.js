// The operator's view: traffic, the services' lag, the topics with their keyword lists, and sign-in links.

import { NAME_CHARACTERS } from "../encoder/limits.js";
import { action, check, chips, counted, failure, field, fill, h, number, toast, topicName } from "./dom.js";
import { pause } from "./session.js";

const STATUS_SECONDS = 5;
const HEALTH_SECONDS = 60;
const KEYWORDS_AT_ONCE = 60;
const HEALTH = {
  healthy: "The model fits what is published.",
  drifting: "What is published has drifted from the model. Consider retraining.",
  too_few_codes: "Too few documents have been published to judge drift.",
};

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const table = (header, rows) =>
  h("table", h("thead", h("tr", header.map((name) => h("th", { scope: "col" }, name)))), h("tbody", rows.map((row) => h("tr", row.map((cell) => h("td", cell))))));

async function every(seconds, signal, work) {
  do {
    await work();
    do await pause(seconds, signal);
    while (document.hidden && !signal.aborted);
  } while (!signal.aborted);
}

function chart(minutes) {
  const peak = Math.max(...minutes);
  const bar = (count, place) => {
    const element = h("div", { title: `${counted(count, "document")}, ${counted(minutes.length - 1 - place, "minute")} ago` });
    element.style.height = count ? `max(2px, ${(100 * count) / peak}%)` : "0";
    return element;
  };
  return [
    h("p.hint", peak ? `Documents a minute. The tallest bar is ${number(peak)}.` : "Nothing was published in the last hour."),
    h("div.bars", { role: "img", "aria-label": `Documents a minute over the last hour, at most ${number(peak)}` }, minutes.map(bar)),
    h("p.row.axis.hint", h("span", "An hour ago"), h("span", "Now")),
  ];
}

function statusCards({ ready, services, traffic }) {
  const figure = (name, value) => h("div.card", h("dt.hint", name), h("dd", value));
  const lags = services.map(({ lag }) => lag).filter((lag) => lag !== null);
  const row = ({ name, replicas, ready: up, lag }) => [name, h(`span.state${up && up === replicas ? ".good" : ""}`, `${up} of ${replicas}`), lag === null ? "–" : number(lag)];
  return [
    h("dl.figures",
      figure("Server", ready ? "Ready" : "Not ready"),
      figure("Documents, last hour", traffic ? number(sum(traffic.documents)) : "–"),
      figure("Code bytes, last hour", traffic ? number(sum(traffic.code_bytes)) : "–"),
      figure("Greatest lag, records", lags.length ? number(Math.max(...lags)) : "–"),
    ),
    h("div.columns",
      h("section.card.stack.tight", h("h2", "Traffic"), traffic ? chart(traffic.documents) : h("p.hint", "The archive is not answering.")),
      h("section.card.stack.tight", h("h2", "Services"), table(["Service", "Replicas ready", "Lag"], services.map(row))),
    ),
  ];
}

function topicCards(session, signal) {
  const summary = h("div.stack.tight");
  const filter = h("input", { type: "search", placeholder: "Find a topic", "aria-label": "Find a topic", oninput: showTopics });
  const topics = h("div.documents");
  const keywords = h("div.stack");
  let model, chosen;
  let health = new Map();

  function ranked() {
    return model.topics.toSorted((a, b) => (health.get(b)?.share ?? 0) - (health.get(a)?.share ?? 0));
  }

  function showTopics() {
    if (!model) return;
    const row = (topic) => {
      const { share = 0, volume = "steady", advice, merge_with: partner } = health.get(topic) ?? {};
      const onclick = () => {
        chosen = topic;
        showTopics();
        showKeywords();
        keywords.scrollIntoView({ block: "nearest" });
      };
      const note = [volume !== "steady" && volume, advice && (partner ? `${advice} with ${topicName(partner)}` : advice)];
      return [h("button.topic", { type: "button", "aria-pressed": topic === chosen, "data-key": topic, onclick }, topicName(topic)), percent(share), note.filter(Boolean).join(", ")];
    };
    const found = ranked().filter((topic) => topicName(topic).toLowerCase().includes(filter.value.trim().toLowerCase()));
    fill(topics, table(["Topic", "Share", "Note"], found.map(row)));
  }

  function showKeywords(count = KEYWORDS_AT_ONCE) {
    const words = model.keywords(chosen);
    const rising = health.get(chosen)?.rising ?? [];
    fill(keywords,
      h("p.hint", h("b", topicName(chosen)), ` has ${counted(words.length, "keyword")}. Those most its own come first.`),
      rising.length > 0 && h("p", `Rising lately: ${rising.join(", ")}`),
      h("div.chips", chips(words.slice(0, count)), words.length > count && h("button.small.quiet", { type: "button", "data-key": "more", onclick: () => showKeywords(count * 4) }, "More")),
    );
  }

  async function refresh() {
    try {
      const [active, report] = await Promise.all([session.model(), session.call("GET", "topics/health", { signal }).catch((error) => error)]);
      const changed = model?.id !== active.id;
      model = active;
      health = new Map(report.topics?.map((each) => [each.topic, each]));
      if (!model.topics.includes(chosen)) [chosen] = ranked();
      fill(summary,
        h("p.hint", "Model ", h("code", model.id.slice(0, 12)), `: ${model.method}, ${model.language}, ${counted(model.topics.length, "topic")}, codes of up to ${model.budget} bytes.`),
        report instanceof Error ? failure(report) : h(report.status === "drifting" ? "p.notice" : "p.hint", HEALTH[report.status], report.rising.length > 0 && ` Rising: ${report.rising.join(", ")}.`),
      );
      showTopics();
      if (changed) showKeywords();
    } catch (error) {
      fill(summary, failure(error));
    }
  }

  session.addEventListener("model", refresh, { signal });
  every(HEALTH_SECONDS, signal, refresh);
  return h("div.columns", h("section.card.stack", h("h2", "Topics"), summary, filter, topics), h("section.card.stack", h("h2", "Keyword list"), keywords));
}

function invitation(session) {
  const name = h("input", { required: true, maxlength: NAME_CHARACTERS.most });
  const publisher = h("input", { type: "checkbox" });
  const result = h("div.stack.tight");
  const invite = async () => {
    const json = { principal: name.value.trim(), roles: publisher.checked ? ["subscriber", "publisher"] : ["subscriber"] };
    const { id, token } = await session.call("POST", "tokens", { json, once: true });
    const link = h("input", { readonly: true, value: `${location.origin}${location.pathname}#token=${token}` });
    fill(result, field(`Sign-in link for ${json.principal}`, link), h("p.hint", "It is shown this once, and works until ", h("code", `likewire token revoke ${id}`), "."));
    link.select();
    toast("The link is ready to copy.");
  };
  return h("div.columns",
    h("form.card.stack", h("h2", "Invite someone"), field("Their name", name), check("They may publish too", publisher), h("div", action("", "Make a sign-in link", invite, { type: "submit" })), result),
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
  return h("div.stack", h("h1", `The space “${session.me.space}”`), fault, status, topicCards(session, signal), invitation(session));
}
