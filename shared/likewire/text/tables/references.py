"""A bibliographic record's title, abstract and link, without what databases add to them."""

import html
import re
from collections.abc import Mapping

_TAG = re.compile(r"</?(?:(i|b|em|strong|su[bp]|span|sc|inf)|p|br|h\d|jats:[\w-]+)(?: [^<>]*)?/?>", re.IGNORECASE)
_NO_ABSTRACT = re.compile(r"\[?(?:no abstract(?: is)?(?: available)?|abstract not available|n/a)\.?\]?", re.IGNORECASE)
_COPYRIGHT = re.compile(r"(?<=[.!?] )(?:(?:Crown )?Copyright:? ?(?:©|\([cC]\)|\d{4}\b)|©|\([cC]\) ?\d{4}\b).*")
_COPYRIGHT_CHARACTERS = 250
_ADDRESS = re.compile(r"(?<!\S)https?://[^\s/@]+(?:[/?#]\S*)?(?!\S)", re.IGNORECASE)  # with no user or password
_SECRET = re.compile(r"[?&#;][\w-]{0,40}(?:token|key|secret|password|signature|session\w*|auth)=", re.IGNORECASE)
_DOI = re.compile(r"\b10\.\d{4,9}/\S+")


def plain(field: str) -> str:
    return " ".join(html.unescape(_TAG.sub(lambda tag: "" if tag[1] else " ", field)).split())


def abstract(field: str) -> str:
    text = plain(field)
    if notice := _COPYRIGHT.search(text, max(0, len(text) - _COPYRIGHT_CHARACTERS)):
        return text[: notice.start()].rstrip()
    return "" if _NO_ABSTRACT.fullmatch(text) else text


def link(row: Mapping[str, str]) -> str | None:
    if (address := _ADDRESS.search(row.get("link", ""))) and not _SECRET.search(address[0]):
        return address[0].rstrip(";")
    if doi := _DOI.search(row.get("doi", "")):
        return f"https://doi.org/{doi[0]}"
    pmid = row.get("pmid", "").strip()
    return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/" if pmid.isdecimal() else None
