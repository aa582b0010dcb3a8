"""What a document that arrives does to the one of the same identity that came before. No I/O."""

from enum import IntEnum
from typing import NamedTuple

NO_VERSION = -1


class Kind(IntEnum):
    IGNORED = 0  # in a stored batch: an item that changed nothing
    DOCUMENT = 1
    WITHDRAWAL = 2


class State(NamedTuple):
    kind: int
    check: int  # the part of the document's key that the index leaves out
    fingerprint: int  # of the model, the code and what describes it
    text_fingerprint: int  # the same with the text in place of model and code; 0 if no text was sent
    version: int
    rank: int  # its first origin


def is_stale(arriving: State, current: State) -> bool:
    if NO_VERSION not in (arriving.version, current.version):
        if arriving.version != current.version:
            return arriving.version < current.version
        if arriving.kind != current.kind:
            # Only a higher version brings a withdrawn document back, so that a late retry cannot.
            return current.kind == Kind.WITHDRAWAL
    return arriving.rank < current.rank


def is_unchanged(arriving: State, current: State) -> bool:
    same_text = arriving.text_fingerprint != 0 and arriving.text_fingerprint == current.text_fingerprint
    return arriving.kind == current.kind == Kind.DOCUMENT and (same_text or arriving.fingerprint == current.fingerprint)


def settle(arriving: State, current: State) -> tuple[bool, State]:
    """Whether the arrival takes the current one's place, and the document's state afterwards."""
    if is_stale(arriving, current):
        return False, current
    marks = {"version": max(arriving.version, current.version), "rank": max(arriving.rank, current.rank)}
    if is_unchanged(arriving, current):
        return False, current._replace(text_fingerprint=arriving.text_fingerprint or current.text_fingerprint, **marks)
    return True, arriving._replace(**marks)
