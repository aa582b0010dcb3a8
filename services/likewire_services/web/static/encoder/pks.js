// The pks method: at each cascade level, the topic with the most keywords in the text, and a bit for each of them.
// With the setting `topics_per_code` there is one level of lists, and a code's levels hold the best topics in order.

import { bitLength, fromLittleEndian, toLittleEndian } from "./bytes.js";
import { damaged, malformed } from "./errors.js";
import { tokens } from "./tokens.js";
import { MOST_KEYWORDS, Vocabulary } from "./vocabulary.js";

const TOPIC_BITS = 12;
const HEADER = 2;

const maskBytes = (list) => Math.ceil(list.words.length / 8);

function settingTable(model, name, levels) {
  const rows = model.settings[name];
  const fits = (row) => Array.isArray(row) && row.length === model.topics.length && row.every(Number.isInteger);
  if (!Array.isArray(rows) || rows.length !== levels || !rows.every(fits)) {
    throw damaged(`its setting '${name}' is missing or out of range`);
  }
  return rows;
}

export class Pks {
  #model;
  #lists; // by level, then topic
  #topicsPerCode;
  #placesOfForm = new Map();
  #keywords = new Set();

  constructor(model) {
    this.#model = model;
    this.#topicsPerCode = model.settings.topics_per_code ?? 1;
    if (![1, model.levels].includes(this.#topicsPerCode)) {
      throw damaged("its setting 'topics_per_code' is out of range");
    }
    const levels = model.levels / this.#topicsPerCode;
    const mp = settingTable(model, "mp", levels);
    this.#lists = settingTable(model, "sizes", levels).map((sizes, level) =>
      sizes.map((size, topic) => this.#readList(level, topic, size, mp[level][topic])),
    );
  }

  #readList(level, topic, size, mp) {
    const name = level ? `list-${topic}-${level + 1}` : `list-${topic}`;
    const listed = new Vocabulary(this.#model.part(name));
    const words = listed.readable.map((form) => this.#model.vocabulary.forms.get(form));
    if (listed.size !== size || words.includes(undefined)) throw damaged(`its keyword list ${name} does not fit it`);
    const list = { level, topic, mp, words };
    for (const word of words) this.#keywords.add(word);
    for (const [form, bit] of listed.forms) {
      if (!this.#placesOfForm.has(form)) this.#placesOfForm.set(form, []);
      this.#placesOfForm.get(form).push({ list, bit });
    }
    return list;
  }

  /** Each level's winner as [list, bits, level]. A tie goes to the higher mp, and then to the earlier topic. */
  #winners(text, denied) {
    const present = new Map();
    for (const token of new Set(tokens(text))) {
      for (const { list, bit } of this.#placesOfForm.get(token) ?? []) {
        if (!denied.has(list.words[bit])) present.set(list, (present.get(list) ?? new Set()).add(bit));
      }
    }
    const ranked = [...present].sort(
      ([a, ofA], [b, ofB]) => a.level - b.level || ofB.size - ofA.size || b.mp - a.mp || a.topic - b.topic,
    );
    if (this.#topicsPerCode > 1) return ranked.slice(0, this.#topicsPerCode).map((one, rank) => [...one, rank]);
    const firsts = ranked.filter(([list], place) => list.level !== ranked[place - 1]?.[0].level);
    return firsts.map((one) => [...one, one[0].level]);
  }

  encode(text, denied) {
    const code = [];
    for (const [list, bits, level] of this.#winners(text, denied)) {
      if (code.length + HEADER + maskBytes(list) > this.#model.budget) break;
      const header = (level << TOPIC_BITS) | list.topic;
      const mask = [...bits].reduce((all, bit) => all | (1n << BigInt(bit)), 0n);
      code.push(header >> 8, header & 255, ...toLittleEndian(mask, maskBytes(list)));
    }
    return code.length ? Uint8Array.from(code) : null;
  }

  /** Keywords come first. Other words fill what room is left, for they may be keywords of a later model. */
  example(text, denied) {
    const listed = ([word]) => Number(this.#keywords.has(word));
    const weight = ([word, count]) => count * bitLength(word);
    const { known } = this.#model.vocabulary.count(text, denied);
    const best = this.#winners(text, denied).slice(0, this.#topicsPerCode);
    return {
      counts: known.sort((a, b) => listed(b) - listed(a) || weight(b) - weight(a)).slice(0, MOST_KEYWORDS),
      topics: best.map(([list]) => list.topic),
    };
  }

  /** In a cascade, only the first segment's topic is the document's. */
  read(code) {
    if (!code.length || code.length > this.#model.budget) throw malformed("it is empty or over the model's budget");
    const lists = [];
    const words = [];
    let lastLevel = -1;
    for (let place = 0; place < code.length;) {
      const header = (code[place] << 8) | code[place + 1];
      const level = header >> TOPIC_BITS;
      const list = this.#lists[Math.floor(level / this.#topicsPerCode)]?.[header % (1 << TOPIC_BITS)];
      if (!list?.words.length) throw malformed("it names a keyword list that the model lacks");
      const end = place + HEADER + maskBytes(list);
      const mask = fromLittleEndian(code.subarray(place + HEADER, end));
      if (end > code.length) throw malformed("it is cut short");
      if (level <= lastLevel) throw malformed("its levels are out of order");
      if (!mask) throw malformed("it has a topic with no keyword");
      if (mask >> BigInt(list.words.length)) throw malformed("it has a keyword past the end of its list");
      words.push(...list.words.filter((_, bit) => (mask >> BigInt(bit)) & 1n));
      lists.push(list);
      lastLevel = level;
      place = end;
    }
    const topics = lists.slice(0, this.#topicsPerCode).map((list) => list.topic);
    return { topics: [...new Set(topics)], words: [...new Set(words)] };
  }

  keywords(topic) {
    return this.#lists[0][topic].words;
  }
}
