"""Many profiles against many codes."""

from collections.abc import Iterable, Sequence

import numpy as np

from likewire.errors import InputError
from likewire.matching import engine, records
from likewire.matching.engine import warm_up
from likewire.matching.matches import KINDS, Matches
from likewire.matching.profile import Profile
from likewire.matching.reasons import Grounds, Reason, as_reasons, find_grounds, topic_names
from likewire.matching.roster import Roster
from likewire.matching.scoring import judge_all
from likewire.model.model import Model
from likewire.model.ragged import Array
from likewire.model.resolved import NO_TOPIC, Resolved

__all__ = ["Matcher", "Matches", "Reason", "warm_up"]

_PLAIN_SECONDS_A_PROFILE, _PLAIN_SECONDS_A_PAIR = 400e-6, 0.3e-6


class Matcher:
    """Holds profiles of one model, each in a column. It keeps their weights and names, not the profiles themselves.

    Threads may match at the same time, but none may add or remove meanwhile.
    """

    def __init__(self, profiles: Iterable[Profile] = ()) -> None:
        self.model: Model | None = None
        self._roster = Roster()
        for profile in profiles:
            self.add(profile)

    def __len__(self) -> int:
        return len(self._roster.records)

    def add(self, profile: Profile) -> int:
        """The profile's column, which is a freed one if there is any."""
        if self.model is not None and profile.model.id != self.model.id:
            message = f"a profile of model {profile.model.id} cannot join those of {self.model.id}: bind it to that one"
            raise InputError(message, code="wrong_model")
        column = self._roster.add(profile)
        self.model = self.model or profile.model
        return column

    def remove(self, column: int) -> None:
        self._roster.remove(column)

    def match(self, codes: Sequence[bytes]) -> tuple[Array, Array]:
        """`codes[rows[i]]` matches the profile in `columns[i]`. Quicker than `select`, as it keeps no scores."""
        resolved = self.model.resolve(codes) if self.model else Resolved.empty()
        if self.model and self._roster.extending:
            resolved = self.model.extend(resolved)
        found = self._select(resolved, scored=False)
        return found.rows, found.columns

    def select(self, resolved: Resolved) -> Matches:
        return self._select(resolved, scored=True)

    def reasons(self, resolved: Resolved, matches: Matches) -> list[Reason]:
        """One for each match. Their profiles must still be in their columns."""
        if self.model is None or not len(matches):
            return []
        return as_reasons(self.model, self.grounds(resolved, matches), topic_names(self.model, resolved, matches.rows))

    def grounds(self, resolved: Resolved, matches: Matches) -> Grounds:
        """What `reasons` tells of interests and words, by the column."""
        if self.model is None or not len(matches):
            return Grounds([], np.zeros(0, np.int64), np.zeros(1, np.int64))
        return find_grounds(self.model, self._roster, resolved, matches)

    def _select(self, resolved: Resolved, scored: bool) -> Matches:
        if self.model is None or not len(self) or not len(resolved):
            return Matches.empty()
        _check_fit(resolved, self.model)
        if engine.use_compiled(len(self) * (_PLAIN_SECONDS_A_PROFILE + len(resolved) * _PLAIN_SECONDS_A_PAIR)):
            from likewire.matching.compiled import search

            return search.select(self.model, self._roster, resolved, scored)
        return _select_plainly(self.model, self._roster, resolved)


def _select_plainly(model: Model, roster: Roster, resolved: Resolved) -> Matches:
    found: list[tuple[Array, ...]] = [(np.zeros(0),) * len(KINDS)]
    for column in roster.candidates(resolved.topics).tolist():
        codes = resolved.take(rows := roster.admitted(column, resolved.topics))
        interests = records.unpack(roster.records[column], model.codec.dimensions)
        scores, levels, best = judge_all(interests, codes, model.codec.features(codes))
        hits = np.flatnonzero(levels)
        found.append((rows[hits], np.full(len(hits), column), best[hits], levels[hits], scores[hits]))
    fields = zip(zip(*found, strict=True), KINDS, strict=True)
    matches = Matches(*(np.concatenate(pieces).astype(kind) for pieces, kind in fields))
    return matches.take(np.argsort(matches.rows, kind="stable"))


def _check_fit(resolved: Resolved, model: Model) -> None:
    """Compiled code checks no bounds, and resolved codes do not say which model they belong to."""
    topics, words = resolved.topics, resolved.words
    known_topics = topics.shape[1] >= model.levels and NO_TOPIC <= topics.min() <= topics.max() < len(model.topics)
    if not known_topics or (len(words) and words.max() >= len(model.vocabulary)):
        raise InputError(f"the codes were not resolved by model {model.id}", code="wrong_model")
