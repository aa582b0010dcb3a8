// The text of HTML, XML and Markdown. Parsed documents are inert: they run nothing, fetch nothing and are never shown.

import { InputError } from "../encoder/errors.js";

const names = (list) => new Set(list.split(" "));
const UNREAD = names("script style template title iframe select button nav rt rp annotation");
const UNREAD_ROLES = names("navigation search contentinfo menu menubar");
const INLINE = names(
  "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q rb ruby s samp small span strike strong " +
    "time tt u var wbr",
);
// XHTML may close these in their opening tag. An HTML parser would take the rest of the page for their content.
const SELF_CLOSED = /<(?:title|script|style|textarea|iframe)\b[^<>]*\/>/gi;

const policy = globalThis.trustedTypes?.createPolicy("dropped-file", { createHTML: (source) => source });
const parse = (source, type) => new DOMParser().parseFromString(policy?.createHTML(source) ?? source, type);

export const damagedFile = (reason) => new InputError(`it is damaged: ${reason}`, "damaged_file");
/** What the command line reads, and this page does not. */
export const forCommand = (what) => new InputError(`this page does not read ${what}`, "needs_command");
export const oneLine = (text) => text.replace(/\s+/g, " ").trim();
export const all = (root, name) => [...root.getElementsByTagNameNS("*", name)];

/** Text with its character references resolved, and anything like a tag left as it is. */
export const unescaped = (text) =>
  text.includes("&") ? parse(`<body>${text.replaceAll("<", "&lt;")}`, "text/html").body.textContent : text;

/** The text under `root`. `gapOf(element)` is what stands on both sides of an element's text, or null to skip it. */
export function textUnder(root, gapOf) {
  const pieces = [];
  const pending = [root];
  while (pending.length) {
    const node = pending.pop();
    if (typeof node === "string") pieces.push(node);
    else if (node instanceof Text) pieces.push(node.data);
    else if (node instanceof Element && gapOf(node) !== null) {
      pieces.push(gapOf(node));
      pending.push(gapOf(node));
      // A form's fields hide its own properties of the same name.
      const last = Reflect.get(Node.prototype, "lastChild", node);
      for (let child = last; child; child = Reflect.get(Node.prototype, "previousSibling", child)) pending.push(child);
    }
  }
  return pieces.join("").trim();
}

function htmlGap(element) {
  if (element instanceof HTMLFormElement) return "\n";
  if (UNREAD.has(element.localName) || UNREAD_ROLES.has(element.getAttribute("role"))) return null;
  return INLINE.has(element.localName) ? "" : "\n";
}

/** {title, text}, where the text is the body's alone. */
export function readHtmlBody(source) {
  const root = parse(source.replace(SELF_CLOSED, ""), "text/html").documentElement;
  const title = oneLine(root.querySelector("head > title")?.textContent ?? "");
  return { title, heading: oneLine(root.querySelector("h1")?.textContent ?? ""), text: textUnder(root, htmlGap) };
}

export function readHtml(source) {
  const { title, heading, text } = readHtmlBody(source);
  return { title: title || heading, text: titled(title, text) };
}

/** Early words count more, so a title goes first. */
export const titled = (title, text) => (oneLine(text.slice(0, 2000)).startsWith(title) ? text : `${title}\n\n${text}`);

export function parseXml(source) {
  if (source.includes("<!ENTITY")) throw damagedFile("its XML declares entities");
  const parsed = parse(source, "application/xml");
  if (parsed.querySelector("parsererror")) throw damagedFile("its XML is malformed");
  return parsed.documentElement;
}

// Obsidian hides what stands between %% and %%, except in code. The library's markdown.py has the same rule.
const CODE_OR_COMMENT = new RegExp(
  [
    /(?<code>^[ \t>*+\-\d.)]*(?<fence>`{3,}(?=[^`\n]*\n)|~{3,})[^]*?(?:\n[ \t>]*\k<fence>[`~]*[ \t]*$|$(?![^]))|\\`|``[^\n]+?``|`[^`\n]+`)/,
    /%%[^]*?%%/,
    /^%%[^]*/, // never closed: one that begins a line hides the rest of the note,
    /(?<!\d)%%[^]*?(?=\n[ \t]*\n|$(?![^]))/, // and any other the rest of its paragraph
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
);
const withoutComments = (source) => source.replace(CODE_OR_COMMENT, (_, code) => code ?? "");

/** The tokeniser drops punctuation anyway, so only the syntax that holds words is removed. */
export function readMarkdown(source) {
  const lines = source.replace(/\r\n?/g, "\n");
  const [matter = "", fields = ""] = lines.match(/^---[ \t]*\n([^]{0,10000}?)\n(?:---|\.\.\.)[ \t]*\n/) ?? [];
  const named = withoutComments(fields.match(/^title: *["']?(.*?)["']?$/m)?.[1] ?? "").trim();
  const body = withoutComments(lines.slice(matter.length));
  const escape = (code) => code.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const html = body
    .replace(/^(?:```|~~~).*\n([^]*?)(?:^(?:```|~~~)|$(?![^]))|`([^`\n]+)`/gm, (_, block, span) =>
      escape(block ?? span),
    )
    .replace(/^ {0,3}\[[^\]\n]+\]:.*/gm, "")
    .replace(/!\[[^[\]]*\]\([^()]*\)/g, " ")
    .replace(/\]\((?:[^()\n]|\([^()\n]*\))*\)|\]\[[^[\]\n]*\]/g, "]")
    .replace(/^ *\d+[.)] /gm, "");
  const heading = body.match(/^# +(.*)/m)?.[1] ?? "";
  return { title: named || heading, text: titled(named, readHtmlBody(html).text) };
}
