// The model file: a JSON manifest and the parts that it lists, each checked against its hash.

import { decompress, utf8, viewOf } from "./bytes.js";
import { damaged, InputError } from "./errors.js";
import { MODEL_BYTES } from "./limits.js";
import { sha256 } from "./sha256.js";

const MAGIC = utf8("LIKEWIRE");
const VERSION = 1; // of the file around the manifest
const FORMAT = 2; // the latest of a manifest

function checkVersion(version, latest) {
  if (Number.isInteger(version) && version > latest) {
    const message = `the model has format ${version}, and this likewire reads up to ${latest}: upgrade likewire`;
    throw new InputError(message, "newer_format");
  }
  if (!Number.isInteger(version) || version < 1) throw damaged("it has no format version");
}

export function textOf(bytes, name) {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw damaged(`its ${name} is not UTF-8`);
  }
}

/** Gives {id, manifest}. */
export function readManifest(bytes) {
  let manifest;
  try {
    manifest = JSON.parse(textOf(bytes, "manifest"));
  } catch {
    throw damaged("its manifest is not JSON");
  }
  if (!Array.isArray(manifest?.parts)) throw damaged("its manifest lists no parts");
  checkVersion(manifest.format, FORMAT);
  if (!manifest.parts.every((listed) => Number.isInteger(listed?.size) && listed.size >= 0)) {
    throw damaged("its manifest describes a part wrongly");
  }
  return { id: sha256(bytes).slice(0, 32), manifest };
}

/** The part's entry for a Map, once it is found to be the one that the manifest lists. */
export function verified(listed, part) {
  if (sha256(part) !== listed.sha256) throw damaged(`its part '${listed.name}' does not match its hash`);
  return [listed.name, part];
}

export async function unpack(file) {
  MODEL_BYTES.check(file.length);
  const start = MAGIC.length + 2;
  if (file.length < start || MAGIC.some((byte, place) => file[place] !== byte)) {
    throw damaged("this is not a likewire model file");
  }
  checkVersion(viewOf(file).getUint16(MAGIC.length, true), VERSION);
  const body = await decompress(file.subarray(start), "deflate", MODEL_BYTES);
  if (!body || body.length < 4) throw damaged("its contents do not decompress");

  let place = 4 + viewOf(body).getUint32(0, true);
  const { id, manifest } = readManifest(body.subarray(4, place));
  const parts = new Map();
  for (const listed of manifest.parts) {
    parts.set(...verified(listed, body.subarray(place, place + listed.size)));
    place += listed.size;
  }
  if (place !== body.length) throw damaged("its parts do not add up to its size");
  return { id, manifest, parts };
}
