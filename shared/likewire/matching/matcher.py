"""Many profiles against many codes."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from likewire.errors import InputError
from likewire.matching import engine, records
from likewire.matching.engine import warm_up
from likewire.matching.marks import code_keys
from likewire.matching.matches import KINDS, Matches
from likewire.matching.reasons import Reason, ReasonColumns, as_reasons, find_reasons, topic_names
from likewire.matching.rules import Titles, allowed_pairs, listed_titles
from likewire.matching.scorer import Scorer
from likewire.matching.scorer_table import ScorerTable
from likewire.matching.scoring import judge_all, overruled
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.ragged import Array, distinct, starts_of
from likewire.model_file.resolved import NO_TOPIC, Resolved
from likewire.model_file.stream import Stream

__all__ = ["Matcher", "Matches", "Reason", "warm_up"]


class Matcher:
    """Holds profiles of one model and stream, each in a column. It keeps their weights and names, not the profiles.

    Threads may match at the same time, but none may add or remove meanwhile.
    """

    def __init__(self, profiles: Iterable[Scorer] = ()) -> None:
        self.stream: Stream | None = None
        self._scorers = ScorerTable()
        for profile in profiles:
            self.add(profile)

    @property
    def model(self) -> AbstractModel | None:
        return self.stream.model if self.stream else None

    def __len__(self) -> int:
        return len(self._scorers.records)

    @property
    def is_prepared(self) -> bool:
        """Whether the next match has no kernels to load, and no new profiles to lay out."""
        return self._scorers.tiling is not None and not self._scorers.changed

    def add(self, profile: Scorer) -> int:
        """The profile's column, which is a freed one if there is any."""
        stream = profile.stream
        if self.model is not None and stream.model.id != self.model.id:
            message = f"a profile of model {stream.model.id} cannot join those of {self.model.id}: bind it to that one"
            raise InputError(message, code="wrong_model")
        if self.stream is not None and stream.id != self.stream.id:
            message = f"a profile of stream {stream.id} cannot join those of {self.stream.id}: bind it to that"
            raise InputError(message, code="wrong_stream")
        column = self._scorers.add(profile)
        self.stream = self.stream or stream
        return column

    def remove(self, column: int) -> None:
        self._scorers.remove(column)

    def match(self, codes: Sequence[bytes], titles: Sequence[str | None] | None = None) -> tuple[Array, Array]:
        """`codes[rows[i]]` matches the profile in `columns[i]`. Quicker than `select`, as it keeps no scores.

        Only rules look at `titles`.
        """
        resolved = self.stream.resolve(codes, extend=bool(self._scorers.extending)) if self.stream else Resolved.empty()
        titles_at = listed_titles(titles, len(codes))
        found = self.select(resolved, titles_at) if self._scorers.rules else self._select(resolved, scored=False)
        return found.rows, found.columns

    def select(self, resolved: Resolved, titles: Titles | None = None) -> Matches:
        """The codes are those that the profiles' stream resolved."""
        found = self._select(resolved, scored=True)
        if self.model is None or not self._scorers.rules:
            return found
        allowed = allowed_pairs(self.model, self._scorers.rules, resolved, found.rows, found.columns, titles)
        return found.take(np.flatnonzero(allowed))

    def rescore(self, resolved: Resolved, rows: Array, columns: Array) -> Matches:
        """These pairs as matches, in this order. One that would not match is let through, as a right mark does."""
        found = self._select(resolved, scored=True)
        wanted = rows.astype(np.int64) << 32 | columns
        pairs = np.append(_pairs(found), np.iinfo(np.int64).max)
        missing = np.unique(wanted[pairs[pairs.searchsorted(wanted)] != wanted])
        if len(missing) and self.stream:
            missing_rows, missing_columns = np.divmod(missing, 1 << 32)
            by_column = {each: missing_rows[missing_columns == each] for each in set(missing_columns.tolist())}
            found = _sorted([found, *_judged(self.stream, self._scorers, resolved, by_column, let_through=True)])
        return found.take(_pairs(found).searchsorted(wanted))

    def reasons(self, resolved: Resolved, matches: Matches) -> list[Reason]:
        """One for each match. Their profiles must still be in their columns."""
        if self.stream is None or not len(matches):
            return []
        topics = topic_names(self.stream, resolved, matches.rows, tuple)
        return as_reasons(self.reason_columns(resolved, matches), topics)

    def reason_columns(self, resolved: Resolved, matches: Matches) -> ReasonColumns:
        """What `reasons` tells of interests and words, by the column."""
        if self.stream is None or not len(matches):
            return ReasonColumns([], [], np.zeros(0, np.int64), np.zeros(1, np.int64))
        return find_reasons(self.stream, self._scorers, resolved, matches)

    def _select(self, resolved: Resolved, scored: bool) -> Matches:
        if self.stream is None or not len(self) or not len(resolved):
            return Matches.empty()
        _check_fit(resolved, self.stream)
        marked = _marked_pairs(self._scorers, resolved)
        if engine.use_compiled(profiles=len(self), pairs=len(self) * len(resolved)):
            from likewire.matching.compiled import search

            found = search.select(self.stream, self._scorers, resolved, scored or bool(marked))
        else:
            found = _select_plainly(self.stream, self._scorers, resolved)
        return _settled(self.stream, self._scorers, resolved, found, marked) if marked else found


def _select_plainly(stream: Stream, scorers: ScorerTable, resolved: Resolved) -> Matches:
    columns = scorers.candidates(resolved.topics).tolist()
    admitted = [scorers.admitted(column, resolved.topics) for column in columns]
    return _sorted(
        list(_judged(stream, scorers, resolved, dict(zip(columns, admitted, strict=True)), let_through=False))
    )


def _judged(
    stream: Stream, scorers: ScorerTable, resolved: Resolved, wanted: dict[int, Array], let_through: bool
) -> Iterator[Matches]:
    """The matches of each column among its rows, which rise."""
    needed, places = distinct(np.concatenate([np.zeros(0, np.int64), *wanted.values()]))
    codes = resolved.take(needed)
    features = stream.features(codes)
    for (column, rows), start in zip(wanted.items(), starts_of(list(map(len, wanted.values()))), strict=False):
        own = places[start : start + len(rows)]
        interests = records.unpack(scorers.records[column], stream.dimensions)
        judged = (codes, features) if len(own) == len(codes) else (codes.take(own), features.take(codes, own))
        verdicts = judge_all(interests, *judged)
        if let_through:
            verdicts = overruled(verdicts, np.arange(len(rows)), np.ones(len(rows), bool), interests[0].offset)
        scores, levels, best = verdicts
        fields = map(np.asarray, (rows, np.full(len(rows), column), best, levels, scores), KINDS)
        yield Matches(*fields).take(np.flatnonzero(levels))


def _marked_pairs(scorers: ScorerTable, resolved: Resolved) -> list[tuple[int, int, bool]]:
    """The row, column and verdict wherever a profile has a mark on that very code."""
    keys = enumerate(code_keys(resolved).tolist()) if scorers.settled else ()
    return [(row, *verdict) for row, key in keys if key in scorers.settled for verdict in scorers.settled[key].items()]


def _settled(
    stream: Stream, scorers: ScorerTable, resolved: Resolved, found: Matches, marked: list[tuple[int, int, bool]]
) -> Matches:
    others = found.take(np.flatnonzero(~np.isin(_pairs(found), [row << 32 | column for row, column, _ in marked])))
    right: dict[int, list[int]] = {}
    for row, column, verdict in marked:
        if verdict:
            right.setdefault(column, []).append(row)
    wanted = {column: np.array(rows) for column, rows in right.items()}
    return _sorted([others, *_judged(stream, scorers, resolved, wanted, let_through=True)])


def _pairs(matches: Matches) -> Array:
    pairs: Array = matches.rows.astype(np.int64) << 32 | matches.columns
    return pairs


def _sorted(pieces: list[Matches]) -> Matches:
    matches = Matches.join(pieces)
    return matches.take(np.argsort(_pairs(matches), kind="stable"))


def _check_fit(resolved: Resolved, stream: Stream) -> None:
    """Compiled code checks no bounds, and resolved codes do not say which model they belong to."""
    model = stream.model
    topics = resolved.topics
    words = resolved.words
    known_topics = topics.shape[1] >= model.levels and NO_TOPIC <= topics.min() <= topics.max() < len(
        stream.topic_names
    )
    placed = stream.place_dimensions == (0 if resolved.places is None else resolved.places.shape[1])
    if not known_topics or not placed or (len(words) and words.max() >= len(model.vocabulary)):
        by = f"stream {stream.id}" if stream.id else f"model {model.id}"
        raise InputError(f"the codes were not resolved by {by}", code="wrong_model")
