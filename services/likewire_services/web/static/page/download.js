// Getting a shared file from its owner's agent, piece by piece through the server's relay.

import { join, randomHex } from "../encoder/bytes.js";
import { sha256 } from "../encoder/sha256.js";
import { action, h, toast } from "./dom.js";

const WAIT_SECONDS = 10;
const MOST_TIMEOUTS = 3; // once the owner has answered
const NAME_CHARACTERS = 50;
const KEPT_MS = 60_000;

async function fetchShared(session, { publisher, document, source }, progress) {
  const { decode } = await import("../vendor/msgpack/decode.mjs");
  const wanted = { publisher, document, source, transfer: randomHex(16) };
  const pieces = [];
  let first;
  for (let offset = 0, timeouts = 0; !first || offset < first.size;) {
    const answer = await session
      .request("POST", `transfers?wait=${WAIT_SECONDS}`, { json: { ...wanted, offset } })
      .catch((error) => {
        if (!first || error.status !== 404 || ++timeouts === MOST_TIMEOUTS) throw error;
      });
    if (!answer) continue;
    const piece = decode(await answer.arrayBuffer());
    first ??= piece;
    timeouts = 0;
    if (piece.sha256 !== first.sha256) throw new Error("the file changed while it was being fetched: try again");
    if (!piece.data.length) break;
    pieces.push(piece.data);
    offset += piece.data.length;
    progress(offset / first.size);
  }
  const bytes = join(pieces);
  if (sha256(bytes) !== first.sha256) throw new Error("what arrived does not have the hash that its owner gave");
  return { bytes, ending: first.ending ?? "" };
}

/** The type keeps a browser from showing the file. */
export function saveFile(bytes, name) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** The name is someone else's choice, so only its words are used. */
const stemOf = (name) =>
  [...(name.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["document"]).join("-")].slice(0, NAME_CHARACTERS).join("");

export function downloadButton(session, item, name) {
  const button = action(".small", "Download", async () => {
    try {
      button.textContent = "Asking its owner…";
      const progress = (share) => (button.textContent = `${Math.floor(100 * share)}%`);
      const { bytes, ending } = await fetchShared(session, item, progress);
      saveFile(bytes, stemOf(name) + ending);
      toast(`Downloaded ${stemOf(name)}${ending}.`);
    } finally {
      button.textContent = "Download";
    }
  });
  return button;
}
