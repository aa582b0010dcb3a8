"""A reader's place in its feed.

A position is `origin * STRIDE + item`: the first item of a partition of `submissions` that is still unread.
Origins are the same on every replica, so a cursor is too. It never moves back.

As text it is URL-safe base64 of: a version byte, the logs' identity, and each partition's position as a varint.
"""

import base64
from binascii import b2a_base64
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from likewire.errors import InputError

STRIDE = 1024  # more than a batch's items
IDENTITY_BYTES = 8
_VERSION = b"\x01"
_URL_SAFE = bytes.maketrans(b"+/", b"-_")
_LONGEST = 4096

Positions = tuple[int, ...]


def at_offsets(offsets: Sequence[int]) -> Positions:
    return tuple(offset * STRIDE for offset in offsets)


def reached(positions: Positions, goal: Positions) -> bool:
    return all(mine >= theirs for mine, theirs in zip(positions, goal, strict=True))


def latest(*many: Positions) -> Positions:
    return tuple(map(max, zip(*many, strict=True)))


def earliest(*many: Positions) -> Positions:
    return tuple(map(min, zip(*many, strict=True)))


@lru_cache(maxsize=4096)  # from one notification's cursor to the next, only one position moves
def _varint(position: int) -> bytes:
    data = bytearray()
    while position > 0x7F:
        data.append(position & 0x7F | 0x80)
        position >>= 7
    data.append(position)
    return bytes(data)


def encode_cursor(identity: bytes, positions: Iterable[int]) -> bytes:
    return b2a_base64(b"".join([_VERSION, identity, *map(_varint, positions)])).translate(_URL_SAFE, b"=\n")


class Cursor(NamedTuple):
    identity: bytes
    positions: Positions

    def __str__(self) -> str:
        return encode_cursor(*self).decode()

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        malformed = InputError("the cursor is malformed: pass one back exactly as it came", code="malformed_cursor")
        try:
            data = base64.urlsafe_b64decode(text[:_LONGEST] + "==")
        except ValueError:
            raise malformed from None
        positions = []
        position = 0
        shift = 0
        for byte in data[1 + IDENTITY_BYTES :]:
            position = position | (byte & 0x7F) << shift
            shift = shift + 7
            if byte < 0x80:
                positions.append(position)
                position = shift = 0
        cursor = cls(data[1 : 1 + IDENTITY_BYTES], tuple(positions))
        # Writing it again catches another version, stray characters and a cut varint at once.
        if not positions or max(positions) >> 63 or str(cursor) != text:
            raise malformed
        return cursor
