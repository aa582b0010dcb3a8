"""CSV, TSV and the like, as people and spreadsheets save them.

A cell that a spreadsheet would run as a formula is written after an apostrophe, which reading takes off again.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from likewire import limits
from likewire.errors import InputError
from likewire.text.tables.columns import NoTextColumn, Row, holds_text, malformed, roles_of

_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 30  # lines; titles and notes may stand above it
_NO_LABEL = {"NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "None", "\\N", "-", "?"}
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@＝＋－＠])")

Line = tuple[int, list[str]]  # where a row begins, and its cells


def guard(cell: str) -> str:
    return f"'{cell}" if _needs_guard(cell) else cell


def _needs_guard(cell: str) -> bool:
    return _FORMULA.match(cell) is not None or cell.lstrip("'") in _NO_LABEL


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell


def separated_rows(text: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_CHARACTERS.most))
    text = text.rstrip("\x1a")
    if (found := _find_header(text)) is None:
        yield from _rows_without_header(text)
        return
    number, separator, header = found
    roles = roles_of(tuple(header))
    for role, places in roles.items():
        if len(places) > 1:
            raise malformed(number, f"{len(places)} columns are named {header[places[0]]!r}: keep one as the {role}")
    for line, cells in _lines(text, separator, after=number):
        if len(header) == 1:
            cells = [separator.join(cells)]
        elif any(cell.strip() for cell in cells[len(header) :]):
            why = f"it has {len(cells)} cells and the header has {len(header)}"
            raise malformed(line, f"{why}: put quotes around text that holds {separator!r}")
        if [cell.strip("\ufeff ") for cell in cells] != [name.strip() for name in header]:  # as in joined files
            yield _row(cells, roles)


def _row(cells: Sequence[str], roles: Mapping[str, list[int]]) -> Row:
    row = {role: cells[places[0]] for role, places in roles.items() if places[0] < len(cells)}
    if row.get("label", "").strip() in _NO_LABEL:
        del row["label"]
    return {role: _unguard(cell) for role, cell in row.items()}


def _find_header(text: str) -> tuple[int, str, list[str]] | None:
    """The line and the separator that name the most known columns, text among them."""
    best = None
    most = (0, False)
    for number, line in enumerate(islice(io.StringIO(text[: limits.MIB], newline=None), _HEADER_WITHIN), 1):
        for separator in _SEPARATORS:
            header = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
            roles = roles_of(tuple(name[:40] for name in header[:1000]))
            if holds_text(roles) and (fit := (len(roles), "text" in roles)) > most:
                best = (number, separator, header)
                most = fit
    return best


def _lines(text: str, separator: str, after: int = 0) -> list[Line]:
    try:
        return _split(text, separator, after, quoted=True)
    except InputError:
        if separator != "\t":
            raise
        return _split(text, separator, after, quoted=False)  # much TSV has no quoting, and text may begin with a quote


def _split(text: str, separator: str, after: int, *, quoted: bool) -> list[Line]:
    source = islice(io.StringIO(text, newline=""), after, None)
    reader = csv.reader(
        source, delimiter=separator, quotechar='"' if quoted else None, skipinitialspace=True, strict=True
    )
    lines = []
    start = after + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                lines.append((start, cells))
            start = after + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(f"line {start}: {limits.TEXT_CHARACTERS.refusal()}", code="limit_exceeded") from error
        raise malformed(start, 'a quoted cell does not end where it should: write a quote inside it as ""') from error
    return lines


def _rows_without_header(text: str) -> list[Row]:
    """Two columns explain themselves, if one holds a few short values again and again, and the other holds prose."""
    for separator in _SEPARATORS:
        try:
            rows = [cells for _, cells in _lines(text, separator)]
        except InputError:
            continue
        if not rows or any(len(cells) != 2 for cells in rows):
            continue
        for label, body in ((0, 1), (1, 0)):
            counts = Counter(cells[label] for cells in rows)
            prose = sum(len(cells[body]) for cells in rows) >= 20 * len(rows)
            if prose and 2 * len(counts) <= len(rows) and max(map(len, counts)) <= 100:
                named = counts[rows[0][label]] == 1 and len(rows[0][body].split()) <= 2  # a header in other words
                return [_row(cells, {"label": [label], "text": [body]}) for cells in rows[named:]]
    first = text.lstrip()[:1000].splitlines()[:1]
    raise NoTextColumn(re.split(f"[{_SEPARATORS}]", first[0]) if first else [])
