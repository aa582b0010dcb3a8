// The space's topics with their shares and keywords: those that the server found, or a trained model's own with their health.

import { chips, counted, failure, fill, h, table, topicName } from "./dom.js";
import { every } from "./waiting.js";

const REFRESH_SECONDS = 60;
const KEYWORDS_AT_ONCE = 60;
const HEALTH = {
  healthy: "The model fits what is published.",
  drifting: "What is published has drifted from the model. Consider retraining.",
  too_few_codes: "Too few documents have been published to judge drift.",
};

const percent = (share) => `${(100 * share).toFixed(1)}%`;

// Each of these two gives {summary, topics}. A topic is {name, share, keywords(), note?, rising?}.

function foundTopics({ documents, items }) {
  const summary = items.length
    ? `The server found these topics in ${counted(documents, "recent document")}, and renews them as more come.`
    : "The server finds topics in what is published. There is nothing so far.";
  const topic = ({ name, share, keywords }) => ({ name, share, keywords: () => keywords });
  return { summary: h("p.hint", summary), topics: items.map(topic) };
}

async function trainedTopics(session, signal, model, { documents, items }) {
  const report = await session.call("GET", "topics/health", { signal }).catch((error) => error);
  const health = new Map(report.topics?.map((each) => [each.topic, each]));
  const topic = ({ name: label, share }) => {
    const { volume = "steady", advice, merge_with: partner, rising } = health.get(label) ?? {};
    const notes = [
      volume !== "steady" && volume,
      advice && (partner ? `${advice} with ${topicName(partner)}` : advice),
    ];
    const note = notes.filter(Boolean).join(", ");
    return { name: topicName(label), share, note, rising, keywords: () => model.keywords(label) };
  };
  const summary =
    report instanceof Error
      ? failure(report)
      : h(
          report.status === "drifting" ? "p.notice" : "p.hint",
          HEALTH[report.status],
          documents > 0 && ` Shares are of the last ${counted(documents, "document")}.`,
          report.rising.length > 0 && ` Rising: ${report.rising.join(", ")}.`,
        );
  return { summary, topics: items.map(topic) };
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
  let shownModel;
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
      const shares = await session.call("GET", "topics", { signal });
      if (shares.model !== model.id) return; // the event `model` has begun another refresh
      const found = model.trained ? await trainedTopics(session, signal, model, shares) : foundTopics(shares);
      topics = found.topics;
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
      if (!model.trained || shownModel !== model.id) showKeywords();
      shownModel = model.id;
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
