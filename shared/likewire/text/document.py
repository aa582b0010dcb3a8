"""A document, as every reader gives it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    title: str
    text: str  # all that is encoded; where a file's title is part of its content, as a mail's subject is, it is in here
    label: str | None = None
