"""Codes in order of likeness to a profile. Of very many, only a shortlist is scored exactly."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from likewire.matching.matcher import Matcher, Matches, Reason
from likewire.matching.rules import Titles
from likewire.model import Model
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import Resolved
from likewire.profile import Profile
from likewire.search.rough import RoughScorer

Key = TypeVar("Key")

SHORTLIST = 3000
_SHORTLIST_FOR_EACH = 4  # result that is asked for, if that is more
_STEP = 16_384
_MOST_SAMPLED = 20_000


class Hit(NamedTuple):
    place: int
    score: float
    match: bool
    reason: Reason


class Ranking(NamedTuple):
    """The best codes, the best first, in the form that reasons and notifications are written from."""

    matcher: Matcher
    resolved: Resolved
    matches: Matches
    alerts: Array  # whether each would have raised one


class Search(Generic[Key]):
    """Takes codes in any number of steps, and holds only the shortlist. A key is the caller's name for a code."""

    def __init__(self, profile: Profile, limit: int) -> None:
        self._profile = profile
        self._rules = profile.rules
        self._limit = limit
        self._size = max(SHORTLIST, _SHORTLIST_FOR_EACH * limit)
        self._entries: list[tuple[bytes, Key]] = []
        self._scores: Array | None = None  # rough ones, once there are too many codes to keep all

    @cached_property
    def _rough(self) -> RoughScorer:
        return RoughScorer(self._profile)

    def keywords_of(self, codes: Sequence[bytes]) -> Resolved:
        """As much of the codes as `add` needs."""
        model = self._profile.model
        return self._profile.stream.resolve(codes) if model.trained else model.resolve(codes)

    def add(
        self, resolved: Resolved, entries_at: Callable[[Array], list[tuple[bytes, Key]]], titles: Titles | None = None
    ) -> None:
        """`entries_at` gives the code and key of some rows, which rise. What the rules stop is left out."""
        if self._rules is None:
            self._add(resolved, entries_at)
            return
        rows = np.arange(len(resolved))
        if self._scores is not None:  # rules cost more than rough scores, and few codes can still enter the shortlist
            least = np.sort(self._scores, axis=0)[-self._kept_of_each(self._scores)]
            rows = np.flatnonzero((self._rough(resolved) >= least).any(1))
        rows = self._rules.allowed(self._profile.model, resolved, rows, titles)
        if len(rows):
            self._add(resolved.take(rows), lambda some: entries_at(rows[some]))

    def _kept_of_each(self, scores: Array) -> int:
        return int(min(max(self._size // scores.shape[1], self._limit), len(scores)))

    def _add(self, resolved: Resolved, entries_at: Callable[[Array], list[tuple[bytes, Key]]]) -> None:
        held = len(self._entries)
        if self._scores is None:
            if held + len(resolved) <= self._size:
                self._entries += entries_at(np.arange(len(resolved)))
                return
            self._scores = self._rough(self.keywords_of([code for code, _ in self._entries]))
        scores = np.vstack([self._scores, self._rough(resolved)])
        each = self._kept_of_each(scores)
        kept = np.unique(np.argpartition(np.ascontiguousarray(scores.T), -each)[:, -each:])
        self._scores = scores[kept]
        self._entries = [self._entries[row] for row in kept[kept < held].tolist()] + entries_at(
            kept[kept >= held] - held
        )

    def best(self) -> tuple[list[Key], Ranking]:
        profile = self._profile
        resolved = profile.stream.resolve([code for code, _ in self._entries])
        verdicts = profile.judge(resolved)
        rows = np.argsort(-verdicts.scores, kind="stable")[: self._limit]
        scores, levels, interests = (column[rows] for column in verdicts)
        matches = Matches(np.arange(len(rows)), np.zeros(len(rows), np.int32), interests, levels.clip(1), scores)
        ranking = Ranking(Matcher([profile]), resolved.take(rows), matches, levels > 0)
        return [self._entries[row][1] for row in rows.tolist()], ranking


def rank_codes(
    model: Model, profile: Profile, codes: Sequence[bytes], top: int | None = None, titles: Titles | None = None
) -> list[Hit]:
    """Best first, as a server that had only these codes would score them."""
    stream = model.stream(codes[:: 1 + len(codes) // _MOST_SAMPLED])
    search: Search[int] = Search(Profile.from_dict(profile.to_dict(), model, stream), top or len(codes))
    for start in range(0, len(codes), _STEP):

        def entries_at(rows: Array, start: int = start) -> list[tuple[bytes, int]]:
            return [(codes[place], place) for place in (start + rows).tolist()]

        def titles_at(rows: Array, start: int = start) -> Sequence[str | None]:
            return titles(start + rows) if titles else [None] * len(rows)

        search.add(search.keywords_of(codes[start : start + _STEP]), entries_at, titles_at)
    places, (matcher, resolved, matches, alerts) = search.best()
    scores = matches.scores.round(4).tolist()
    return list(map(Hit, places, scores, alerts.tolist(), matcher.reasons(resolved, matches)))
