"""OPML, the list of feeds that feed readers exchange."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException, ElementTree

from likewire import limits
from likewire.errors import InputError
from likewire.webfeeds.decoding import as_xml

_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)(\w+;)?")


class Outline(NamedTuple):
    url: str
    title: str = ""


def is_opml(text: str) -> bool:
    return "<opml" in text[:4096].lower()


def read_opml(text: str) -> list[Outline]:
    """Every feed once, at any depth of folders."""
    limits.OPML_BYTES.check(len(text))
    # Exports often hold bare ampersands and HTML's entities.
    text = _AMPERSAND.sub(lambda found: html.escape(html.unescape(found[0])), as_xml(text))
    try:
        root = ElementTree.fromstring(text)
    except ParseError as error:
        raise InputError(f"the OPML is not well-formed: {error}", code="invalid_opml") from None
    except DefusedXmlException:
        raise InputError("the OPML declares entities, which are not read", code="invalid_opml") from None
    outlines: dict[str, Outline] = {}
    for element in root.iter():
        said = {name.lower(): value.strip() for name, value in element.attrib.items()}
        if url := said.get("xmlurl") or (said.get("type", "").lower() in ("rss", "atom") and said.get("url")):
            outlines.setdefault(url, Outline(url, " ".join((said.get("text") or said.get("title", "")).split())))
    if not outlines:
        raise InputError("the OPML names no feed", code="invalid_opml")
    limits.WEBFEEDS.check(len(outlines))
    return list(outlines.values())


def write_opml(outlines: Iterable[Outline]) -> str:
    root = Element("opml", version="2.0")
    SubElement(SubElement(root, "head"), "title").text = "Web feeds followed by likewire"
    body = SubElement(root, "body")
    for url, title in outlines:
        SubElement(body, "outline", type="rss", text=title, title=title, xmlUrl=url)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{as_xml(tostring(root, "unicode"))}\n'
