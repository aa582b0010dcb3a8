// A bibliographic record's title, abstract and link, without what databases add to them.

import { oneLine, unescaped } from "../markup.js";

const TAG = /<\/?(?:(i|b|em|strong|su[bp]|span|sc|inf)|p|br|h\d|jats:[\w-]+)(?: [^<>]*)?\/?>/gi;
const NO_ABSTRACT = /^\[?(?:no abstract(?: is)?(?: available)?|abstract not available|n\/a)\.?\]?$/i;
const COPYRIGHT = /(?<=[.!?] )(?:(?:Crown )?Copyright:? ?(?:©|\([cC]\)|\d{4}\b)|©|\([cC]\) ?\d{4}\b)/g;
const COPYRIGHT_CHARACTERS = 250;
const ADDRESS = /(?<!\S)https?:\/\/[^\s/@]+(?:[/?#]\S*)?(?!\S)/i; // with no user or password
const SECRET = /[?&#;][\w-]{0,40}(?:token|key|secret|password|signature|session\w*|auth)=/i;
const DOI = /\b10\.\d{4,9}\/\S+/;

export const plain = (field) => oneLine(unescaped(field.replace(TAG, (_, inline) => (inline ? "" : " "))));

export function abstractOf(field) {
  const text = plain(field);
  COPYRIGHT.lastIndex = Math.max(0, text.length - COPYRIGHT_CHARACTERS);
  const notice = COPYRIGHT.exec(text);
  if (notice) return text.slice(0, notice.index).trimEnd();
  return NO_ABSTRACT.test(text) ? "" : text;
}

export function linkOf({ link = "", doi = "", pmid = "" }) {
  const address = link.match(ADDRESS)?.[0];
  if (address && !SECRET.test(address)) return address.replace(/;$/, "");
  if (DOI.test(doi)) return `https://doi.org/${doi.match(DOI)[0]}`;
  return /^\d+$/.test(pmid.trim()) ? `https://pubmed.ncbi.nlm.nih.gov/${pmid.trim()}/` : undefined;
}
