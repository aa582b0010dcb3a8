// The likewire encoder for browsers and Node. It gives the Python library's codes: see docs/reference/formats.md.

export { packBatch } from "./batch.js";
export { InputError } from "./errors.js";
export { Model } from "./model.js";
export { tokens } from "./tokens.js";
