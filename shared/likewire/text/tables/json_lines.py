"""JSON Lines, and the same objects indented or in an array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from likewire.text.tables.columns import NoTextColumn, RoleFinder, Row, holds_text, malformed

# Also comments, Markdown's fences, and the byte-order marks of files that were joined end to end.
BETWEEN_VALUES = r"(?:[\s,\ufeff\x1a]++|(?:#|//|```)[^\r\n]*+)*+"
_NEXT_VALUE = re.compile(rf"{BETWEEN_VALUES}(?=.)")
_SURROGATES = re.compile("[\ud800-\udfff]")


def json_rows(text: str, for_labels: bool, find_roles: RoleFinder) -> Iterator[Row]:
    first_keys: list[str] = []
    has_text = False
    for start, value in _values(text):
        for record in _records(value, find_roles):
            try:
                row = _row(record, for_labels, find_roles)
            except ValueError as error:
                raise malformed(_line_at(text, start), str(error)) from error
            first_keys = first_keys or list(record)
            has_text = has_text or holds_text(row)
            yield row
    if not has_text:
        raise NoTextColumn(first_keys)


def _values(text: str) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(strict=False)
    end = 0
    while found := _NEXT_VALUE.match(text, end):
        try:
            value, end = decoder.raw_decode(text, found.end())
        except (ValueError, RecursionError) as error:
            why = error.msg.removesuffix(" at").lower() if isinstance(error, json.JSONDecodeError) else "too large"
            raise malformed(_line_at(text, found.end()), f"this is not valid JSON ({why})") from error
        yield found.end(), value


def _records(value: Any, find_roles: RoleFinder) -> list[Any]:
    """One object, an array of them, or an array under the one key that holds objects."""
    if isinstance(value, dict) and not holds_text(find_roles(tuple(value))):
        arrays = [each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        return arrays[0] if len(arrays) == 1 else [value]
    return value if isinstance(value, list) else [value]


def _row(record: Any, for_labels: bool, find_roles: RoleFinder) -> Row:
    if not isinstance(record, dict):
        raise ValueError("each document must be a JSON object")
    values = list(record.values())
    cells = {role: values[places[0]] for role, places in find_roles(tuple(record)).items()}
    if not for_labels:
        cells = {role: cell for role, cell in cells.items() if role not in ("label", "tags") or not _is_nested(cell)}
    return {role: _cell(role, value) for role, value in cells.items()}


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def _cell(role: str, value: Any) -> str:
    if isinstance(value, list) and not any(map(_is_nested, value)):
        if role == "label" and len(value) > 1:
            raise ValueError(f"a document has one label, but this has {len(value)}: keep one, or join levels with /")
        return "\n".join(_cell(role, item) for item in value)
    if _is_nested(value):
        if role in ("id", "title", "link", "doi", "pmid"):
            return ""
        raise ValueError(f"the {role} must be a string, not an object")
    if value is None or value != value:  # NaN, as pandas writes an empty cell
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return _SURROGATES.sub("\ufffd", str(value))


def _line_at(text: str, place: int) -> int:
    return text.count("\n", 0, place) + 1
