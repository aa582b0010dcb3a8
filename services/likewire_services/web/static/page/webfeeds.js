// The web feeds that the server follows for the space.

import { action, counted, failure, fill, h, number, sentence, time, toast } from "./dom.js";
import { saveFile } from "./download.js";
import { followForm } from "./following.js";
import { every } from "./waiting.js";

const PAGE = 100;
const WAITING_SECONDS = 2;
const SETTLED_SECONDS = 30;
const STATES = { waiting: "Looking…", ok: "Working", failing: "Failing", gone: "Gone", paused: "Paused" };

export const isFailing = ({ state }) => state === "failing" || state === "gone";
export const manages = (session, feed) =>
  session.may("operator") || (session.may("publisher") && feed.principal === session.me.principal);
export const fetchWebFeeds = async (session, signal) => (await session.call("GET", "webfeeds", { signal })).items;

class WebFeedList {
  #summary = h("p.grow", { role: "status" });
  #fault = h("div.stack");
  #rows = h("ul.divided", { "aria-label": "Web feeds" });
  #more = action("", "Show more", () => this.#show(this.#shown + PAGE));
  #export = action(".small", "Export as OPML", () => this.#save());
  element = h("section.card.stack", h("div.row", this.#summary, this.#export), this.#fault, this.#rows, this.#more);
  #feeds = [];
  #shown = PAGE;
  #loading = new AbortController();
  #loadedAt = 0;

  constructor(session, signal) {
    this.session = session;
    this.#export.hidden = true;
    this.#more.hidden = true;
    every(WAITING_SECONDS, signal, async () => {
      const waiting = this.#feeds.some(({ state }) => state === "waiting");
      if (waiting || Date.now() - this.#loadedAt > SETTLED_SECONDS * 1000) await this.reload();
    });
  }

  async reload() {
    this.#loading.abort();
    const { signal } = (this.#loading = new AbortController());
    try {
      const feeds = await fetchWebFeeds(this.session, signal);
      this.#feeds = feeds.toSorted((a, b) => isFailing(b) - isFailing(a));
      this.#loadedAt = Date.now();
      fill(this.#fault);
      this.#show();
    } catch (error) {
      if (!signal.aborted) fill(this.#fault, failure(error));
    }
  }

  #show(most = this.#shown) {
    const feeds = this.#feeds;
    const failing = feeds.filter(isFailing).length;
    const summary = feeds.length ? `Following ${counted(feeds.length, "web feed")}` : "No web feed is followed yet";
    fill(this.#summary, h("b", summary), failing > 0 && ` · ${failing} failing`);
    fill(this.#rows, feeds.slice(0, most).map(this.#row, this));
    this.#shown = most;
    this.#more.hidden = feeds.length <= most;
    this.#export.hidden = !feeds.some((feed) => manages(this.session, feed));
  }

  #row(feed) {
    const { title, url, state, count, last_success: succeeded, last_failure: failed, last_error: error } = feed;
    return h(
      "li.webfeed.stack.tight",
      h(
        "div.row",
        h("h3.grow", { dir: "auto" }, title),
        h(`span.state${state === "ok" ? ".good" : ""}${isFailing(feed) ? ".danger" : ""}`, STATES[state]),
        manages(this.session, feed) && h("div.row", this.#buttons(feed)),
      ),
      h(
        "p.hint",
        url && [h("bdi", url), " · "],
        counted(count, "document"),
        feed.set_aside > 0 && ` · ${number(feed.set_aside)} set aside for their language`,
        succeeded && [" · last read ", time(succeeded)],
      ),
      error && h("p.hint.danger", failed && [time(failed), ": "], h("bdi", sentence(error.replace(`${url}: `, "")))),
    );
  }

  #buttons(feed) {
    const button = (label, key, run) =>
      action(".small.quiet", label, run, { "aria-label": `${label} ${feed.title}`, "data-key": `${key}/${feed.id}` });
    return [
      isFailing(feed) && button("Retry", "retry", () => this.#pause(feed, false)),
      button(feed.paused ? "Resume" : "Pause", "pause", () => this.#pause(feed, !feed.paused)),
      button("Remove", "remove", () => this.#remove(feed)),
    ];
  }

  async #pause({ id }, paused) {
    await this.session.call("PATCH", `webfeeds/${id}`, { json: { paused } });
    await this.reload();
  }

  /** It cannot be undone, since the list lacks an address's password or key. */
  async #remove({ id, title }) {
    if (!confirm(`Stop following “${title}” for everyone in this space? What it has brought stays.`)) return;
    await this.session.delete(`webfeeds/${id}`);
    await this.reload();
  }

  async #save() {
    const answer = await this.session.request("GET", "webfeeds/opml");
    saveFile(await answer.arrayBuffer(), "webfeeds.opml");
    toast("Downloaded webfeeds.opml, without passwords and keys.");
  }
}

export async function webFeedsView(session, signal) {
  const list = new WebFeedList(session, signal);
  const form = session.may("publisher") && followForm(session, () => list.reload());
  if (form) addEventListener("drop", (event) => [...event.dataTransfer.files].forEach(form.followFile), { signal });
  return h(
    "div.stack",
    h("h1", "Web feeds"),
    h(
      "p.hint",
      "The server reads these for everyone in this space, and matches each new entry against every subscription.",
    ),
    form && h("section.card", form.element),
    list.element,
  );
}
