"""Streams Wikimedia's XML dump, holding one revision of one page at a time."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from likewire.errors import InputError
from likewire.wikipedia.facts import Fact, Kind, unpacked
from likewire.wikipedia.names import page_title

_ARTICLES, _CATEGORIES = "0", "14"

# Only a link's target is wanted, so patterns do; a whole parse of the wikitext would take most of the build's time.
_INERT = re.compile(r"<!--.*?(?:-->|\Z)|<(nowiki|pre)>.*?(?:</\1>|\Z)", re.S | re.I)
_LINK = re.compile(r"\[\[([^\[\]{}|<>\n]{1,400})(?:\||\]\])")
_DISAMBIGUATION = re.compile(
    r"__DISAMBIG__|\{\{\s*(?:(?:[a-z-]{1,20} ){0,3}disambiguation|disambig|disamb|dab|hndis|geodis)\s*[|}]", re.I
)
_HIDDEN = re.compile(r"__HIDDENCAT__|\{\{\s*(?:hidden ?cat|(?:hidden|tracking|maintenance) category)\s*[|}]", re.I)
_NO_SUBJECT = re.compile(
    r"^(?:All |Articles |Pages |Wikipedia |Redirects |Living people$|Year of )|(?: stubs| births| deaths)$"
)


def read_dump(path: Path) -> Iterator[Fact]:
    with unpacked(path) as stream:
        try:
            yield from _read(stream, path)
        except (ParseError, DefusedXmlException, LookupError, UnicodeError) as error:
            raise InputError(
                f"{path} is not a whole XML dump ({error}). Give tables as --categories, --links or --redirects",
                code="damaged_dump",
            ) from error


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _read(stream: IO[bytes], path: Path) -> Iterator[Fact]:
    events = iterparse(stream, events=("start", "end"))
    _, root = next(events)
    if _name(root) != "mediawiki":
        raise InputError(f"{path} is XML, but not a MediaWiki dump", code="damaged_dump")
    namespaces = {"category": _CATEGORIES, "image": "6"}
    page: dict[str, str] = {}
    for event, element in events:
        if event == "start":
            continue
        name = _name(element)
        if name == "namespace" and element.text:
            namespaces[element.text.lower()] = element.get("key", "")
        elif name in ("title", "ns", "text"):
            page[name] = element.text or ""  # of several revisions, the last stands
        elif name == "redirect":
            page[name] = element.get("title", "")
        elif name == "revision":
            element.clear()
        elif name == "page":
            yield from _page_facts(page, namespaces)
            page = {}
            root.clear()


def _page_facts(page: dict[str, str], namespaces: dict[str, str]) -> Iterator[Fact]:
    namespace, title = _split(page.get("title", ""), namespaces)
    namespace, text = page.get("ns", namespace), _INERT.sub("", page.get("text", ""))
    if namespace == _CATEGORIES and _HIDDEN.search(text):
        yield Fact(Kind.HIDDEN, _category(title))
    if namespace != _ARTICLES or not title or title.endswith("(disambiguation)"):
        return
    targets = [html.unescape(target) for target in _LINK.findall(text)]
    if "redirect" in page:
        if target := page_title(page["redirect"] or next(iter(targets), "")):
            yield Fact(Kind.REDIRECT, title, target)
    elif not _DISAMBIGUATION.search(text):
        yield Fact(Kind.ARTICLE, title)
        for target in dict.fromkeys(targets):
            namespace, name = _split(target.lstrip(": "), namespaces)
            if namespace == _ARTICLES and name:
                yield Fact(Kind.LINK, title, name)
            # [[:Category:X]] points at a category without joining it.
            elif namespace == _CATEGORIES and name and not target.startswith(":") and not _NO_SUBJECT.search(name):
                yield Fact(Kind.CATEGORY, title, _category(name))


def _split(name: str, namespaces: dict[str, str]) -> tuple[str, str]:
    """A name's namespace and its title there."""
    prefix, colon, rest = name.partition(":")
    if colon and (namespace := namespaces.get(page_title(prefix).lower())):
        return namespace, page_title(rest)
    return _ARTICLES, page_title(name)


def _category(name: str) -> str:
    return name.replace("/", "-")  # in a label, a slash would start a level
