// Whether the server answers. A server that is paused, or a network that drops packets, fails no request by itself.
//
// Silence is counted in ticks and not by the clock, so a tab that was busy or asleep does not blame the server.

import { every } from "./waiting.js";

const PROBE_TICKS = 3;
const NOTICE_TICKS = 6;
const GIVE_UP_TICKS = 12;
const ANSWER_MS = 30_000; // for one request, while the server answers others

export class Refused extends Error {
  constructor(status, { code = "unavailable", detail = `the server answered ${status}` }) {
    super(detail);
    Object.assign(this, { status, code });
  }
}

const timedOut = () => new Refused(504, { code: "timed_out", detail: "the server is not answering" });

export class Connection {
  away = false;
  #silence = 0;
  #requests = new AbortController();
  #changed;

  /** `probe()` makes a cheap request. `changed()` follows each change of `away`. */
  constructor(signal, probe, changed) {
    this.#changed = changed;
    let probing = null;
    every(1, signal, () => {
      this.#silence++;
      if (this.#silence % PROBE_TICKS === 0) {
        probing ??= probe()
          .catch((error) => error.status >= 502 && this.#setAway(true))
          .finally(() => (probing = null));
      }
      if (this.#silence >= NOTICE_TICKS) this.#setAway(true);
      if (this.#silence % GIVE_UP_TICKS === 0) {
        this.#requests.abort(timedOut());
        this.#requests = new AbortController();
      }
    });
  }

  /** As the browser's, but neither the answer nor its body is awaited for ever. */
  async fetch(url, { signal, ...options }) {
    const own = new AbortController();
    const timer = setTimeout(() => own.abort(timedOut()), ANSWER_MS);
    const ended = AbortSignal.any([own.signal, this.#requests.signal, signal].filter(Boolean));
    try {
      const answer = await fetch(url, { ...options, signal: ended });
      if (answer.status < 502) {
        this.#silence = 0;
        this.#setAway(false);
      }
      return answer;
    } catch {
      throw ended.aborted ? ended.reason : new Refused(503, { detail: "the server cannot be reached" });
    } finally {
      clearTimeout(timer);
    }
  }

  #setAway(away) {
    if (away === this.away) return;
    this.away = away;
    this.#changed();
  }
}
