"""Streams Wikimedia's XML dump, holding one revision of one page at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from likewire.errors import InputError
from likewire.wikipedia.facts import Fact, unpacked
from likewire.wikipedia.wikitext import Wiki

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

Events = Iterator[tuple[str, Element]]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Element, Events]]:
    """A dump's root element, and the events that follow it."""
    with unpacked(path) as stream:
        try:
            events = iterparse(stream, events=("start", "end"))
            _, root = next(events)
            if _name(root) != "mediawiki":
                raise InputError(f"{path} is XML, but not a MediaWiki dump", code="damaged_dump")
            yield root, events
        except (ParseError, DefusedXmlException, LookupError, UnicodeError) as error:
            raise InputError(
                f"{path} is not a whole XML dump ({error}). Give tables as --categories, --links or --redirects",
                code="damaged_dump",
            ) from error


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _language(root: Element) -> str:
    return root.get(_LANGUAGE) or "en"


def dump_language(path: Path) -> str:
    with _opened(path) as (root, _):
        return _language(root)


def read_dump(path: Path) -> Iterator[Fact]:
    with _opened(path) as (root, events):
        wiki = Wiki(_language(root))
        page: dict[str, str] = {}
        for event, element in events:
            if event == "start":
                continue
            name = _name(element)
            if name == "namespace" and element.text:
                wiki.add_namespace(element.text, element.get("key", ""))
            elif name in ("title", "ns", "text"):
                page[name] = element.text or ""  # of several revisions, the last stands
            elif name == "redirect":
                page[name] = element.get("title", "")
            elif name == "revision":
                element.clear()
            elif name == "page":
                yield from wiki.facts(page)
                page = {}
                root.clear()
