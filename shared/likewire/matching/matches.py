"""What a matcher finds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from likewire.model_file.ragged import Array

KINDS = (np.int32, np.int32, np.int8, np.int8, np.float64)  # small, since a batch may have millions of matches


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    """One for each matching pair of a code (row) and a profile (column), sorted by row and then column."""

    rows: Array
    columns: Array
    interests: Array
    levels: Array
    scores: Array

    @staticmethod
    def empty() -> "Matches":
        return Matches(*(np.zeros(0, kind) for kind in KINDS))

    @staticmethod
    def join(pieces: Sequence["Matches"]) -> "Matches":
        """End to end, in the order given."""
        if len(pieces) <= 1:
            return pieces[0] if pieces else Matches.empty()
        return Matches(*(np.concatenate([getattr(piece, name) for piece in pieces]) for name in Matches.__slots__))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: ArrayLike | slice) -> "Matches":
        chosen = places if isinstance(places, slice) else np.asarray(places, None if np.size(places) else np.int64)
        return Matches(*(getattr(self, name)[chosen] for name in self.__slots__))
