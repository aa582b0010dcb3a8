"""Where each space's withdrawn and superseded documents lie, so that matches can be counted without opening a batch."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from likewire.messages.cursor import Positions
from likewire.messages.matches import MatchArray
from likewire.model_file.ragged import Array

MOST_PARTITIONS = 256
_NONE = np.zeros(0, np.int64)


def places_of(matches: MatchArray) -> Array:
    """One number for each match's document."""
    places: Array = matches["position"] * MOST_PARTITIONS + matches["partition"]
    return places


def is_among(places: Array, rising: Array) -> NDArray[np.bool_]:
    if not len(rising):
        return np.zeros(len(places), bool)
    found: NDArray[np.bool_] = rising.take(rising.searchsorted(places), mode="clip") == places
    return found


class DeadDocuments:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()  # by space, since the start. It never falls
        self._sorted: dict[str, Array] = {}
        self._added: defaultdict[str, array[int]] = defaultdict(partial(array, "q"))

    def add(self, space: str, partition: int, positions: Iterable[int]) -> None:
        self._added[space].extend(position * MOST_PARTITIONS + partition for position in positions)
        self.counts[space] += 1

    def of(self, space: str) -> Array:
        """Their places, rising. The array never changes, so a thread may read it."""
        if added := self._added.pop(space, None):
            self._sorted[space] = np.sort(np.concatenate([self._sorted.get(space, _NONE), added]), kind="stable")
        return self._sorted.get(space, _NONE)

    def forget(self, space: str, oldest: Positions) -> None:
        places = self.of(space)
        positions, partitions = np.divmod(places, MOST_PARTITIONS)
        self._sorted[space] = places[positions >= np.array(oldest)[partitions]]
