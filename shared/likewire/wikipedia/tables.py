"""Streams tables of two columns: title and category, title and linked title, or redirect and target.

They are CSV or TSV, packed or not. Titles may be URL-encoded, and lines that start with # are comments.
"""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote

import chardet

from likewire.errors import InputError
from likewire.text.decoding import without_controls
from likewire.wikipedia.facts import Fact, FactKind, unpacked
from likewire.wikipedia.names import page_title

_HEAD_BYTES = 1 << 20
_HEAD_LINES = 200
_HEADER_ROWS = 8
_HEADING = "(?:(?:link|page|article|vital|wikipedia)[ _-]?)?(?:{})(?:[ _-]?(?:title|name))?"
_TITLE = "article|title|page|name"
_COLUMNS = {
    FactKind.CATEGORY: (_TITLE, "category|categories|subject|topic|label"),
    FactKind.LINK: (f"source|from|{_TITLE}", "target|to|destination|link"),
    FactKind.REDIRECT: (f"source|from|redirect|alias|{_TITLE}", f"target|to|destination|{_TITLE}"),
}


def read_table(path: Path, kind: FactKind) -> Iterator[Fact]:
    found = False
    for pair in _pairs(path, kind):
        first, second = map(without_controls, pair)
        title = page_title(first)
        other = _category(second) if kind is FactKind.CATEGORY else page_title(second)
        if title and other:
            found = True
            if kind is not FactKind.REDIRECT:
                yield Fact(FactKind.ARTICLE, title)
            if kind is not FactKind.CATEGORY:
                yield Fact(FactKind.ARTICLE, other)
            yield Fact(kind, title, other)
    if not found:
        raise InputError(f"{path} has no row of two columns, parted by tabs, commas or semicolons", code="bad_table")


def _category(name: str) -> str:
    """A label, with / between its levels. Wikispeedia writes them as `subject.Science.Biology`."""
    name = " ".join(unquote(name).replace("_", " ").split()).removeprefix("Category:")
    levels = name.split(".")[1:] if name.startswith("subject.") else name.split("/")
    return "/".join(filter(None, map(str.strip, levels)))


def _encoding(path: Path) -> str:
    with unpacked(path) as stream:
        head = stream.read(_HEAD_BYTES)
    found = chardet.detect(head, max_bytes=_HEAD_BYTES, prefer_superset=True, exclude_encodings=("utf-7", "hz"))
    if (encoding := found["encoding"]) is None:
        raise InputError(f"{path} is not a text table. Save it as CSV or TSV", code="bad_table")
    return "utf-8" if head.isascii() and b"\0" not in head else encoding  # the rest of the file may not be ASCII


def _cells(line: str, separator: str) -> list[str]:
    """Each line is parsed alone: no title holds a line break, and a stray quote must not swallow the rows after it."""
    return [cell.strip(" \t\xa0") for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _layout(rows: list[list[str]], kind: FactKind, path: Path) -> tuple[int, list[int], int]:
    """How many rows come before the data, the two columns to read, and the number of columns."""
    for number, row in enumerate(rows[:_HEADER_ROWS]):
        first, second = (
            [place for place, cell in enumerate(row) if re.fullmatch(_HEADING.format(names), cell, re.I)]
            for names in _COLUMNS[kind]
        )
        if pair := next(([one, other] for one in first for other in second if one != other), None):
            return number + 1, pair, len(row)
    filled = sorted({place for row in rows for place, cell in enumerate(row) if cell})
    if len(filled) > 2:
        names = " and ".join(repr(each.split("|")[0]) for each in _COLUMNS[kind])
        raise InputError(f"{path} has {len(filled)} columns. Add a header that names {names}", code="bad_table")
    columns = filled if len(filled) == 2 else [0, 1]
    return next((n for n, row in enumerate(rows) if sum(map(bool, row)) > 1), 0), columns, columns[1] + 1


def _pairs(path: Path, kind: FactKind) -> Iterator[tuple[str, str]]:
    encoding = _encoding(path)
    with unpacked(path) as stream, io.TextIOWrapper(stream, encoding) as text:
        try:
            lines = (line for line in text if line.strip() and not line.startswith(("#", '"#', "sep=")))
            head = list(islice(lines, _HEAD_LINES))
            separator = max("\t;|,", key=lambda each: sum(len(_cells(line, each)) > 1 for line in head))
            skipped, columns, width = _layout([_cells(line, separator) for line in head], kind, path)
            for line in islice(chain(head, lines), skipped, None):
                row = _cells(line, separator)
                if row[-1].endswith("\n"):
                    raise InputError(f"{path}: the row {line.strip()[:200]!r} leaves a quote open", code="bad_table")
                if any(row[width:]):
                    raise InputError(
                        f"{path}: the row {line.strip()[:200]!r} has more than {width} columns. "
                        f"Put quotes around a name that holds {separator!r}",
                        code="bad_table",
                    )
                row += [""] * width
                yield row[columns[0]], row[columns[1]]
        except (UnicodeError, csv.Error) as error:
            raise InputError(f"{path} is not a table in {encoding}: {error}", code="bad_table") from error
