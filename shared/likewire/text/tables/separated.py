"""CSV, TSV and the like, as people and spreadsheets save them.

A cell that a spreadsheet would run as a formula is written after an apostrophe, which reading takes off again.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from likewire import limits
from likewire.errors import InputError
from likewire.text.tables.columns import NoTextColumn, RoleFinder, Roles, Row, holds_text, malformed, roles_of

_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 30  # lines; titles and notes may stand above it
_NO_LABEL = {"NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "None", "\\N", "-", "?"}
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@＝＋－＠])")
_STATED_SEPARATOR = re.compile(r'\s*"?sep=([^\r\n"])"?[,;\t]*[\r\n]', re.IGNORECASE)  # Excel's
_MOST_COLUMNS = 1000  # in which a header is looked for
_TITLE_CHARACTERS = 200  # above the header of a table that is saved as .txt

Line = tuple[int, list[str]]  # where a row begins, and its cells
Header = tuple[int, str, list[str]]  # its line, the separator, and its cells


def guard(cell: str) -> str:
    return f"'{cell}" if _needs_guard(cell) else cell


def _needs_guard(cell: str) -> bool:
    return _FORMULA.match(cell) is not None or cell.lstrip("'") in _NO_LABEL


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell


def separated_rows(text: str, find_roles: RoleFinder = roles_of) -> Iterator[Row]:
    text = _without_wrapping(text)
    if (found := _find_header(text, find_roles)) is None:
        return iter(_rows_without_header(text))
    number, separator, header = found
    return _rows(_lines(text, separator, after=number), found, find_roles(tuple(header)))


def rows_if_a_table(text: str) -> list[Row]:
    """Of a text file that is all table, as Excel's "Unicode Text" is. Prose with a table in it has none."""
    text = _without_wrapping(text)
    if (found := _find_header(text, roles_of)) is None:
        return []
    number, separator, header = found
    above = "".join(islice(io.StringIO(text[: limits.MIB], newline=None), number - 1))
    if len(header) < 2 or len(" ".join(above.split())) > _TITLE_CHARACTERS:
        return []
    roles = roles_of(tuple(header))
    lines = _lines(text, separator, after=number)
    if separator == "\t" or _STATED_SEPARATOR.match(text):
        first_text = min(places[0] for role, places in roles.items() if holds_text({role: places}))
        fits = all(len(cells) > max(1, first_text) for _, cells in lines)
    else:  # prose has commas too
        fits = len(roles) > 1 and all(len(cells) == len(header) for _, cells in lines)
    return list(_rows(lines, found, roles)) if fits else []


def sheet_rows(sheet: Sequence[tuple[int, Mapping[int, str]]]) -> Iterator[Row]:
    """Of a workbook's sheet, whose rows have their numbers, and their cells by column. None without a text column."""
    top = ((place, "", list(cells.values())) for place, (_, cells) in enumerate(sheet[:_HEADER_WITHIN]))
    if (found := _best_header(top, roles_of)) is None:
        return
    place, _, header = found
    number, named = sheet[place]
    roles = roles_of(tuple(header))
    if len(header) == 1 and "text" not in roles and any(len(cells) > 1 for _, cells in sheet[place:]):
        return  # a heading such as "Summary", above a table of something else
    _check_distinct(roles, header, number)
    columns = list(named)
    for _, cells in sheet[place + 1 :]:
        if cells != named:
            yield _known({role: cells.get(columns[places[0]], "") for role, places in roles.items()})


def _without_wrapping(text: str) -> str:
    """Without DOS's end mark, or the end of a Markdown fence. A fence's start is passed over as a title is."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_CHARACTERS.most))
    text = text.rstrip("\x1a")
    return text.rstrip().removesuffix("```") if text.lstrip().startswith("```") else text


def _check_distinct(roles: Roles, header: Sequence[str], line: int) -> None:
    for role, places in roles.items():
        if len(places) > 1:
            raise malformed(line, f"{len(places)} columns are named {header[places[0]]!r}: keep one as the {role}")


def _rows(lines: Iterable[Line], found: Header, roles: Roles) -> Iterator[Row]:
    number, separator, header = found
    _check_distinct(roles, header, number)
    names = [name.strip() for name in header]
    for line, cells in lines:
        if len(header) == 1:
            cells = [separator.join(cells)]
        elif any(cell.strip() for cell in cells[len(header) :]):
            why = f"it has {len(cells)} cells and the header has {len(header)}"
            raise malformed(line, f"{why}: put quotes around text that holds {separator!r}")
        if [cell.strip("\ufeff ") for cell in cells] != names:  # as in joined files
            yield _row(cells, roles)


def _row(cells: Sequence[str], roles: Roles) -> Row:
    return _known({role: cells[places[0]] for role, places in roles.items() if places[0] < len(cells)})


def _known(row: Row) -> Row:
    """Without a label that stands for none."""
    return {
        role: _unguard(cell)
        for role, cell in row.items()
        if role not in ("label", "tags") or cell.strip() not in _NO_LABEL
    }


def _separators(text: str) -> str:
    stated = _STATED_SEPARATOR.match(text)
    return (stated[1] if stated else "") + _SEPARATORS


def _find_header(text: str, find_roles: RoleFinder) -> Header | None:
    lines = islice(io.StringIO(text[: limits.MIB], newline=None), _HEADER_WITHIN)
    separators = _separators(text)
    candidates = (
        (
            number,
            separator,
            next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=separator != " ")),
        )
        for number, line in enumerate(lines, 1)
        for separator in separators
    )
    return _best_header(candidates, find_roles)


def _best_header(candidates: Iterable[Header], find_roles: RoleFinder) -> Header | None:
    """The one that names the most known columns, text among them."""
    best = None
    most = (0, False)
    for candidate in candidates:
        roles = find_roles(tuple(name[:40] for name in candidate[2][:_MOST_COLUMNS]))
        if holds_text(roles) and (fit := (len(roles), "text" in roles)) > most:
            best = candidate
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
        source, delimiter=separator, quotechar='"' if quoted else None, skipinitialspace=separator != " ", strict=True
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
    skipped = 1 if _STATED_SEPARATOR.match(text) or text.startswith("```") else 0
    for separator in _separators(text):
        try:
            rows = [cells for _, cells in _lines(text, separator, after=skipped)]
        except InputError:
            continue
        filled = sorted({place for cells in rows for place, cell in enumerate(cells) if cell.strip()})
        if len(filled) != 2 or any(len(cells) <= filled[1] for cells in rows):
            continue
        for label, body in (filled, filled[::-1]):
            counts = Counter(cells[label] for cells in rows)
            prose = sum(len(cells[body]) for cells in rows) >= 20 * len(rows)
            if prose and 2 * len(counts) <= len(rows) and max(map(len, counts)) <= 100:
                named = counts[rows[0][label]] == 1 and len(rows[0][body].split()) <= 2  # a header in other words
                return [_row(cells, {"label": [label], "text": [body]}) for cells in rows[named:]]
    first = text.lstrip()[:1000].splitlines()[:1]
    raise NoTextColumn(re.split(f"[{_SEPARATORS}]", first[0]) if first else [])
