"""Cells that list several tags, where a document has one label."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from likewire.text.document import Document

_LIST = re.compile(r"""\[\s*(?:["'].*["']\s*)?\]""", re.DOTALL)  # as pandas writes one
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")
_STRONG_SEPARATOR = re.compile(r"[;|\n]")


def with_one_label(documents: Sequence[Document], *, listed: bool) -> Iterator[Document]:
    """Of its tags, each document gets the commonest in the table, which makes the fewest and largest topics.

    Unless the column's name says that tags are `listed`, a cell is split only if other cells bear that out, since one
    label may be "Food, drink".
    """
    cells = Counter(document.label for document in documents if document.label)
    tags = {cell: _pieces(cell) for cell in cells}
    if not listed:
        spread = Counter(piece for pieces in tags.values() for piece in pieces)
        tags = {cell: pieces if _is_a_list(cell, pieces, cells, spread) else [cell] for cell, pieces in tags.items()}
    uses: Counter[str] = Counter()
    for cell, pieces in tags.items():
        uses.update(dict.fromkeys(map(str.lower, pieces), cells[cell]))
    for document in documents:
        if document.label and (own := tags[document.label]) != [document.label]:
            label = min(own, key=lambda tag: (-uses[tag.lower()], tag.lower()), default=None)
            yield replace(document, label=label, tags=tuple(own))
        else:
            yield document


def _pieces(cell: str) -> list[str]:
    if _LIST.fullmatch(cell):
        pieces = [double or single for double, single in _QUOTED.findall(cell)]
    elif cell.startswith("#") and " #" in cell:
        pieces = cell.replace(",", " ").split()
    else:
        pieces = _STRONG_SEPARATOR.split(cell) if _STRONG_SEPARATOR.search(cell) else cell.split(",")
    return list(dict.fromkeys(filter(None, map(str.strip, pieces))))


def _is_a_list(cell: str, pieces: list[str], cells: Collection[str], spread: Counter[str]) -> bool:
    if _LIST.fullmatch(cell):
        return True
    if _STRONG_SEPARATOR.search(cell):
        return any(spread[piece] > 1 for piece in pieces)
    return len(pieces) > 1 and all(piece in cells for piece in pieces)
