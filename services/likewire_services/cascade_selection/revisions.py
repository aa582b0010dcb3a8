"""What a document that arrives does to the one of the same identity that came before. No I/O."""

from enum import IntEnum
from typing import NamedTuple

NO_VERSION = -1


class EntryKind(IntEnum):
    IGNORED = 0  # in a stored batch: an item that changed nothing
    DOCUMENT = 1
    WITHDRAWAL = 2


class DocumentState(NamedTuple):
    kind: int
    check: int  # the part of the document's key that the index leaves out
    fingerprint: int  # of the model, the code and what describes it
    text_fingerprint: int  # the same with the text in place of model and code; 0 if no text was sent
    version: int
    rank: int  # its first origin


def is_stale(arriving: DocumentState, current: DocumentState) -> bool:
    if NO_VERSION not in (arriving.version, current.version):
        if arriving.version != current.version:
            return arriving.version < current.version
        if arriving.kind != current.kind:
            # Only a higher version brings a withdrawn document back, so that a late retry cannot.
            return current.kind == EntryKind.WITHDRAWAL
    return arriving.rank < current.rank


def is_unchanged(arriving: DocumentState, current: DocumentState) -> bool:
    same_text = arriving.text_fingerprint != 0 and arriving.text_fingerprint == current.text_fingerprint
    return arriving.kind == current.kind == EntryKind.DOCUMENT and (
        same_text or arriving.fingerprint == current.fingerprint
    )


def resolve_revision(arriving: DocumentState, current: DocumentState) -> tuple[bool, DocumentState]:
    """Whether the arrival takes the current one's place, and the document's state afterwards."""
    if is_stale(arriving, current):
        return False, current
    marks = {"version": max(arriving.version, current.version), "rank": max(arriving.rank, current.rank)}
    if is_unchanged(arriving, current):
        return False, current._replace(text_fingerprint=arriving.text_fingerprint or current.text_fingerprint, **marks)
    return True, arriving._replace(**marks)
