export const utf8 = (text) => new TextEncoder().encode(text);
export const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
export const randomHex = (size) => hex(crypto.getRandomValues(new Uint8Array(size)));
export const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export function join(pieces) {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let place = 0;
  for (const piece of pieces) {
    whole.set(piece, place);
    place += piece.length;
  }
  return whole;
}

export const toLittleEndian = (number, size) =>
  Uint8Array.from({ length: size }, (_, place) => Number((BigInt(number) >> BigInt(8 * place)) & 255n));

export const fromLittleEndian = (bytes) => bytes.reduceRight((number, byte) => (number << 8n) | BigInt(byte), 0n);

export const bitLength = (number) => (number ? number.toString(2).length : 0);

/** Stops as soon as the output is past `limit`. Gives null if the stream is corrupt or cut short. */
export async function decompress(bytes, format, limit) {
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format)).getReader();
  const pieces = [];
  for (let size = 0; ;) {
    const read = await reader.read().catch(() => null);
    if (!read) return null;
    if (read.done) return join(pieces);
    pieces.push(read.value);
    size += read.value.length;
    if (size > limit.most) await reader.cancel();
    limit.check(size);
  }
}
