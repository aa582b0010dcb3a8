// The limits of likewire/limits.py that apply on a device. A test keeps the two in step.

import { InputError } from "./errors.js";

const MIB = 1 << 20;

class Limit {
  constructor(most, unit, subject) {
    Object.assign(this, { most, unit, subject });
  }

  check(amount) {
    if (amount > this.most) {
      const most = this.most.toLocaleString("en");
      throw new InputError(`over the limit of ${most} ${this.unit} for ${this.subject}`, "limit_exceeded");
    }
  }
}

export const FILE_BYTES = new Limit(100 * MIB, "bytes", "a document's file, packed or unpacked");
export const TEXT_CHARACTERS = new Limit(20_000_000, "characters", "a document's text");
export const CODE_BYTES = new Limit(20, "bytes", "a code");
export const TOPICS = new Limit(4096, "topics", "a model");
export const MODEL_BYTES = new Limit(128 * MIB, "bytes", "a model file");
export const BATCH_ITEMS = new Limit(1000, "items", "a batch");
export const SENT_EXAMPLES = new Limit(200, "examples", "a profile that the server builds");
export const NAME_CHARACTERS = new Limit(64, "characters", "the name of a principal, a space or a subscription");
export const ID_BYTES = new Limit(256, "bytes", "a document's id");
export const SOURCE_BYTES = new Limit(128, "bytes", "a document's source");
export const TITLE_BYTES = new Limit(512, "bytes", "a document's title");
export const URL_BYTES = new Limit(2048, "bytes", "a document's url");
export const PREVIEW_BYTES = new Limit(1024, "bytes", "a document's preview");
