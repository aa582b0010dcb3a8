// The packed batch: a msgpack map of columns, to be sent to POST /v1/codes as application/msgpack.

import { join, toLittleEndian, utf8 } from "./bytes.js";
import { InputError } from "./errors.js";
import { BATCH_ITEMS, CODE_BYTES, ID_BYTES, PREVIEW_BYTES, SOURCE_BYTES, TITLE_BYTES, URL_BYTES } from "./limits.js";

const VARYING = 0xffff;

/** A msgpack marker and a big-endian number. `markers` has one for each width, and the narrowest that fits wins. */
function marked(number, markers) {
  const [width, marker] = Object.entries(markers).find(([bytes]) => BigInt(number) >> BigInt(8 * bytes) === 0n);
  return [marker, ...toLittleEndian(number, Number(width)).reverse()];
}

const string = (text) => [...(text.length < 32 ? [0xa0 | text.length] : [0xd9, text.length]), ...utf8(text)];
const binary = (bytes) => join([marked(bytes.length, { 1: 0xc4, 2: 0xc5, 4: 0xc6 }), bytes]);
const whole = (number) => (number < 128 ? [Number(number)] : marked(number, { 1: 0xcc, 2: 0xcd, 4: 0xce, 8: 0xcf }));
const array = (items) =>
  join([items.length < 16 ? [0x90 | items.length] : marked(items.length, { 2: 0xdc }), ...items]);

function column(values) {
  const sizes = values.map((value) => value.length);
  const head = new Set(sizes).size === 1 ? [sizes.length, sizes[0]] : [sizes.length, VARYING, ...sizes];
  return binary(join([...head.map((number) => toLittleEndian(number, 2)), ...values]));
}

function demand(holds, reason) {
  if (!holds) throw new InputError(reason, "invalid_item");
}

function text(value, limit) {
  demand(typeof (value ?? "") === "string" && !/\p{Surrogate}/u.test(value), `${limit.subject} is not Unicode text`);
  const bytes = utf8(value ?? "");
  limit.check(bytes.length);
  return bytes;
}

function checked({ id, code, source, version = null, title, url, preview }) {
  demand(id, "the id is empty");
  demand(code instanceof Uint8Array && code.length, "the code is not a Uint8Array of one byte or more");
  CODE_BYTES.check(code.length);
  const isWhole = typeof version === "bigint" || Number.isSafeInteger(version);
  demand(version === null || (isWhole && version >= 0 && version < 1n << 63n), "the version is not from 0 to 2^63 - 1");
  return {
    ids: text(id, ID_BYTES),
    codes: code,
    sources: text(source, SOURCE_BYTES),
    versions: version,
    titles: text(title, TITLE_BYTES),
    urls: text(url, URL_BYTES),
    previews: text(preview, PREVIEW_BYTES),
  };
}

/** Packs items of the form {id, code, source?, version?, title?, url?, preview?}, whose codes that model made. */
export function packBatch(items, modelId) {
  BATCH_ITEMS.check(items.length);
  if (typeof modelId !== "string" || !/^[\w-]{1,64}$/.test(modelId)) {
    throw new InputError("a batch needs its model's id", "invalid_body");
  }
  const rows = items.map((item, place) => {
    try {
      return checked(item);
    } catch (error) {
      throw new InputError(`item ${place}: ${error.message}`, error.code ?? "invalid_item");
    }
  });
  const fields = [["model", string(modelId)]];
  for (const name of ["ids", "codes", "sources", "versions", "titles", "urls", "previews"]) {
    const values = rows.map((row) => row[name]);
    if (name === "versions") {
      const packed = values.map((version) => (version === null ? [0xc0] : whole(version)));
      if (values.some((version) => version !== null)) fields.push([name, array(packed)]);
    } else if (name === "ids" || name === "codes" || values.some((value) => value.length)) {
      fields.push([name, column(values)]);
    }
  }
  return join([[0x80 | fields.length], ...fields.flatMap(([name, value]) => [string(name), value])]);
}
