"""RSS, Atom and JSON Feed, and the pages that name them. `worker` runs this under the limits on time and memory."""

import calendar
import io
import json
import re
import sys
from collections import Counter
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import urljoin

import feedparser
from selectolax.lexbor import LexborHTMLParser

from likewire import limits
from likewire.errors import InputError
from likewire.text.decoding import without_controls
from likewire.text.formats.markup import html_text
from likewire.webfeeds.addresses import public_link, redacted, secrets_of
from likewire.webfeeds.decoding import as_xml, decode_feed
from likewire.webfeeds.entries import Entry, Feed, Page

_FEED_TYPES = ("application/atom+xml", "application/rss+xml", "application/feed+json", "application/rdf+xml")
_HTML = re.compile(r"<(?:!doctype\s+html|html)\b", re.IGNORECASE)
_ENTRY_END = re.compile(r"</(?:item|entry)>")
_CHARACTER_REFERENCE = re.compile(r"&#([0-9]+|[xX][0-9a-fA-F]+);?")
_SURROGATE_PAIR = re.compile(r"&#(5[56][0-9]{3});&#(5[67][0-9]{3});")
# Before every abstract of arXiv's. It would take the places of real keywords.
_ANNOUNCEMENT = re.compile(r"^arXiv:\S+\s+Announce Type:\s*\S+\s+Abstract:\s*")
_PAGE_HEAD_CHARACTERS = limits.MIB
_FIRST_DATE = 631_152_000  # 1990. An earlier one stands for "unknown"


class _Item(NamedTuple):
    """An entry whose addresses are as the feed gives them."""

    guid: str
    title: str
    body: str
    link: str
    enclosure: str
    date: float


def parse_feed(data: bytes, url: str, content_type: str = "", asked: str = "") -> Feed | Page:
    """No link holds a secret of `url`, or of the address that was `asked` for and led there."""
    text = decode_feed(data, content_type)
    found = _json_items(text) if text.startswith("{") else None if _HTML.match(text) else _xml_items(text)
    if found is None:
        if named := _named_feed(text, url):
            return Page(named)
        raise InputError("it is not an RSS, Atom or JSON feed, nor a page that names one", code="not_a_feed")
    title, language, items = found
    limits.WEBFEED_ENTRIES.check(len(items))
    base = redacted(url)
    secrets = secrets_of(url) | secrets_of(asked)
    uses = Counter(item.link for item in items)

    def entry(item: _Item) -> Entry:
        # Many podcasts give every episode the link of the show.
        choices = (item.link, item.enclosure) if uses[item.link] == 1 else (item.enclosure, item.link)
        links = (public_link(_joined(base, choice), secrets) for choice in choices if choice)
        date = int(item.date) if _FIRST_DATE < item.date < 1 << 32 else 0
        body = _ANNOUNCEMENT.sub("", item.body)
        return Entry(item.guid, " ".join(item.title.split()), body, next(filter(None, links), None), date)

    if any(secret in title for secret in secrets):
        title = ""
    return Feed(" ".join(title.split()), [each for each in map(entry, reversed(items)) if each.text], language)


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return ""


def _xml_items(text: str) -> tuple[str, str, list[_Item]] | None:
    limits.WEBFEED_ENTRIES.check(len(_ENTRY_END.findall(text)))
    text = _CHARACTER_REFERENCE.sub(_allowed_reference, _SURROGATE_PAIR.sub(_joined_pair, text))
    # A stream, since feedparser takes bytes for a file's name. No base, since it would resolve guids against one.
    parsed = feedparser.parse(io.BytesIO(text.encode()), sanitize_html=False, resolve_relative_uris=False)
    if not parsed.get("version") and not parsed.entries:
        return None
    guids_as_written = "xml:base" not in text
    items = [_xml_item(entry, guids_as_written) for entry in parsed.entries]
    return _plain(parsed.feed.get("title_detail")), parsed.feed.get("language") or "", items


def _joined_pair(pair: re.Match[str]) -> str:
    return (chr(int(pair[1])) + chr(int(pair[2]))).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _allowed_reference(reference: re.Match[str]) -> str:
    """feedparser raises on a reference to no character."""
    digits = reference[1][:12]
    number = int(digits[1:], 16) if digits[0] in "xX" else int(digits)
    allowed = number in (9, 10, 13) or 32 <= number < 0xD800 or 0xE000 <= number <= sys.maxunicode
    return reference[0] if allowed else " "


def _xml_item(entry: Any, guids_as_written: bool) -> _Item:
    guid = entry.get("id", "")
    links = [link for link in entry.get("links", ()) if link.get("href")]
    pages = [link for link in links if link.get("rel") == "alternate"]
    link = min(pages, key=lambda page: "html" not in page.get("type", ""))["href"] if pages else ""
    if not link and entry.get("guidislink") and guids_as_written and guid.startswith(("http://", "https://", "/")):
        link = guid
    enclosures = [(each["href"], each.get("type")) for each in links if each.get("rel") == "enclosure"]
    enclosures += [(each.get("url"), each.get("type", each.get("medium"))) for each in entry.get("media_content", ())]
    body = max(map(_plain, [entry.get("summary_detail"), *entry.get("content", ())]), key=len)
    date = dict.get(entry, "published_parsed") or dict.get(entry, "updated_parsed")  # its own `get` warns
    seconds = calendar.timegm(date) if date and date.tm_year > 0 else 0
    return _Item(guid, _plain(entry.get("title_detail")), body, link, _recording(enclosures), seconds)


def _recording(enclosures: list[tuple[str, str | None]]) -> str:
    """The first that is no mere illustration."""
    return next((url for url, kind in enclosures if url and not (kind or "").startswith("image")), "")


def _plain(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    return html_text(detail["value"]) if "html" in detail.get("type", "") else detail["value"]


def _json_items(text: str) -> tuple[str, str, list[_Item]] | None:
    try:
        feed = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}", code="not_a_feed") from None
    if "jsonfeed.org" not in _string(feed, "version") or not isinstance(feed.get("items"), list):
        return None
    limits.WEBFEED_ENTRIES.check(len(feed["items"]))
    items = [_json_item(item) for item in feed["items"] if isinstance(item, dict)]
    return _string(feed, "title"), _string(feed, "language"), items


def _json_item(item: dict[str, Any]) -> _Item:
    body = max(
        _string(item, "content_text"), html_text(_string(item, "content_html")), _string(item, "summary"), key=len
    )
    attachments = item["attachments"] if isinstance(item.get("attachments"), list) else []
    enclosure = _recording([(_string(each, "url"), _string(each, "mime_type")) for each in attachments])
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        date = datetime.fromisoformat(_string(item, "date_published") or _string(item, "date_modified"))
        seconds = calendar.timegm(date.utctimetuple())
    link = _string(item, "url") or _string(item, "external_url")
    return _Item(_string(item, "id"), _string(item, "title"), body, link, enclosure, seconds)


def _string(fields: object, name: str) -> str:
    value = fields.get(name) if isinstance(fields, dict) else None
    return as_xml(without_controls(str(value))).strip() if isinstance(value, str | int | float) else ""


def _named_feed(html: str, url: str) -> str:
    """The first that a page names, but for a feed of its comments."""
    page = LexborHTMLParser("".join(re.findall(r"(?i)<(?:link|base)\b[^<>]*>", html[:_PAGE_HEAD_CHARACTERS])))
    if base := page.css_first("base[href]"):
        url = _joined(url, base.attributes["href"] or "")
    named = []
    for link in page.css("link[href]"):
        said = {name: (value or "").strip() for name, value in link.attributes.items()}
        kind = said.get("type", "").lower().partition(";")[0]
        is_feed = kind in _FEED_TYPES or (kind == "application/json" and "feed" in said["href"])
        if is_feed and said["href"] and {"alternate", "feed"} & set(said.get("rel", "").lower().split()):
            named.append(said["href"])
    return _joined(url, min(named, key=lambda href: "comments" in href)) if named else ""
