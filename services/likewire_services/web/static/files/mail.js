// Mail: the subject, the plain or else the HTML body, and forwarded messages. A message is a string of bytes here.

import { InputError } from "../encoder/errors.js";
import { bytesOf, decode } from "./decoding.js";
import { damagedFile, oneLine, readHtmlBody } from "./markup.js";

const MOST_DEPTH = 50;
const ENCODED_WORD = /=\?([^?*\s]+)[^?\s]*\?([bq])\?([^?]*)\?=/gi;

const unquote = (text) =>
  text.replace(/=[ \t]*\n/g, "").replace(/=([0-9a-f]{2})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));

function unbase64(text) {
  const letters = text.replace(/[^A-Za-z0-9+/]/g, "");
  return atob(letters.length % 4 === 1 ? letters.slice(0, -1) : letters);
}

function split(message) {
  const end = message.startsWith("\n") ? 0 : `${message}\n\n`.indexOf("\n\n");
  const headers = new Map();
  for (const line of message
    .slice(0, end)
    .replace(/\n[ \t]/g, " ")
    .split("\n")
    .reverse()) {
    const [, name, value] = line.match(/^([!-9;-~]+):(.*)/) ?? [];
    if (name) headers.set(name.toLowerCase(), value.trim());
  }
  return { header: (name) => headers.get(name) ?? "", body: message.slice(end + 1) };
}

function parameter(header, name) {
  const found = header.match(new RegExp(`;\\s*${name}\\s*=\\s*(?:"([^"]*)"|([^;\\s]+))`, "i"));
  return found?.[1] ?? found?.[2];
}

function subjectOf(part, encoding) {
  const subject = decode(bytesOf(part.header("subject")), encoding).replace(/\?=\s+=\?/g, "?==?");
  const word = (_, charset, kind, text) =>
    decode(bytesOf(/b/i.test(kind) ? unbase64(text) : unquote(text.replaceAll("_", " "))), encoding ?? charset);
  return oneLine(subject.replace(ENCODED_WORD, word));
}

const typeOf = (part) => part.header("content-type").split(";")[0].trim().toLowerCase() || "text/plain";

function partsOf(whole) {
  const boundary = `\n--${parameter(whole.header("content-type"), "boundary")}`;
  const pieces = `\n${whole.body}`.split(boundary);
  const parts = [];
  for (const piece of pieces.slice(1)) {
    // What follows a boundary on its line tells it from a longer boundary that begins the same.
    const rest = piece.match(/^(--)?[ \t]*(?:\n|$)/);
    if (rest?.[1]) break;
    if (rest) parts.push(piece.slice(rest[0].length));
    else if (parts.length) parts.push(parts.pop() + boundary + piece);
  }
  return parts.map(split);
}

function textOf(part, encoding, depth) {
  if (depth > MOST_DEPTH) throw damagedFile("its parts are nested too deeply");
  const type = typeOf(part);
  const inner = (each) => textOf(each, encoding, depth + 1);
  if (type === "multipart/encrypted" || type.endsWith("pkcs7-mime"))
    throw new InputError("it is encrypted", "locked_file");
  if (type.startsWith("multipart/")) {
    const texts = partsOf(part).map((each) => inner(each).trim());
    if (type !== "multipart/alternative") return texts.join("\n\n");
    // The plain one comes first, but may only say to read the other.
    const [plain = ""] = texts;
    const longest = texts.reduce((a, b) => (b.length > a.length ? b : a), "");
    return 2 * plain.length > longest.length ? plain : longest;
  }
  if (type === "message/rfc822") {
    const forwarded = split(part.body.slice(1));
    return `${subjectOf(forwarded, encoding)}\n\n${inner(forwarded)}`;
  }
  if (!["text/plain", "text/html"].includes(type) || /^attachment/i.test(part.header("content-disposition"))) return "";
  const transfer = part.header("content-transfer-encoding").toLowerCase();
  const body =
    transfer === "base64" ? unbase64(part.body) : transfer === "quoted-printable" ? unquote(part.body) : part.body;
  const text = decode(bytesOf(body), encoding ?? parameter(part.header("content-type"), "charset"));
  return type === "text/html" ? readHtmlBody(text).text : text;
}

/** A mailbox gives a document for each message. `encoding`, which the user chose, overrides the mail's own. */
export function readMail(source, encoding) {
  const lines = source.replace(/^ï»¿/, "").replace(/\r\n?/g, "\n").trimStart();
  const messages = lines.startsWith("From ") ? lines.split(/^From .*\n(?=[!-9;-~]+:)/m).filter(Boolean) : [lines];
  return messages.map(split).map((message) => {
    const title = subjectOf(message, encoding);
    try {
      return { title, text: `${title}\n\n${textOf(message, encoding, 0).trim()}` };
    } catch (error) {
      if (error.code === "locked_file" && messages.length > 1) return { title, text: title };
      throw error;
    }
  });
}
