// One token's requests, and the space's models.

import { Model } from "../encoder/index.js";
import { Connection, Refused } from "./connection.js";
import { SpaceModels } from "./models.js";
import { Store } from "./store.js";
import { pause } from "./waiting.js";

const ATTEMPTS = 4;
const LONGEST_PAUSE_SECONDS = 10;

/**
 * Sends the events `model` when the active one or the languages change, `connection` when `away` changes, and `revoked`
 * when the token stops working.
 */
export class Session extends EventTarget {
  #active = null;
  #languages = null; // a tag that changes with them, if the space has several
  #fetched = new Map();
  #ended = new AbortController();
  // Every answer names the active model, so the probe also tells a page that is only watching of a new one.
  #connection = new Connection(
    this.#ended.signal,
    () => this.send("GET", "whoami"),
    () => this.dispatchEvent(new Event("connection")),
  );
  /** Unfinished work, and whatever else outlives a change of view but not a reload. */
  drafts = new Map();

  /** `showAway(away)` is told whether the server has stopped answering, from the first request on. */
  static async open(token, showAway) {
    if (!/^[ -~]+$/.test(token)) throw new Refused(401, { code: "unauthenticated" });
    const session = Object.assign(new Session(), { token });
    const { signal } = session.#ended;
    session.addEventListener("connection", () => showAway(session.away), { signal });
    signal.addEventListener("abort", () => showAway(false));
    session.me = await session.call("GET", "whoami").catch((error) => {
      session.#ended.abort();
      throw error;
    });
    session.store = new Store(session.me);
    return session;
  }

  get away() {
    return this.#connection.away;
  }

  /** From now on it sends nothing, takes no answer and stores nothing. */
  end() {
    this.#ended.abort();
    this.store.close();
  }

  may(role) {
    return this.me.roles.includes(role) || this.me.roles.includes("operator");
  }

  /** One attempt. */
  async send(method, path, { json, body, headers, signal } = {}) {
    this.#ended.signal.throwIfAborted();
    const answer = await this.#connection.fetch(`v1/${path}`, {
      method,
      headers: {
        Authorization: `Bearer ${this.token}`,
        ...(json && { "Content-Type": "application/json" }),
        ...headers,
      },
      body: json ? JSON.stringify(json) : body,
      signal,
    });
    this.#ended.signal.throwIfAborted();
    // A model's parts may come from the browser's cache, with the headers of long ago.
    if (!path.startsWith("models/")) this.#noteModels(answer.headers);
    if (answer.ok) return answer;
    if (answer.status === 401) this.dispatchEvent(new Event("revoked"));
    const refusal = new Refused(answer.status, await answer.json().catch(() => ({})));
    throw Object.assign(refusal, { retryAfter: Number(answer.headers.get("Retry-After")) });
  }

  /** Tries again for a few seconds if the server is away or busy, unless the request must be sent only `once`. */
  async request(method, path, options = {}) {
    for (let attempt = 1, headers = options.headers; ; attempt++) {
      try {
        return await this.send(method, path, { ...options, headers });
      } catch (error) {
        const passing = error.status === 429 || (error.status >= 502 && error.code !== "timed_out");
        if (options.once || attempt === ATTEMPTS || !passing) throw error;
        if (error.status !== 429) headers = { ...headers, "Likewire-Retry": "1" };
        await pause(Math.min(error.retryAfter || attempt, LONGEST_PAUSE_SECONDS), options.signal);
      }
    }
  }

  async call(method, path, options) {
    const answer = await this.request(method, path, options);
    return answer.status === 204 ? null : answer.json();
  }

  /** What is gone already counts as deleted, as after an answer that was lost. */
  async delete(path) {
    await this.call("DELETE", path).catch((error) => {
      if (error.status !== 404) throw error;
    });
  }

  /** The active model. */
  async model() {
    return this.#load(this.#activeId());
  }

  /** The model of each language. */
  async models() {
    const active = { model: this.#activeId() };
    return this.#once("languages", async () => {
      const items = this.#languages ? (await this.call("GET", "languages")).items : [active];
      return SpaceModels.of(items, (id) => this.#load(id));
    });
  }

  #activeId() {
    if (this.#active) return this.#active;
    throw new Refused(409, {
      code: "no_active_model",
      detail: "this space has no model yet: its operator must push one",
    });
  }

  #load(id) {
    const get = async (path) => (await this.request("GET", path)).arrayBuffer();
    return this.#once(id, () => Model.download(get, id));
  }

  /** What fails is fetched again when it is next asked for. */
  #once(name, fetch) {
    if (!this.#fetched.has(name)) this.#fetched.set(name, fetch());
    const fetching = this.#fetched.get(name);
    return fetching.catch((error) => {
      if (this.#fetched.get(name) === fetching) this.#fetched.delete(name);
      throw error;
    });
  }

  #noteModels(headers) {
    const active = headers.get("Likewire-Model");
    const languages = headers.get("Likewire-Languages");
    if (!active || (active === this.#active && languages === this.#languages)) return;
    this.#active = active;
    this.#languages = languages;
    this.#fetched.clear();
    this.dispatchEvent(new Event("model"));
  }
}
