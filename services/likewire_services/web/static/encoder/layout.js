// The bits of a weighted code: two topics with confidences, then a set of places in the first topic's list.

import { bitLength, fromLittleEndian, toLittleEndian } from "./bytes.js";
import { malformed } from "./errors.js";

const CONFIDENCE_BITS = 4;

function choose(n, k) {
  let ways = 1n;
  for (let i = 0; i < k; i++) ways = (ways * BigInt(n - i)) / BigInt(i + 1);
  return ways;
}

export class Layout {
  constructor(topics, listSize, slots, lowBits) {
    Object.assign(this, { topics, listSize, slots, lowBits });
    this.topicBits = bitLength(topics - 1);
    this.buckets = Math.ceil(listSize / 2 ** lowBits);
    this.ranks = choose(this.buckets + slots, slots);
    this.rankBits = bitLength(this.ranks - 1n);
    this.size = Math.ceil((2 * (this.topicBits + CONFIDENCE_BITS) + this.rankBits + slots * lowBits) / 8);
  }

  /** `topics` is two {topic, confidence}, and `places` is in any order. */
  write(topics, places) {
    const filled = places.toSorted((a, b) => a - b);
    while (filled.length < this.slots) filled.push(this.buckets << this.lowBits);
    let number = 0n;
    let start = 0;
    const put = (value, bits) => {
      number |= BigInt.asUintN(bits, BigInt(value)) << BigInt(start);
      start += bits;
    };
    for (const { topic, confidence } of topics) {
      put(topic, this.topicBits);
      put(confidence, CONFIDENCE_BITS);
    }
    const rank = filled.reduce((sum, place, slot) => sum + choose((place >> this.lowBits) + slot, slot + 1), 0n);
    put(rank, this.rankBits);
    for (const place of filled) put(place, this.lowBits);
    return toLittleEndian(number, this.size);
  }

  read(code) {
    if (code.length !== this.size) throw malformed(`it has ${code.length} bytes, and this model's have ${this.size}`);
    let number = fromLittleEndian(code);
    const take = (bits) => {
      const value = BigInt.asUintN(bits, number);
      number >>= BigInt(bits);
      return value;
    };
    const topics = [0, 1].map(() => ({
      topic: Number(take(this.topicBits)),
      confidence: Number(take(CONFIDENCE_BITS)),
    }));
    let rank = take(this.rankBits);
    const slots = Array.from({ length: this.slots }, () => Number(take(this.lowBits)));
    if (topics.some(({ topic }) => topic >= this.topics)) throw malformed("it names a topic that this model lacks");
    if (topics[0].topic === topics[1].topic) throw malformed("it names one topic twice");
    if (rank >= this.ranks) throw malformed("its keywords are no set of this model's");
    if (number) throw malformed("its last bits are not zero");

    for (let slot = this.slots - 1, high = this.buckets; slot >= 0; slot--) {
      while (choose(high + slot, slot + 1) > rank) high--;
      rank -= choose(high + slot, slot + 1);
      slots[slot] |= high << this.lowBits;
    }
    const places = slots.filter((place, slot) => place < this.listSize && place > Math.max(...slots.slice(0, slot)));
    return { topics, places };
  }
}
