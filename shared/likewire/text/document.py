"""A document, as every reader gives it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    title: str
    text: str  # all that is encoded: it repeats a title that is part of the content, as a mail's subject is
    label: str | None = None
    path: Path | None = field(default=None, compare=False)  # the file that it came from, for its owner's eyes
    url: str | None = None  # the link that a bibliographic record gives
    row: int | None = field(default=None, compare=False)  # its number among the rows or records of its file
    tags: tuple[str, ...] = field(default=(), compare=False)  # those that its label was chosen from, if any


def with_distinct_ids(documents: Iterable[Document]) -> Iterator[Document]:
    """A repeated id gets ~2, ~3 and so on, so that no document passes for a revision of another."""
    uses: dict[str, int] = {}
    for document in documents:
        free = document.id
        while free in uses:
            uses[document.id] += 1
            free = f"{document.id}~{uses[document.id]}"
        uses[free] = 1
        yield document if free == document.id else replace(document, id=free)
