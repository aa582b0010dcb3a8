// What the browser keeps for each principal: examples, and the titles of what it has published.
// It holds no document's text. Where a browser refuses storage, the page works on and forgets at a reload.

const TABLE = "kept";

const settled = (request) =>
  new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  );

let opened;

async function run(mode, operation) {
  try {
    opened ??= settled(
      Object.assign(indexedDB.open("likewire", 1), {
        onupgradeneeded: (event) => event.target.result.createObjectStore(TABLE),
      }),
    );
    const transaction = (await opened).transaction(TABLE, mode);
    const request = operation(transaction.objectStore(TABLE));
    await new Promise((oncomplete, onabort) => Object.assign(transaction, { oncomplete, onabort }));
    return request.result;
  } catch (error) {
    console.warn("the browser's storage is not available", error);
    return undefined;
  }
}

export class Store {
  #owner;
  #closed = false;

  constructor({ space, principal }) {
    this.#owner = [space, principal];
  }

  /** Later writes are dropped. Earlier ones have taken their turn before any later `clear`. */
  close() {
    this.#closed = true;
  }

  async #write(operation) {
    if (!this.#closed) await run("readwrite", operation);
  }

  get(key) {
    return run("readonly", (table) => table.get([...this.#owner, key]));
  }

  put(key, value) {
    return this.#write((table) => table.put(value, [...this.#owner, key]));
  }

  /** Reads and writes in one transaction, so that two tabs lose none of each other's changes. */
  update(key, change) {
    return this.#write((table) => {
      const reading = table.get([...this.#owner, key]);
      reading.addEventListener("success", () => table.put(change(reading.result), [...this.#owner, key]));
      return reading;
    });
  }

  delete(key) {
    return this.#write((table) => table.delete([...this.#owner, key]));
  }

  clear() {
    // An array sorts after every string.
    return this.#write((table) => table.delete(IDBKeyRange.bound(this.#owner, [...this.#owner, []])));
  }
}
