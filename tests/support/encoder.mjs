// Answers calls to the JavaScript encoder: a line of JSON in, a line out. Bytes travel as hex.

import { readFile } from "node:fs/promises";

import { Model, packBatch, tokens } from "../../services/likewire_services/web/static/encoder/index.js";
import * as limits from "../../services/likewire_services/web/static/encoder/limits.js";
import { sha256 } from "../../services/likewire_services/web/static/encoder/sha256.js";
import { runs } from "../../services/likewire_services/web/static/encoder/tokens.js";

const bytes = (hex) => Buffer.from(hex, "hex");
const hex = (data) => Buffer.from(data).toString("hex");
const bigVersion = ({ version }) => (typeof version === "string" ? BigInt(version) : version);
let model;

const calls = {
  load: async (path) => (model = await Model.fromBytes(await readFile(path))).id,
  /** The folder is laid out like a server's /v1. Gives the model's id, and the paths that were asked for. */
  download: async (folder, id) => {
    const paths = [];
    model = await Model.download((path) => paths.push(path) && readFile(`${folder}/${path}`), id);
    return [model.id, paths];
  },
  tokens: (texts) => texts.map(tokens),
  runLengths: (text) => runs(text).map((run) => run.length),
  encode: (texts, deny) => texts.map((text) => hex(model.encode(text, deny))),
  example: (texts, deny) => texts.map((text) => model.example(text, deny)),
  spellings: (text, deny) => Object.fromEntries(model.spellings(text, deny)),
  explain: (code) => model.explain(bytes(code)),
  exampleOfCode: (code) => model.exampleOfCode(bytes(code)),
  keywords: (topic) => model.keywords(topic),
  pack: (items, id) =>
    hex(
      packBatch(
        items.map((item) => ({ ...item, code: bytes(item.code), version: bigVersion(item) })),
        id,
      ),
    ),
  sha256: (data) => sha256(bytes(data)),
  limits: () => limits,
};

let pending = "";
for await (const piece of process.stdin.setEncoding("utf8")) {
  pending += piece;
  if (!piece.endsWith("\n")) continue;
  const [name, ...given] = JSON.parse(pending);
  pending = "";
  try {
    console.log(JSON.stringify({ value: await calls[name](...given) }));
  } catch (error) {
    console.log(JSON.stringify({ code: error.name === "InputError" && error.code, message: error.stack }));
  }
}
