"""Passes of the matcher over archived batches: one finds matches, and one writes found matches as notifications.

Scores and reasons are not stored. They are worked out again from the version, the stream and the code, none of which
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

from likewire.matching.matcher import Matcher
from likewire.matching.notifications import write_notifications
from likewire.messages.cursor import STRIDE
from likewire.messages.matches import MATCH, MatchArray
from likewire.messages.selection import Match
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import Resolved
from likewire.profile import Profile
from likewire_services.cascade_selection.batches import ArchivedBatch, Basis, titles_at

_UNBOUND = -1
# A pass within these takes two or three milliseconds.
_BRIEF_PAIRS = 50_000
_BRIEF_ROWS = 64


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


def is_brief(matchers: Matchers, rows: int) -> bool:
    """Of a pass over so many documents or matches."""
    return rows <= _BRIEF_ROWS and all(
        each.matcher.is_prepared and rows * len(each.matcher) <= _BRIEF_PAIRS for each in matchers.values()
    )


class Found(NamedTuple):
    """Matches among some batches."""

    batches: list[ArchivedBatch]
    places: Array  # each one's document, as `number of its batch * STRIDE + item`
    versions: Array

    def take(self, chosen: Array | slice) -> "Found":
        return Found(self.batches, self.places[chosen], self.versions[chosen])

    def as_array(self) -> MatchArray:
        numbers, items = np.divmod(self.places, STRIDE)
        matches = np.empty(len(items), MATCH)
        matches["version"] = self.versions
        matches["partition"] = np.array([batch.partition for batch in self.batches], np.int64)[numbers]
        matches["position"] = np.array([batch.position(0) for batch in self.batches], np.int64)[numbers] + items
        return matches


def by_basis(batches: list[ArchivedBatch]) -> dict[Basis, list[int]]:
    """The batches' numbers."""
    numbers_of: defaultdict[Basis, list[int]] = defaultdict(list)
    for number, batch in enumerate(batches):
        numbers_of[batch.basis].append(number)
    return numbers_of


def find(matchers: Matchers, batches: list[ArchivedBatch]) -> Found:
    """In the order of the batches."""
    places = [np.zeros(0, np.int64)]
    versions = [np.zeros(0, np.int64)]
    for basis, numbers in by_basis(batches).items():
        bound = matchers[basis]
        own = [batches[number] for number in numbers]
        matches = bound.matcher.select(Resolved.join([batch.resolved() for batch in own]), partial(titles_at, own))
        places.append(np.concatenate([number * STRIDE + batches[number].items for number in numbers])[matches.rows])
        versions.append(bound.versions[matches.columns])
    found = Found(batches, np.concatenate(places), np.concatenate(versions))
    return found.take(np.argsort(found.places, kind="stable")) if len(matchers) > 1 else found


@contextmanager
def _gc_disabled() -> Iterator[None]:
    """A pass makes a hundred thousand objects and no cycle. Searching them for cycles took a tenth of fan-out."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _bodies(bound: BoundMatcher, batches: list[ArchivedBatch], places: Array, columns: Array) -> list[bytes]:
    documents, rows = np.unique(places, return_inverse=True)
    numbers, items = np.divmod(documents, STRIDE)
    starts = np.flatnonzero(np.diff(numbers, prepend=-1))
    edges = pairwise([*starts.tolist(), len(items)])
    runs = [(batches[number], slice(*span)) for number, span in zip(numbers[starts].tolist(), edges, strict=True)]
    resolved = Resolved.join([batch.resolved(items[span]) for batch, span in runs])

    def describe(_: list[int], topics: list[bytes]) -> list[bytes]:
        """Every row has a match."""
        listed = items.tolist()
        return [each for batch, span in runs for each in batch.descriptions.of(listed[span], topics[span])]

    return list(write_notifications(bound.matcher, resolved, bound.matcher.rescore(resolved, rows, columns), describe))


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
            bodies[chosen] = np.array(_bodies(bound, found.batches, found.places[chosen], columns[chosen]), object)
            is_written[chosen] = True
    written = found.take(is_written).as_array()
    columns_ = written["partition"].tolist(), written["position"].tolist(), bodies[is_written].tolist()
    return list(zip(*columns_, strict=True)), written["version"]
