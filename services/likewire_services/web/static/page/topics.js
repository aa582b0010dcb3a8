// The space's topics with their shares and keywords: the stream's, or a trained model's own with their health.

import { chips, counted, failure, fill, h, table, topicName } from "./dom.js";
import { every } from "./session.js";

const REFRESH_SECONDS = 60;
const KEYWORDS_AT_ONCE = 60;
const HEALTH = {
  healthy: "The model fits what is published.",
  drifting: "What is published has drifted from the model. Consider retraining.",
  too_few_codes: "Too few documents have been published to judge drift.",
};

const percent = (share) => `${(100 * share).toFixed(1)}%`;

// Each of these two gives {version, summary, topics}. A topic is {name, share, keywords(), note?, rising?}.

async function streamTopics(session, signal) {
  const stream = await session.call("GET", "streams/current", { signal, headers: { Accept: "application/json" } });
  const found = stream.topics.some(({ keywords }) => keywords.length);
  const summary = found
    ? `The server found these topics in ${counted(stream.codes, "recent code")}, and renews them as more come.`
    : "The server finds topics in the codes that are published. There are too few so far.";
  const topic = ({ name, share, keywords }) => ({ name, share, keywords: () => keywords });
  return { version: stream.id, summary: h("p.hint", summary), topics: found ? stream.topics.map(topic) : [] };
}

async function trainedTopics(session, signal, model) {
  const report = await session.call("GET", "topics/health", { signal }).catch((error) => error);
  const health = new Map(report.topics?.map((each) => [each.topic, each]));
  const topic = (label) => {
    const { share = 0, volume = "steady", advice, merge_with: partner, rising } = health.get(label) ?? {};
    const notes = [volume !== "steady" && volume, advice && (partner ? `${advice} with ${topicName(partner)}` : advice)];
    const note = notes.filter(Boolean).join(", ");
    return { name: topicName(label), share, note, rising, keywords: () => model.keywords(label) };
  };
  const summary =
    report instanceof Error
      ? failure(report)
      : h(
          report.status === "drifting" ? "p.notice" : "p.hint",
          HEALTH[report.status],
          report.codes > 0 && ` Shares are of the last ${counted(report.codes, "document")}.`,
          report.rising.length > 0 && ` Rising: ${report.rising.join(", ")}.`,
        );
  return { version: model.id, summary, topics: model.topics.map(topic) };
}

export function topicCards(session, signal) {
  const summary = h("div.stack.tight");
  const filter = h("input", {
    type: "search",
    placeholder: "Find a topic",
    "aria-label": "Find a topic",
    oninput: showTopics,
  });
  const list = h("div.documents");
  const keywords = h("div.stack");
  let topics = [];
  let version;
  let chosen;

  function showTopics() {
    const noted = topics.some(({ note }) => note !== undefined);
    const row = (topic) => {
      const onclick = () => {
        chosen = topic;
        showTopics();
        showKeywords();
        keywords.scrollIntoView({ block: "nearest" });
      };
      const attributes = { type: "button", "aria-pressed": topic === chosen, "data-key": topic.name, onclick };
      const cells = [h("button.topic", attributes, topic.name), percent(topic.share)];
      if (noted) cells.push(topic.note);
      return cells;
    };
    const found = topics.filter(({ name }) => name.toLowerCase().includes(filter.value.trim().toLowerCase()));
    filter.hidden = !topics.length;
    const header = noted ? ["Topic", "Share", "Note"] : ["Topic", "Share"];
    fill(list, topics.length > 0 && table(header, found.map(row)));
  }

  function showKeywords(count = KEYWORDS_AT_ONCE) {
    if (!chosen) return fill(keywords, h("p.hint", "A topic’s keywords appear here."));
    const words = chosen.keywords();
    return fill(
      keywords,
      h(
        "p.hint",
        h("b", chosen.name),
        words.length ? ` has ${counted(words.length, "keyword")}. Those most its own come first.` : " has no keywords.",
      ),
      chosen.rising?.length > 0 && h("p", `Rising lately: ${chosen.rising.join(", ")}`),
      h(
        "div.chips",
        chips(words.slice(0, count)),
        words.length > count &&
          h(
            "button.small.quiet",
            { type: "button", "data-key": "more", onclick: () => showKeywords(count * 4) },
            "More",
          ),
      ),
    );
  }

  async function refresh() {
    try {
      const model = await session.model();
      const found = await (model.trained ? trainedTopics(session, signal, model) : streamTopics(session, signal));
      topics = found.topics.toSorted((a, b) => b.share - a.share);
      chosen = topics.find(({ name }) => name === chosen?.name) ?? topics[0];
      fill(
        summary,
        h(
          "p.hint",
          "Model ",
          h("code", model.id.slice(0, 12)),
          `: ${model.method}, ${model.language}, `,
          model.trained && `${counted(model.topics.length, "topic")}, `,
          `${model.budget} bytes a code.`,
        ),
        found.summary,
      );
      showTopics();
      if (version !== found.version) showKeywords();
      version = found.version;
    } catch (error) {
      fill(summary, failure(error));
    }
  }

  session.addEventListener("model", refresh, { signal });
  every(REFRESH_SECONDS, signal, refresh);
  return h(
    "div.columns.level",
    h("section.card.stack", h("h2", "Topics"), summary, filter, list),
    h("section.card.stack", h("h2", "Keyword list"), keywords),
  );
}
