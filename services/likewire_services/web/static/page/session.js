// One token's requests, and the space's active model.

import { Model } from "../encoder/index.js";
import { Store } from "./store.js";

const ATTEMPTS = 4;
const LONGEST_PAUSE_SECONDS = 10;

export class Refused extends Error {
  constructor(status, { code = "unavailable", detail = `the server answered ${status}` }) {
    super(detail);
    Object.assign(this, { status, code });
  }
}

/** Ends early, without an error, when `signal` is aborted. */
export function pause(seconds, signal) {
  return new Promise((resolve) => {
    const end = () => {
      signal?.removeEventListener("abort", end);
      resolve();
    };
    signal?.addEventListener("abort", end);
    setTimeout(end, signal?.aborted ? 0 : seconds * 1000);
  });
}

/** Works now, and again after each pause while the page is in view. */
export async function every(seconds, signal, work) {
  do {
    await work();
    do await pause(seconds, signal);
    while (document.hidden && !signal.aborted);
  } while (!signal.aborted);
}

/** Sends the events `model` when another one becomes active, and `revoked` when the token stops working. */
export class Session extends EventTarget {
  #model = null;
  #active = null;
  #ended = new AbortController();
  /** Unfinished work, which outlives a change of view but not a reload. */
  drafts = new Map();

  static async open(token) {
    if (!/^[ -~]+$/.test(token)) throw new Refused(401, { code: "unauthenticated" });
    const session = Object.assign(new Session(), { token });
    session.me = await session.call("GET", "whoami");
    session.store = new Store(session.me);
    return session;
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
    const answer = await fetch(`v1/${path}`, {
      method,
      headers: {
        Authorization: `Bearer ${this.token}`,
        ...(json && { "Content-Type": "application/json" }),
        ...headers,
      },
      body: json ? JSON.stringify(json) : body,
      signal,
    }).catch((error) => {
      throw signal?.aborted ? error : new Refused(503, { detail: "the server cannot be reached" });
    });
    this.#ended.signal.throwIfAborted();
    // A model's parts may come from the browser's cache, with the header of long ago.
    if (!path.startsWith("models/")) this.#noteActive(answer.headers.get("Likewire-Model"));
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
        if (options.once || attempt === ATTEMPTS || !(error.status === 429 || error.status >= 502)) throw error;
        if (error.status !== 429) headers = { ...headers, "Likewire-Retry": "1" };
        await pause(Math.min(error.retryAfter || attempt, LONGEST_PAUSE_SECONDS), options.signal);
      }
    }
  }

  async call(method, path, options) {
    const answer = await this.request(method, path, options);
    return answer.status === 204 ? null : answer.json();
  }

  /** The active model. It is fetched once. */
  async model() {
    if (!this.#active)
      throw new Refused(409, {
        code: "no_active_model",
        detail: "this space has no model yet: its operator must push one",
      });
    const get = async (path) => (await this.request("GET", path)).arrayBuffer();
    const loading = (this.#model ??= Model.download(get, this.#active));
    return loading.catch((error) => {
      if (this.#model === loading) this.#model = null;
      throw error;
    });
  }

  #noteActive(id) {
    if (!id || id === this.#active) return;
    this.#active = id;
    this.#model = null;
    this.dispatchEvent(new Event("model"));
  }
}
