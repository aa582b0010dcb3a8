import { InputError } from "../encoder/errors.js";

const MARKS = { ÿþ: "utf-16le", þÿ: "utf-16be", "ï»": "utf-8" };

/** One character for each byte. TextDecoder's "latin1" is Windows-1252, which cannot be undone so simply. */
export function byteString(bytes) {
  const pieces = [];
  for (let start = 0; start < bytes.length; start += 8192) {
    pieces.push(String.fromCharCode(...bytes.subarray(start, start + 8192)));
  }
  return pieces.join("");
}

export function bytesOf(string) {
  const bytes = new Uint8Array(string.length);
  for (let place = 0; place < string.length; place++) bytes[place] = string.charCodeAt(place);
  return bytes;
}

/** By the byte order mark, else the given encoding, else as UTF-8. Nothing is guessed: the page asks instead. */
export function decode(bytes, encoding) {
  const label = MARKS[byteString(bytes.subarray(0, 2))] ?? encoding;
  try {
    return new TextDecoder(label ?? "utf-8", { fatal: !label }).decode(bytes);
  } catch {
    throw new InputError("it is not in UTF-8, and names no other known encoding", "unknown_encoding");
  }
}
