// A subscription's live feed. EventSource cannot send a token, so this reads the server-sent events itself.
//
// Invariant: the entries and the cursor change together and are stored together, so after a dropped connection or a
// reload the stream goes on with exactly the rest.

import { pause } from "./waiting.js";

const MOST_KEPT = 1000;
const IDLE_TIMEOUT_MS = 45_000; // three heartbeats
const LONGEST_PAUSE_SECONDS = 15;

/** The whole events of each piece that arrives, as objects of their fields. One that is cut off is never given. */
async function* eventsOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read; !(read = await reader.read()).done;) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop();
    yield blocks.map((block) => Object.fromEntries(block.split("\n").map((line) => line.split(/: ?(.*)/s, 2))));
  }
}

export class Feed {
  /** Oldest first: notifications, and {gap: reason} where some are missing. */
  entries = [];
  /** How many older notifications were dropped to stay within MOST_KEPT. */
  dropped = 0;
  #cursor;

  constructor(session, id) {
    Object.assign(this, { session, id });
  }

  async restore() {
    const kept = await this.session.store.get(`feed/${this.id}`);
    if (kept) ({ entries: this.entries, dropped: this.dropped, cursor: this.#cursor } = kept);
  }

  /** Runs until `signal` or a lasting refusal. `report(state, arrived)`: the state is catching-up, live or away. */
  async follow(signal, report) {
    for (let failures = 0; !signal.aborted; failures++) {
      const connection = new AbortController();
      const disconnect = () => connection.abort();
      signal.addEventListener("abort", disconnect, { signal: connection.signal });
      let idleTimer = setTimeout(disconnect, IDLE_TIMEOUT_MS);
      try {
        const headers = this.#cursor ? { "Last-Event-ID": this.#cursor } : {};
        const answer = await this.session.send("GET", `subscriptions/${this.id}/events`, {
          headers,
          signal: connection.signal,
        });
        let state = "catching-up";
        for await (const events of eventsOf(answer.body)) {
          failures = 0;
          clearTimeout(idleTimer);
          idleTimer = setTimeout(disconnect, IDLE_TIMEOUT_MS);
          if (events.some((event) => event.id && !event.data)) state = "live";
          const arrived = this.#take(events);
          await this.session.store.put(`feed/${this.id}`, {
            entries: this.entries,
            dropped: this.dropped,
            cursor: this.#cursor,
          });
          if (!signal.aborted) report(state, arrived);
        }
      } catch (error) {
        if (["foreign_cursor", "malformed_cursor"].includes(error.code)) {
          this.#cursor = undefined;
          this.#noteGap("restored");
        } else if (error.status < 500 && error.status !== 429) throw error;
      } finally {
        clearTimeout(idleTimer);
        disconnect();
      }
      if (signal.aborted) return;
      report("away", []);
      await this.#backOff(failures, signal);
    }
  }

  /** A server that comes back is not met by all its readers at once. A network that comes back ends the wait. */
  async #backOff(failures, signal) {
    const waiting = new AbortController();
    addEventListener("online", () => waiting.abort(), { signal: waiting.signal });
    signal.addEventListener("abort", () => waiting.abort(), { signal: waiting.signal });
    await pause(Math.min(2 ** failures, LONGEST_PAUSE_SECONDS) * (0.5 + Math.random() / 2), waiting.signal);
    waiting.abort();
  }

  #noteGap(gap) {
    if (this.entries.at(-1)?.gap !== gap) this.entries.push({ gap });
  }

  #take(events) {
    const arrived = [];
    for (const { event, id, data } of events) {
      if (event === "gap") this.#noteGap("expired");
      else if (data && !event) {
        const item = JSON.parse(data);
        const earlier = this.entries.findIndex((entry) => entry.id === item.id);
        if (earlier >= 0) this.entries.splice(earlier, 1);
        this.entries.push(item);
        arrived.push(item);
      }
      this.#cursor = id ?? this.#cursor;
    }
    this.dropped += this.entries
      .splice(0, Math.max(this.entries.length - MOST_KEPT, 0))
      .filter(({ gap }) => !gap).length;
    return arrived;
  }
}
