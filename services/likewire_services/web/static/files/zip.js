import { decompress, viewOf } from "../encoder/bytes.js";
import { InputError } from "../encoder/errors.js";
import { FILE_BYTES } from "../encoder/limits.js";
import { decode } from "./decoding.js";
import { damagedFile, parseXml } from "./markup.js";

const END_MARK = 0x06054b50;
const ENTRY_MARK = 0x02014b50;
const STORED = 0;

/**
 * A ZIP file's members. All that is unpacked from it counts towards one limit. fflate will not do: its `unzipSync`
 * silently cuts a member to the size that the file claims, and its `Unzip` lists an embedded ZIP file's members too.
 */
export class Zip {
  #members = new Map();
  #unpacked = 0;

  constructor(bytes) {
    const view = viewOf(bytes);
    const short = (place) => view.getUint16(place, true);
    const long = (place) => view.getUint32(place, true);
    try {
      let end = bytes.length - 22;
      while (long(end) !== END_MARK) end--;
      for (
        let at = long(end + 16);
        long(at) === ENTRY_MARK;
        at += 46 + short(at + 28) + short(at + 30) + short(at + 32)
      ) {
        const name = new TextDecoder().decode(bytes.subarray(at + 46, at + 46 + short(at + 28)));
        const header = long(at + 42);
        const start = header + 30 + short(header + 26) + short(header + 28);
        const data = bytes.subarray(start, start + long(at + 20));
        this.#members.set(name, { data, locked: short(at + 8) & 1, method: short(at + 10), size: long(at + 24) });
      }
    } catch {
      throw damagedFile("its ZIP directory is missing or corrupt");
    }
  }

  get names() {
    return [...this.#members.keys()];
  }

  has(name) {
    return this.#members.has(name);
  }

  async text(name) {
    if (!this.has(name)) throw damagedFile(`its part ${name} is missing`);
    const { data, locked, method, size } = this.#members.get(name);
    if (locked) throw new InputError("it needs a password", "locked_file");
    FILE_BYTES.check((this.#unpacked += size));
    const content = method === STORED ? data : await decompress(data, "deflate-raw", FILE_BYTES);
    if (content?.length !== size) throw damagedFile(`its part ${name} does not unpack`);
    return decode(content, "utf-8");
  }

  async xml(name) {
    return parseXml(await this.text(name));
  }
}
