// The active model's topics, their health, and their keyword lists.

import { chips, counted, failure, fill, h, table, topicName } from "./dom.js";
import { every } from "./session.js";

const HEALTH_SECONDS = 60;
const KEYWORDS_AT_ONCE = 60;
const HEALTH = {
  healthy: "The model fits what is published.",
  drifting: "What is published has drifted from the model. Consider retraining.",
  too_few_codes: "Too few documents have been published to judge drift.",
};

const percent = (share) => `${(100 * share).toFixed(1)}%`;

export function topicCards(session, signal) {
  const summary = h("div.stack.tight");
  const filter = h("input", {
    type: "search",
    placeholder: "Find a topic",
    "aria-label": "Find a topic",
    oninput: showTopics,
  });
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
      const note = [
        volume !== "steady" && volume,
        advice && (partner ? `${advice} with ${topicName(partner)}` : advice),
      ];
      return [
        h(
          "button.topic",
          { type: "button", "aria-pressed": topic === chosen, "data-key": topic, onclick },
          topicName(topic),
        ),
        percent(share),
        note.filter(Boolean).join(", "),
      ];
    };
    const found = ranked().filter((topic) =>
      topicName(topic).toLowerCase().includes(filter.value.trim().toLowerCase()),
    );
    fill(topics, table(["Topic", "Share", "Note"], found.map(row)));
  }

  function showKeywords(count = KEYWORDS_AT_ONCE) {
    const words = model.keywords(chosen);
    const rising = health.get(chosen)?.rising ?? [];
    fill(
      keywords,
      h(
        "p.hint",
        h("b", topicName(chosen)),
        ` has ${counted(words.length, "keyword")}. Those most its own come first.`,
      ),
      rising.length > 0 && h("p", `Rising lately: ${rising.join(", ")}`),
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
      const [active, report] = await Promise.all([
        session.model(),
        session.call("GET", "topics/health", { signal }).catch((error) => error),
      ]);
      const changed = model?.id !== active.id;
      model = active;
      health = new Map(report.topics?.map((each) => [each.topic, each]));
      if (!model.topics.includes(chosen)) [chosen] = ranked();
      fill(
        summary,
        h(
          "p.hint",
          "Model ",
          h("code", model.id.slice(0, 12)),
          `: ${model.method}, ${model.language}, `,
          `${counted(model.topics.length, "topic")}, ${model.budget} bytes a code.`,
        ),
        report instanceof Error
          ? failure(report)
          : h(
              report.status === "drifting" ? "p.notice" : "p.hint",
              HEALTH[report.status],
              report.codes > 0 && ` Shares are of the last ${counted(report.codes, "document")}.`,
              report.rising.length > 0 && ` Rising: ${report.rising.join(", ")}.`,
            ),
      );
      showTopics();
      if (changed) showKeywords();
    } catch (error) {
      fill(summary, failure(error));
    }
  }

  session.addEventListener("model", refresh, { signal });
  every(HEALTH_SECONDS, signal, refresh);
  return h(
    "div.columns.level",
    h("section.card.stack", h("h2", "Topics"), summary, filter, topics),
    h("section.card.stack", h("h2", "Keyword list"), keywords),
  );
}
