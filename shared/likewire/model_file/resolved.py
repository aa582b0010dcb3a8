"""Codes read back into topics and keywords, as columns. This is what is archived and matched.

Invariants:
- Column `j` of `topics` is the topic of cascade level `j + 1`, or NO_TOPIC. A weighted code has its best topic in the
  first column and its runner-up in the second.
- A keyword's mark is its cascade level, less one, plus ADDED if extension put it there. No row holds a word twice.
- The numbers mean something only to the model that resolved them.

Packed form, little-endian: version (8 bits), topic columns (8), whether marks follow (8), place dimensions (8), rows
(32); then topics (16 each, signed), keywords in each row (16 each), the low halves of words (16 each), confidences (8
each), marks (8 each). That is version 1, in which codes with no places are still written. Version 2 adds bit 16 of each
word (1 each, to a whole byte) and the places (8 each, signed).
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from likewire.errors import InputError, check_version
from likewire.model_file.ragged import Array, gather, starts_of

VERSION = 2
NO_TOPIC = -1
FULL_CONFIDENCE = 15
MOST_LEVELS = 4
LEVEL_BITS = 0x7F
ADDED = 0x80
_HEADER = struct.Struct("<BB?BI")


@dataclass(frozen=True, slots=True, eq=False)
class Resolved:
    topics: Array  # int16, rows by levels
    confidences: Array  # uint8, the same shape, from 0 to FULL_CONFIDENCE
    starts: Array  # int64: row i has words[starts[i]:starts[i + 1]]
    words: Array  # uint16, or uint32 under the general method
    marks: Array  # uint8, one for each word
    places: Array | None = None  # int8, rows by dimensions: where a stream puts each code
    meanings: Array | None = None  # int8, found on the way there. Never packed or joined: it can find them again

    def __len__(self) -> int:
        return len(self.topics)

    def take(self, rows: ArrayLike | slice) -> "Resolved":
        if isinstance(rows, slice):
            first, end, step = rows.indices(len(self))
            if step != 1 or end < first:
                return self.take(np.arange(first, end, step))
            values = slice(self.starts[first], self.starts[end])
            return self._part(rows, self.starts[first : end + 1] - values.start, values)
        chosen = np.asarray(rows)
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.int64, copy=False)
        starts, span = gather(self.starts, chosen)
        return self._part(chosen, starts, span)

    def _part(self, rows: Array | slice, starts: Array, span: Array | slice) -> "Resolved":
        placed = (None if vectors is None else vectors[rows] for vectors in (self.places, self.meanings))
        return Resolved(self.topics[rows], self.confidences[rows], starts, self.words[span], self.marks[span], *placed)

    @staticmethod
    def empty(columns: int = 1) -> "Resolved":
        topics = np.zeros((0, columns), np.int16)
        marks = np.zeros(0, np.uint8)
        return Resolved(topics, topics.astype(np.uint8), np.zeros(1, np.int64), np.zeros(0, np.uint16), marks)

    @staticmethod
    def join(pieces: Sequence["Resolved"]) -> "Resolved":
        filled = [piece for piece in pieces if len(piece)] or list(pieces[:1])
        if len(filled) <= 1:
            return filled[0] if filled else Resolved.empty()
        places = [piece.places for piece in filled if piece.places is not None]
        return Resolved(
            np.concatenate([piece.topics for piece in filled]),
            np.concatenate([piece.confidences for piece in filled]),
            starts_of(np.concatenate([piece.starts[1:] - piece.starts[:-1] for piece in filled])),
            np.concatenate([piece.words for piece in filled]),
            np.concatenate([piece.marks for piece in filled]),
            np.concatenate(places) if places else None,
        )

    def pack(self) -> bytes:
        marked = bool(self.marks.any())
        columns = [self.topics.astype("<i2"), np.diff(self.starts).astype("<u2"), self.words.astype("<u2")]
        columns += [self.confidences, self.marks] if marked else [self.confidences]
        dimensions = 0
        if self.places is not None:
            dimensions = self.places.shape[1]
            columns += [np.packbits(self.words > 0xFFFF), self.places]
        header = _HEADER.pack(VERSION if dimensions else 1, self.topics.shape[1], marked, dimensions, len(self))
        return b"".join([header, *(column.tobytes() for column in columns)])

    @staticmethod
    def unpack(data: bytes) -> "Resolved":
        check_version("a batch of resolved codes", data[0] if len(data) else 0, VERSION)
        place = _HEADER.size

        def column(kind: str, count: int) -> Array:
            nonlocal place
            values = np.frombuffer(data, kind, count, place)
            place += values.nbytes
            return values

        try:
            version, width, marked, dimensions, rows = _HEADER.unpack_from(data)
            topics = column("<i2", rows * width).reshape(rows, width)
            starts = starts_of(column("<u2", rows))
            words = column("<u2", int(starts[-1]))
            confidences = column("u1", rows * width).reshape(rows, width)
            marks = column("u1", len(words)) if marked else np.zeros(len(words), np.uint8)
            places = None
            if dimensions:
                words = (
                    words | np.unpackbits(column("u1", len(words) + 7 >> 3), count=len(words)).astype(np.uint32) << 16
                )
                places = column("i1", rows * dimensions).reshape(rows, dimensions)
        except (ValueError, struct.error):
            raise InputError("the resolved codes are cut short", code="malformed_code") from None
        if version != (VERSION if dimensions else 1) or place != len(data) or not 1 <= width <= MOST_LEVELS:
            raise InputError("the resolved codes are damaged", code="malformed_code")
        return Resolved(topics, confidences, starts, words, marks, places)
