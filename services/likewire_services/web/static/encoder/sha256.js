// SHA-256 (FIPS 180-4). Browsers offer their own only to pages served over HTTPS or from loopback.

import { hex, viewOf } from "./bytes.js";

/** The first 32 bits of the fraction of a root, by bisection, since Math.cbrt need not be exact. */
function rootFraction(number, degree) {
  const target = BigInt(number) << (32n * degree);
  let root = 0n;
  for (let bit = 1n << 36n; bit; bit >>= 1n) {
    if ((root | bit) ** degree <= target) root |= bit;
  }
  return Number(BigInt.asIntN(32, root));
}

const PRIMES = [];
for (let number = 2; PRIMES.length < 64; number++) {
  if (PRIMES.every((prime) => number % prime)) PRIMES.push(number);
}
const START = Int32Array.from(PRIMES.slice(0, 8), (prime) => rootFraction(prime, 2n));
const ROUNDS = Int32Array.from(PRIMES, (prime) => rootFraction(prime, 3n));

const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

function absorb(state, blocks) {
  const view = viewOf(blocks);
  const schedule = new Int32Array(64);
  for (let start = 0; start < blocks.length; start += 64) {
    for (let i = 0; i < 16; i++) schedule[i] = view.getInt32(start + 4 * i);
    for (let i = 16; i < 64; i++) {
      const far = schedule[i - 15];
      const near = schedule[i - 2];
      const s0 = rotate(far, 7) ^ rotate(far, 18) ^ (far >>> 3);
      const s1 = rotate(near, 17) ^ rotate(near, 19) ^ (near >>> 10);
      schedule[i] = schedule[i - 16] + s0 + schedule[i - 7] + s1;
    }
    let [a, b, c, d, e, f, g, h] = state;
    for (let i = 0; i < 64; i++) {
      const t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[i] + schedule[i];
      const t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      h = g;
      g = f;
      f = e;
      e = (d + t1) | 0;
      d = c;
      c = b;
      b = a;
      a = (t1 + t2) | 0;
    }
    [a, b, c, d, e, f, g, h].forEach((word, i) => (state[i] += word));
  }
}

/** The digest, in hex. */
export function sha256(bytes) {
  const state = START.slice();
  const rest = bytes.length % 64;
  const tail = new Uint8Array(rest < 56 ? 64 : 128);
  tail.set(bytes.subarray(bytes.length - rest));
  tail[rest] = 0x80;
  viewOf(tail).setBigUint64(tail.length - 8, BigInt(bytes.length) * 8n);
  absorb(state, bytes.subarray(0, bytes.length - rest));
  absorb(state, tail);
  const digest = new Uint8Array(32);
  state.forEach((word, i) => viewOf(digest).setInt32(4 * i, word));
  return hex(digest);
}
