"""The bytes of a `pks` code.

A code is the single byte 0, or one segment for each cascade level at which the text has a keyword, the lowest first:

    2 bytes, big-endian   (level - 1) * 4096 + topic
    ceil(n / 8) bytes     a bit for each of the n keywords of that topic's list at that level, the lowest bit first

Invariants: levels rise from segment to segment; a mask has at least one bit set, and none past the end of its list;
nothing follows the last segment; the whole is within the model's budget.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from likewire.model_file.codec import EMPTY_CODE
from likewire.model_file.ragged import Array

TOPIC_BITS = 12
HEADER = 2


class Segment(NamedTuple):
    level: int  # from 0
    topic: int
    mask: int


class Column(NamedTuple):
    """The segments that stand at one place in many codes: all the first ones, all the second ones, and so on."""

    rows: Array
    levels: Array
    topics: Array
    masks: Array  # uint64


def capacity(budget: int) -> int:
    """The most keywords in a list. At 20 bytes it is 40, and a code has room for three lists of the usual length."""
    return max(0, min(2 * budget, 8 * (budget - HEADER)))


class PksLayout:
    def __init__(self, sizes: Sequence[Sequence[int]], budget: int) -> None:
        """`sizes` has the length of each list, by level and then topic."""
        self.sizes = sizes
        self.budget = budget
        self._size_of_header = np.zeros(1 << 16, np.int64)
        for level, of_level in enumerate(sizes):
            self._size_of_header[level << TOPIC_BITS :][: len(of_level)] = of_level

    def write(self, segments: Iterable[Segment]) -> bytes:
        """As many of the segments as fit. None is skipped, since a level's topic may exclude the levels after it."""
        code = b""
        for level, topic, mask in segments:
            header = (level << TOPIC_BITS | topic).to_bytes(HEADER, "big")
            piece = header + mask.to_bytes((self.sizes[level][topic] + 7) // 8, "little")
            if len(code) + len(piece) > self.budget:
                break
            code += piece
        return code or EMPTY_CODE

    def read(self, codes: Sequence[bytes]) -> tuple[list[Column], dict[int, str]]:
        """The segments of the codes, and the places of the malformed codes with the reason for each."""
        lengths = np.fromiter(map(len, codes), np.int64, len(codes))
        data = b"".join([*codes, bytes(16)])
        octets = np.frombuffer(data, np.uint8)
        eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # the 64 bits that start at each byte
        ends = np.cumsum(lengths)
        faults = dict.fromkeys(np.flatnonzero(lengths == 0).tolist(), "it is empty")
        faults |= dict.fromkeys(np.flatnonzero(lengths > self.budget).tolist(), f"it is over {self.budget} bytes")
        blank = (lengths == 1) & (octets[ends - lengths] == 0)
        rows = np.flatnonzero((lengths > 0) & (lengths <= self.budget) & ~blank)
        places = (ends - lengths)[rows]
        last_levels = np.full(len(rows), -1)
        columns = []
        while len(rows):
            headers = octets[places].astype(np.int64) << 8 | octets[places + 1]
            levels = headers >> TOPIC_BITS
            sizes = self._size_of_header[headers]
            widths = (sizes + 7) >> 3
            masks = eights[places + HEADER] & ((1 << 8 * widths) - 1).astype(np.uint64)
            left = ends[rows] - places - HEADER - widths
            sound = np.ones(len(rows), bool)
            for wrong, reason in (
                (left < 0, "it is cut short"),
                (sizes == 0, "it names a keyword list that the model lacks"),
                (levels <= last_levels, "its levels are out of order"),
                (masks == 0, "it has a topic with no keyword"),
                (masks >> sizes.astype(np.uint64) != 0, "it has a keyword past the end of its list"),
            ):
                faults |= dict.fromkeys(rows[wrong & sound].tolist(), reason)
                sound &= ~wrong
            columns.append(Column(rows[sound], levels[sound], (headers % (1 << TOPIC_BITS))[sound], masks[sound]))
            more = sound & (left > 0)
            rows = rows[more]
            places = (places + HEADER + widths)[more]
            last_levels = levels[more]
        return columns, dict(sorted(faults.items()))
