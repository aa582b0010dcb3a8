"""Records with a tag before each field: RIS, MEDLINE, EndNote's tagged form and Web of Science's plain text.

They differ only in the shape and names of their tags, so one parser reads them all.
"""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from likewire.text.tables.columns import Row


class _Dialect(NamedTuple):
    field: re.Pattern[str]
    first: str  # the tag that begins a record
    tags: dict[str, str]  # for each role, in order of preference


_DIALECTS = {
    "TY ": _Dialect(
        re.compile(r"([A-Z][A-Z0-9]) {1,2}[-–](?: |$)"),
        "TY",
        {"title": "TI T1 CT BT ST", "abstract": "AB N2", "link": "UR", "doi": "DO"},
    ),
    "PMID-": _Dialect(
        re.compile(r"(?=.{4}[-–])([A-Z]{2,4}) *[-–](?: |$)"),
        "PMID",
        {"title": "TI BTI", "abstract": "AB OAB", "pmid": "PMID"},
    ),
    "%0 ": _Dialect(re.compile(r"%(\S)(?: |$)"), "0", {"title": "T", "abstract": "X", "link": "U", "doi": "R"}),
    "PT ": _Dialect(re.compile(r"([A-Z][A-Z0-9])(?: |$)"), "PT", {"title": "TI", "abstract": "AB", "doi": "DI"}),
}
_FIRST_TAG = re.compile(rf"(?:^|\r)[ \t]*({'|'.join(_DIALECTS)})", re.MULTILINE)


def tagged_rows(text: str) -> Iterator[Row]:
    text = text.replace("\u00a0", " ")
    if (first := _FIRST_TAG.search(text)) is None:
        return
    dialect = _DIALECTS[first[1]]
    for record in _records(text[first.start(1) :], dialect):
        row = {}
        for role, tags in dialect.tags.items():
            lines = next(filter(None, map(record.get, tags.split())), [""])
            row[role] = " ".join(lines) if role in ("title", "abstract") else lines[0]
        yield row


def _records(text: str, dialect: _Dialect) -> Iterator[dict[str, list[str]]]:
    """The lines under each tag. A line with no tag goes on from the one above, and a record needs no end mark."""
    record: dict[str, list[str]] = {}
    tag = ""
    for line in io.StringIO(text, newline=None):
        value = line.rstrip().lstrip("\ufeff")  # as in joined files
        if field := dialect.field.match(value):
            tag = field[1]
            value = value[field.end() :]
            if tag == dialect.first and record:
                yield record
                record = {}
        if value := value.strip():
            record.setdefault(tag, []).append(value)
    yield record
