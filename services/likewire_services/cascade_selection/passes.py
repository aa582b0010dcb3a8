"""Passes of the matcher over archived batches: one finds matches, and one writes found matches as notifications.

Scores and reasons are not stored. They can be worked out again from the version, the stream and the code, none of which
changes. Nothing here does I/O, and a space's passes run as turns of the scheduler, one at a time.
"""

import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from likewire.matching.matcher import Matcher, Matches
from likewire.matching.notifications import write_notifications
from likewire.messages.cursor import STRIDE
from likewire.messages.matches import MATCH, MatchArray
from likewire.messages.selection import Match
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import Resolved
from likewire.profile import Profile
from likewire_services.cascade_selection.batches import ArchivedBatch, Basis, titles_at
from likewire_services.cascade_selection.verdicts import SCORED, VERDICT, are_known, verdicts_of

_UNBOUND = -1
_NOTHING = np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, VERDICT)
# A pass within these takes two or three milliseconds.
_BRIEF_PAIRS = 100_000
_BRIEF_ROWS = 128


class BoundMatcher:
    """Versions of one space's profiles, as bound to one basis."""

    def __init__(self) -> None:
        self.matcher = Matcher([])
        self.columns: dict[int, int] = {}  # by version
        self.versions = np.zeros(1, np.int64)  # by column

    def set_profile(self, version: int, profile: Profile | None) -> None:
        if (column := self.columns.pop(version, None)) is not None:
            self.matcher.remove(column)
        if profile is not None:
            column = self.columns[version] = self.matcher.add(profile)
            if column == len(self.versions):
                self.versions = np.tile(self.versions, 2)
            self.versions[column] = version


Matchers = Mapping[Basis, BoundMatcher]


def is_brief(matchers: Matchers, rows: int, *, scores: bool = True) -> bool:
    """Of a pass over so many documents or matches, which `scores` them or has their verdicts."""
    scoring = [each.matcher for each in matchers.values() if scores]
    return rows <= _BRIEF_ROWS and all(each.is_prepared and rows * len(each) <= _BRIEF_PAIRS for each in scoring)


class Found(NamedTuple):
    """Matches among some batches."""

    batches: list[ArchivedBatch]
    places: Array  # each one's document, as `number of its batch * STRIDE + item`
    versions: Array
    verdicts: Array

    def take(self, chosen: Array | slice) -> "Found":
        return Found(self.batches, self.places[chosen], self.versions[chosen], self.verdicts[chosen])

    def positions(self) -> tuple[Array, Array]:
        """Each one's partition, and its position there."""
        numbers, items = np.divmod(self.places, STRIDE)
        partitions = np.array([batch.partition for batch in self.batches], np.int64)[numbers]
        return partitions, np.array([batch.position(0) for batch in self.batches], np.int64)[numbers] + items

    def as_array(self, kind: np.dtype[np.void] = MATCH) -> MatchArray:
        matches = np.empty(len(self.places), kind)
        matches["version"] = self.versions
        matches["partition"], matches["position"] = self.positions()
        return matches

    def as_scored(self) -> MatchArray:
        matches = self.as_array(SCORED)
        matches["verdict"] = self.verdicts
        return matches


def by_basis(batches: list[ArchivedBatch]) -> dict[Basis, list[int]]:
    """The batches' numbers."""
    numbers_of: defaultdict[Basis, list[int]] = defaultdict(list)
    for number, batch in enumerate(batches):
        numbers_of[batch.basis].append(number)
    return numbers_of


def find(matchers: Matchers, batches: list[ArchivedBatch]) -> Found:
    """In the order of the batches."""
    pieces = []
    for basis, numbers in by_basis(batches).items():
        bound = matchers[basis]
        own = [batches[number] for number in numbers]
        matches = bound.matcher.select(Resolved.join([batch.resolved() for batch in own]), partial(titles_at, own))
        places = np.concatenate([number * STRIDE + batches[number].items for number in numbers])[matches.rows]
        pieces.append((places, bound.versions[matches.columns], verdicts_of(matches)))
    if len(pieces) == 1:
        return Found(batches, *pieces[0])
    found = Found(batches, *map(np.concatenate, zip(_NOTHING, *pieces, strict=True)))
    return found.take(np.argsort(found.places, kind="stable"))


@contextmanager
def _gc_disabled() -> Iterator[None]:
    """A pass makes a hundred thousand objects and no cycle. Searching them for cycles took a tenth of fan-out."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _bodies(matcher: Matcher, found: Found, columns: Array) -> list[bytes]:
    batches, places, _, verdicts = found
    documents, rows = np.unique(places, return_inverse=True)
    numbers, items = np.divmod(documents, STRIDE)
    edges = pairwise(numbers.searchsorted(np.arange(len(batches) + 1)).tolist())
    runs = [(batch, slice(start, end)) for batch, (start, end) in zip(batches, edges, strict=True) if start < end]
    resolved = Resolved.join([batch.resolved(items[span]) for batch, span in runs])

    def describe(_: list[int], topics: list[bytes]) -> list[bytes]:
        """Every row has a match."""
        listed = items.tolist()
        return [each for batch, span in runs for each in batch.descriptions.of(listed[span], topics[span])]

    if are_known(verdicts):
        matches = Matches(rows, columns, verdicts["interest"], verdicts["level"], verdicts["score"])
    else:
        matches = matcher.rescore(resolved, rows, columns)
    return list(write_notifications(matcher, resolved, matches, describe))


@_gc_disabled()
def notify(matchers: Matchers, found: Found) -> tuple[list[Match], Array]:
    """A notification for each match, in the same order, and their versions. A version that is gone has none."""
    bodies = np.empty(len(found.places), object)
    is_written = np.zeros(len(bodies), bool)
    versions, version_of = np.unique(found.versions, return_inverse=True)
    for basis, numbers in by_basis(found.batches).items():
        bound = matchers[basis]
        columns = np.array([bound.columns.get(each, _UNBOUND) for each in versions.tolist()], np.int64)[version_of]
        has_basis = np.zeros(len(found.batches), bool)
        has_basis[numbers] = True
        chosen = np.flatnonzero(has_basis[found.places // STRIDE] & (columns != _UNBOUND))
        if len(chosen):
            bodies[chosen] = np.array(_bodies(bound.matcher, found.take(chosen), columns[chosen]), object)
            is_written[chosen] = True
    written = found.take(is_written)
    fields = (field.tolist() for field in (*written.positions(), bodies[is_written]))
    return list(zip(*fields, strict=True)), written.versions
