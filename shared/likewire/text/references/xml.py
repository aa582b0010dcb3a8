"""The XML that EndNote, Mendeley and Zotero export for EndNote, and PubMed's."""

import io
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import iterparse

from likewire.text.formats import damaged
from likewire.text.tables.columns import Row

_PUBMED = {"title": ".//ArticleTitle", "abstract": ".//Abstract/AbstractText", "pmid": "*/PMID"}
_FIELDS = {
    "record": {
        "title": "titles/title",
        "abstract": "abstract",
        "link": "urls/*/url",
        "doi": "electronic-resource-num",
    },
    "PubmedArticle": _PUBMED,
    "PubmedBookArticle": _PUBMED,
}


def xml_rows(text: str) -> Iterator[Row]:
    try:
        for _, element in iterparse(io.StringIO(text.lstrip())):
            if fields := _FIELDS.get(element.tag):
                yield {role: _text(element, path) for role, path in fields.items()}
                element.clear()
    except (ParseError, ValueError) as error:
        raise damaged("it is not sound XML") from error


def _text(record: Element, path: str) -> str:
    return " ".join("".join(field.itertext()).strip() for field in record.iterfind(path))
