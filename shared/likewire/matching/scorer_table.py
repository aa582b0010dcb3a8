"""The profiles of a matcher, by column. Each is a record of its own, so adding or removing one touches no other."""

import threading
from typing import Any

import numpy as np

from likewire.matching import records
from likewire.matching.rules import Rules
from likewire.matching.scorer import Scorer
from likewire.model_file.ragged import Array

_EVERY_TOPIC = (1 << 64) - 1


class ScorerTable:
    """`addresses` tells compiled code where each record is. A free column has no gates, so nothing reads its address.

    `gates` has two rows, for a code's first topic and for its later ones. A column's cell has the bit `topic % 64` of
    each topic that lets a code through to one of its interests.
    """

    def __init__(self) -> None:
        self.records: dict[int, bytes] = {}
        self.names: dict[int, tuple[str, ...]] = {}
        self.addresses = np.zeros(1, np.uintp)
        self.gates = np.zeros((2, 1), np.uint64)
        self.extending: set[int] = set()  # the columns for which added words count
        self.spellings: dict[int, dict[int, str]] = {}  # by column, where its interests have any
        self.respelling: set[int] = set()  # the columns whose spellings include a listed word's
        self.settled: dict[int, dict[int, bool]] = {}  # by a marked code's key, and then by column
        self._settled_keys: dict[int, list[int]] = {}
        self.rules: dict[int, Rules] = {}  # by column, where it has any
        self._free: list[int] = []
        self.tiling: object = None  # what the compiled search has made of the records
        self.tiling_lock = threading.Lock()
        self.changed: set[int] = set()  # the columns that were added or removed since

    def add(self, profile: Scorer) -> int:
        record = records.pack(profile)
        column = self._free.pop() if self._free else len(self.records)
        if column == len(self.addresses):
            self.addresses, self.gates = (np.hstack([old, np.zeros_like(old)]) for old in (self.addresses, self.gates))
        self.records[column] = record
        self.names[column] = tuple(interest.name for interest in profile.interests)
        self.addresses[column] = _address(record)
        for interest in profile.interests:
            bits = _all_bits(interest.allowed) if interest.gated else np.uint64(_EVERY_TOPIC)
            self.gates[: len(interest.thresholds), column] |= bits
            if interest.extend:
                self.extending.add(column)
            if interest.spellings:
                self.spellings.setdefault(column, {}).update(interest.spellings)
                if min(interest.spellings) < profile.stream.model.vocabulary.listed:
                    self.respelling.add(column)
        for key, right in profile.settled.items():
            self.settled.setdefault(key, {})[column] = right
            self._settled_keys.setdefault(column, []).append(key)
        if rules := profile.rules:
            self.rules[column] = rules
        self._note_change(column)
        return column

    def remove(self, column: int) -> None:
        if column not in self.records:
            raise KeyError(column)
        self.gates[:, column] = 0
        del self.records[column], self.names[column]
        self.extending.discard(column)
        self.spellings.pop(column, None)
        self.respelling.discard(column)
        self.rules.pop(column, None)
        for key in self._settled_keys.pop(column, ()):
            del self.settled[key][column]
            if not self.settled[key]:
                del self.settled[key]
        self._free.append(column)
        self._note_change(column)

    def _note_change(self, column: int) -> None:
        if self.tiling is not None:
            self.changed.add(column)

    def candidates(self, topics: Array) -> Array:
        """In rising order, the columns that may match some code of these topics."""
        first, later = self.gates[:, : len(self.records) + len(self._free)]
        wanted = first & _all_bits(topics[:, 0]) != 0
        if later.max(initial=0):
            wanted |= later & _all_bits(topics[:, 1:]) != 0
        return np.flatnonzero(wanted)

    def admitted(self, column: int, topics: Array) -> Array:
        """The rows of the codes that the column may match, given their topics."""
        gates = self.gates[np.minimum(np.arange(topics.shape[1]), 1), column]
        return np.flatnonzero((topic_bits(topics) & gates).any(1))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"tiling": None, "tiling_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy, such as a worker process is handed, has its records at other addresses."""
        self.__dict__.update(state, tiling_lock=threading.Lock())
        for column, record in self.records.items():
            self.addresses[column] = _address(record)


def topic_bits(topics: Array) -> Array:
    return np.uint64(1) << (topics & 63).astype(np.uint64)


def _all_bits(topics: Array) -> np.uint64:
    bits: np.uint64 = np.bitwise_or.reduce(topic_bits(topics), axis=None)
    return bits


def _address(record: bytes) -> int:
    return np.frombuffer(record, np.uint8).ctypes.data
