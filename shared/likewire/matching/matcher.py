"""Many profiles against many codes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from likewire.errors import InputError
from likewire.matching.profile import Profile
from likewire.matching.reasons import Reason, reason
from likewire.model.model import Model
from likewire.model.ragged import Array
from likewire.model.resolved import Resolved


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    """One for each matching pair of a code (row) and a profile (column), sorted by row and then column."""

    rows: Array
    columns: Array
    interests: Array
    levels: Array
    scores: Array

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: ArrayLike | slice) -> "Matches":
        chosen = places if isinstance(places, slice) else np.asarray(places, None if np.size(places) else np.int64)
        return Matches(*(getattr(self, name)[chosen] for name in self.__slots__))


class Matcher:
    """Holds profiles of one model, each in a column."""

    def __init__(self, profiles: Iterable[Profile] = ()) -> None:
        self.model: Model | None = None
        self._profiles: dict[int, Profile] = {}
        self._free: list[int] = []
        for profile in profiles:
            self.add(profile)

    def __len__(self) -> int:
        return len(self._profiles)

    def add(self, profile: Profile) -> int:
        if self.model is not None and profile.model.id != self.model.id:
            message = f"a profile of model {profile.model.id} cannot join those of {self.model.id}: bind it to that one"
            raise InputError(message, code="wrong_model")
        self.model = self.model or profile.model
        column = self._free.pop() if self._free else len(self._profiles)
        self._profiles[column] = profile
        return column

    def remove(self, column: int) -> None:
        del self._profiles[column]
        self._free.append(column)

    def match(self, codes: Sequence[bytes]) -> tuple[Array, Array]:
        """`codes[rows[i]]` matches the profile in `columns[i]`."""
        found = self.select(self.model.extend(self.model.resolve(codes)) if self.model else Resolved.empty())
        return found.rows, found.columns

    def select(self, resolved: Resolved) -> Matches:
        found = [(*np.zeros((4, 0), np.int64), np.zeros(0))]
        for column, profile in self._profiles.items():
            if len(rows := _candidates(profile, resolved)):
                scores, levels, interests = profile.judge(resolved.take(rows))
                hits = np.flatnonzero(levels)
                found.append((rows[hits], np.full(len(hits), column), interests[hits], levels[hits], scores[hits]))
        matches = Matches(*map(np.concatenate, zip(*found, strict=True)))
        return matches.take(np.lexsort((matches.columns, matches.rows)))

    def reasons(self, resolved: Resolved, matches: Matches) -> list[Reason]:
        found = []
        for row, column, place in zip(
            *(c.tolist() for c in (matches.rows, matches.columns, matches.interests)), strict=True
        ):
            profile = self._profiles[column]
            found.append(reason(profile.model, profile.interests[place], resolved, row))
        return found


def _candidates(profile: Profile, resolved: Resolved) -> Array:
    """The rows that some interest's gate lets through."""
    wanted = np.zeros(len(resolved), bool)
    for interest in profile.interests:
        topics = resolved.topics[:, : len(interest.thresholds)]
        wanted |= np.isin(topics, interest.allowed).any(1) if interest.gated else True
    return np.flatnonzero(wanted)
