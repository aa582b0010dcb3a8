"""The bits of a weighted code.

A code is one little-endian number of `size` bytes. Its fields, from the lowest bit:

    first topic | its confidence (4 bits) | second topic | its confidence (4 bits) | rank | `slots` low parts | zeros

The keywords are places in the first topic's list, in rising order. Each place is cut into a low part of `low_bits`,
stored as it is, and a high part. Unused slots come last, with the high part `buckets` and the low part 0. The high
parts never fall, so they are stored as the rank of that sequence among all such: the sum over slots i = 0, 1, ... of
C(high[i] + i, i + 1). This is within a bit or two of the least that a set of places can take, and every field fits a
machine word, so that whole batches decode with array operations.

Reading ignores a place that is past the list's end or not above all those before it, so a code needs only its header
and rank checked.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from likewire.errors import InputError
from likewire.model_file.codec import EMPTY_CODE
from likewire.model_file.ragged import Array

CONFIDENCE_BITS = 4
MOST_SLOTS = 16
_MOST_RANK_BITS = 63


class WeightedLayout:
    def __init__(self, topics: int, list_size: int, slots: int, low_bits: int) -> None:
        self.topics = topics
        self.list_size = list_size
        self.slots = slots
        self.low_bits = low_bits
        self.topic_bits = (topics - 1).bit_length()
        self.buckets = -(-list_size >> low_bits)
        self.ranks = math.comb(self.buckets + slots, slots)
        self.rank_bits = (self.ranks - 1).bit_length()
        self.rank_start = 2 * (self.topic_bits + CONFIDENCE_BITS)
        self.lows_start = self.rank_start + self.rank_bits
        self.bits = self.lows_start + slots * low_bits
        self.size = -(-self.bits // 8)

    def fits(self, budget: int) -> bool:
        return self.size <= budget and self.rank_bits <= _MOST_RANK_BITS

    @staticmethod
    def fitting(topics: int, list_size: int, slots: int, budget: int) -> "WeightedLayout | None":
        """The layout of so many keywords that is quickest to read, if the budget has room for any."""
        layouts = (
            WeightedLayout(topics, list_size, slots, low_bits) for low_bits in range(list_size.bit_length(), -1, -1)
        )
        return next((layout for layout in layouts if layout.fits(budget)), None)

    @staticmethod
    def fullest(topics: int, list_size: int, budget: int) -> "WeightedLayout":
        """The layout with the most keywords that the budget has room for."""
        for slots in range(min(MOST_SLOTS, list_size), 0, -1):
            if layout := WeightedLayout.fitting(topics, list_size, slots, budget):
                return layout
        least = WeightedLayout(topics, list_size, 1, 0).size
        raise InputError(f"a budget of {budget} bytes has no room for a keyword: this corpus needs {least} or more")

    @cached_property
    def _terms(self) -> Array:
        """What each high part adds to the rank, by slot."""
        highs = range(self.buckets + 1)
        return np.array([[math.comb(high + slot, slot + 1) for high in highs] for slot in range(self.slots)], np.int64)

    def write(self, topics: Array, confidences: Array, places: Array) -> list[bytes]:
        """`places` has a row of `slots` for each code, in any order, with -1 where a slot is unused."""
        places = np.sort(np.where(places < 0, self.buckets << self.low_bits, places))
        ranks = self._terms[np.arange(self.slots), places >> self.low_bits].sum(1)
        halves = topics.astype(np.int64) | confidences.astype(np.int64) << self.topic_bits
        headers = halves[:, 0] | halves[:, 1] << self.rank_start // 2
        lows = (places & (1 << self.low_bits) - 1)[:, ::-1]
        codes = []
        for header, rank, row in zip(headers.tolist(), ranks.tolist(), lows.tolist(), strict=True):
            number = 0
            for low in row:
                number = number << self.low_bits | low
            codes.append((number << self.lows_start | rank << self.rank_start | header).to_bytes(self.size, "little"))
        return codes

    def faults(self, codes: Sequence[bytes]) -> dict[int, str]:
        rows, limbs = self._limbs(codes)
        topics = self._topics(limbs)
        found = {}
        for wrong, reason in (
            (_field(limbs, self.bits, 8) != 0, "its last bits are not zero"),
            (_field(limbs, self.rank_start, self.rank_bits) >= self.ranks, "its keywords are no set of this model's"),
            (topics[0] == topics[1], "it names one topic twice"),
            (np.maximum(*topics) >= self.topics, "it names a topic that this model lacks"),
        ):
            found.update(dict.fromkeys(rows[wrong].tolist(), reason))
        if len(rows) < len(codes):
            for row, code in enumerate(codes):
                if len(code) != self.size and code != EMPTY_CODE:
                    found[row] = f"it has {len(code)} bytes, and this model's codes have {self.size}"
        return dict(sorted(found.items()))

    def read(self, codes: Sequence[bytes]) -> tuple[Array, Array, Array, Array]:
        """The rows of the codes that are not empty, and their topics, confidences and places, as `write` takes them."""
        rows, limbs = self._limbs(codes)
        confidences = [_field(limbs, half + self.topic_bits, CONFIDENCE_BITS) for half in (0, self.rank_start // 2)]
        ranks = _field(limbs, self.rank_start, self.rank_bits)
        places = np.empty((self.slots, len(rows)), np.int32)
        for slot in reversed(range(self.slots)):
            highs = self._terms[slot].searchsorted(ranks, "right") - 1
            ranks -= self._terms[slot][highs]
            places[slot] = highs << self.low_bits | _field(limbs, self.lows_start + slot * self.low_bits, self.low_bits)
        repeated = places[1:] <= np.maximum.accumulate(places[:-1])
        places[1:][repeated] = -1
        places[places >= self.list_size] = -1
        return rows, np.stack(self._topics(limbs), 1), np.stack(confidences, 1), places.T

    def _topics(self, limbs: Array) -> list[Array]:
        return [_field(limbs, half, self.topic_bits) for half in (0, self.rank_start // 2)]

    def _limbs(self, codes: Sequence[bytes]) -> tuple[Array, Array]:
        """The rows of the codes of full size, and those codes as three 64-bit words each, a column for each code."""
        rows = np.flatnonzero(np.fromiter(map(len, codes), np.int64, len(codes)) == self.size)
        whole = codes if len(rows) == len(codes) else [codes[row] for row in rows.tolist()]
        padded = np.zeros((len(rows), 24), np.uint8)
        padded[:, : self.size] = np.frombuffer(b"".join(whole), np.uint8).reshape(-1, self.size)
        return rows, np.ascontiguousarray(padded.view("<u8").T)


def _field(limbs: Array, start: int, width: int) -> Array:
    limb, shift = divmod(start, 64)
    values = limbs[limb] >> shift
    if shift + width > 64:
        values |= limbs[limb + 1] << 64 - shift
    field: Array = (values & (1 << width) - 1).view(np.int64)
    return field
