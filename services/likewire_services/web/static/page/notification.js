// The parts of a notification. Its title, url and preview are untrusted text.

import { chips, h, lastNames, time, topicName } from "./dom.js";
import { languageName } from "./languages.js";

const NAMING_KEYWORDS = 3;
const COLLECTOR = "webfeeds"; // the publisher of what web feeds bring, whose source is the feed

/** The URL if it is an absolute http or https one, else null. */
export function webUrl(text) {
  try {
    const url = new URL(text);
    return ["http:", "https:"].includes(url.protocol) ? url : null;
  } catch {
    return null;
  }
}

/** A stream's topic is named by other documents' words, so the document's own say more. */
export function titleOf({ title, topics, keywords, stream }) {
  if (title?.trim()) return title.trim();
  const subject = stream ? keywords.slice(0, NAMING_KEYWORDS).join(", ") : lastNames(topics.slice(0, 1));
  return subject ? `A document on ${subject}` : "An untitled document";
}

export function heading(tag, item) {
  const url = webUrl(item.url);
  return h(
    tag,
    { dir: "auto" },
    url ? h("a", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, titleOf(item)) : titleOf(item),
  );
}

/** Who published it and when. With no title and no link, its id is all that a reader has to ask for it by. */
export function byline(item) {
  const host = webUrl(item.url)?.host;
  const publisher = item.publisher !== COLLECTOR && item.publisher;
  const language = item.language && item.language !== "en" && languageName(item.language); // the page is in English
  const facts = [publisher, item.source, host, !item.title && !host && item.document, language].filter(Boolean);
  return h(
    "p.hint",
    facts.map((fact) => [h("bdi", fact), " · "]),
    time(item.published_at),
  );
}

export function reason({ interest, keywords, added, topics, stream }, lead = "Matches") {
  const about = topics.length > 0 && [
    stream ? " · in the topic " : " · about ",
    h("bdi", { title: topics.map(topicName).join("\n") }, lastNames(topics)),
  ];
  const own = keywords.filter((word) => !added.includes(word));
  return h(
    "div.stack.tight",
    h("p.hint", lead, " ", h("b", h("bdi", interest)), about),
    own.length + added.length > 0 &&
      h(
        "p.chips",
        h("span.unseen", "Keywords that counted: "),
        chips(own),
        added.length > 0 && [h("span.hint", "implies"), added.map((word) => h("bdi.chip.plain", word))],
      ),
  );
}
