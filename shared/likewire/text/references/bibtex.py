"""BibTeX and BibLaTeX, through bibtexparser."""

import logging
import re

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import Block, Entry, ParsingFailedBlock

from likewire import limits
from likewire.text.decoding import with_unix_lines
from likewire.text.formats.latex import prose
from likewire.text.tables.columns import PartlyRead, Row, malformed

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # what it can't parse is reported here

_ENTRY = re.compile(r"@\w*+\s*+[{(]")
_ESCAPED = re.compile(r"\\url|[\\{}]")


def bibtex_rows(text: str) -> list[Row]:
    limits.BIBTEX_ENTRIES.check(sum(1 for _ in _ENTRY.finditer(text)))  # each takes a kilobyte, however short
    rows = []
    broken = []
    for block in parse_string(with_unix_lines(text)).blocks:
        # An entry that repeats a key or a field is sound enough.
        entry: Block | None = block
        while isinstance(entry, ParsingFailedBlock):
            entry = entry.ignore_error_block
        if entry is None:
            broken.append((block.start_line or 0) + 1)
        elif isinstance(entry, Entry):
            rows.append(_row(entry, enclosed=entry is not block))
    if broken:
        others = f", nor are {len(broken) - 1:,} more" if broken[1:] else ""
        raise PartlyRead(malformed(broken[0], f"this entry is not valid BibTeX{others}: check its braces"), rows)
    return rows


def _row(entry: Entry, *, enclosed: bool) -> Row:
    fields = {field.key.lower(): str(field.value).strip('"' if enclosed else "") for field in entry.fields}
    title = ": ".join(filter(None, (fields.get("title") or fields.get("booktitle"), fields.get("subtitle"))))
    link = _ESCAPED.sub("", fields.get("url") or fields.get("howpublished", ""))
    if not link and "arxiv" in (fields.get("archiveprefix") or fields.get("eprinttype", "")).lower():
        link = "https://arxiv.org/abs/" + _ESCAPED.sub("", fields.get("eprint", ""))
    return {
        "title": _plain(title),
        "abstract": _plain(fields.get("abstract", "")),
        "link": link,
        "doi": _ESCAPED.sub("", fields.get("doi", "")),
    }


def _plain(value: str) -> str:
    """Exports often leave the dollar sign of a price unescaped, and protect capitals with braces."""
    value = re.sub(r"(?<!\\)\$(?=\d[\d.,]*+(?:\s+[a-z]|[a-z]{0,2}[\s,.;)]))", r"\\$", value)
    return " ".join(prose(value.replace("}{", "}\\/{")).split())
