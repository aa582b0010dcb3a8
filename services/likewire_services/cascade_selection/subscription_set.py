"""A set of subscriptions with a matcher for each model and stream that they meet, and its passes over the archive."""

import asyncio
import gc
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from likewire.matching.matcher import Matcher, Matches
from likewire.matching.notifications import write_notifications
from likewire.messages.cursor import STRIDE
from likewire.messages.selection import Match
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import Resolved
from likewire.profile import Profile
from likewire_services.cascade_selection.batches import ArchivedBatch, Basis

Bind = Callable[[str, str, Basis], Awaitable[Profile | None]]
"""The profile of a subscription, given its id, its space and a basis. None if it can match nothing there."""

_BINDS_BETWEEN_PAUSES = 8
_MOST_STREAMS = 6  # of one space, with a matcher each


class MatchResult(NamedTuple):
    matches: dict[str, list[Match]]  # by subscription, each one's in the order of the batches
    cut: tuple[int, int] | None  # the batch and item at which the limit was reached
    first: int = 0  # the batch of the first match


class _BoundMatcher:
    """The members of one space, as bound to one basis."""

    def __init__(self, members: set[str]) -> None:
        self.matcher = Matcher([])
        self.unbound = set(members)  # one whose profile has changed keeps the old in its column meanwhile
        self.columns: dict[str, int] = {}
        self.members: dict[int, str] = {}
        self.binding = asyncio.Lock()
        self.used_at = time.monotonic()

    def set_profile(self, member: str, profile: Profile | None) -> None:
        if (column := self.columns.pop(member, None)) is not None:
            self.matcher.remove(column)
            del self.members[column]
        if profile is not None:
            column = self.columns[member] = self.matcher.add(profile)
            self.members[column] = member

    def notifications(
        self, batches: list[ArchivedBatch], resolved: Resolved, places: Array, matches: Matches
    ) -> dict[str, list[Match]]:
        """`places` give the document of each resolved code, as `number of its batch * STRIDE + item`."""

        def describe(row: int, topics: list[str]) -> bytes:
            number, item = divmod(int(places[row]), STRIDE)
            return batches[number].descriptions.of(item, topics)

        # Member by member, each profile is read once, and its notifications lie in memory as they will be sent.
        matches = matches.take(np.argsort(matches.columns, kind="stable"))
        numbers, items = np.divmod(places[matches.rows], STRIDE)
        partitions = np.array([batch.partition for batch in batches])[numbers]
        positions = np.array([batch.position(0) for batch in batches])[numbers] + items
        bodies = write_notifications(self.matcher, resolved, matches, describe)
        every = list(zip(partitions.tolist(), positions.tolist(), bodies, strict=True))
        starts = np.flatnonzero(np.diff(matches.columns, prepend=-1))
        runs = zip(matches.columns[starts].tolist(), pairwise([*starts.tolist(), len(every)]), strict=True)
        return {self.members[column]: every[start:end] for column, (start, end) in runs}


@contextmanager
def _gc_disabled() -> Iterator[None]:
    """A pass makes a hundred thousand objects and no cycle. Searching them for cycles took a tenth of fan-out."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _by_basis(batches: list[ArchivedBatch]) -> dict[tuple[str, Basis], list[int]]:
    """The batches' numbers, by space and basis."""
    numbers_of: defaultdict[tuple[str, Basis], list[int]] = defaultdict(list)
    for number, batch in enumerate(batches):
        numbers_of[batch.submission.space, batch.basis].append(number)
    return numbers_of


def _merged(passes: list[dict[str, list[Match]]], batches: list[ArchivedBatch]) -> dict[str, list[Match]]:
    """A member has matches in several passes while its space has codes of several bases."""
    merged, *others = passes
    mixed = set()
    for other in others:
        for member, matches in other.items():
            if merged.setdefault(member, matches) is not matches:
                merged[member] += matches
                mixed.add(member)
    numbers = {(batch.partition, batch.origin): number for number, batch in enumerate(batches)} if mixed else {}
    for member in mixed:
        merged[member].sort(key=lambda match: numbers[match[0], match[1] // STRIDE])
    return merged


class SubscriptionSet:
    def __init__(self, bind: Bind) -> None:
        self._bind = bind
        self._space_of: dict[str, str] = {}
        self.spaces: dict[str, set[str]] = {}
        self._matchers: defaultdict[str, dict[Basis, _BoundMatcher]] = defaultdict(dict)  # by space, then by basis

    def __len__(self) -> int:
        return len(self._space_of)

    def __contains__(self, member: str) -> bool:
        return member in self._space_of

    def add(self, member: str, space: str) -> None:
        """Adding one again makes its profile be read again."""
        if self._space_of.get(member, space) != space:
            self.remove(member)
        self._space_of[member] = space
        self.spaces.setdefault(space, set()).add(member)
        for bound in self._matchers[space].values():
            bound.unbound.add(member)

    def remove(self, member: str) -> None:
        if (space := self._space_of.pop(member, None)) is not None:
            self.spaces[space].remove(member)
            for bound in self._matchers[space].values():
                bound.unbound.discard(member)
                bound.set_profile(member, None)
            if not self.spaces[space]:
                del self.spaces[space], self._matchers[space]

    def forget_bases(self, space: str, kept: Collection[Basis], idle_since: float) -> None:
        matchers = self._matchers.get(space, {})
        for basis in [basis for basis, bound in matchers.items() if basis not in kept and bound.used_at < idle_since]:
            del matchers[basis]

    def _forget_oldest_streams(self, space: str) -> None:
        matchers = self._matchers.get(space, {})
        stamped = sorted((basis for basis in matchers if basis.stream), key=lambda basis: matchers[basis].used_at)
        for basis in stamped[:-_MOST_STREAMS]:
            del matchers[basis]

    def _matcher_for(self, space: str, basis: Basis) -> _BoundMatcher:
        if space not in self.spaces:
            return _BoundMatcher(set())
        if basis not in self._matchers[space]:
            self._matchers[space][basis] = _BoundMatcher(self.spaces[space])
        bound = self._matchers[space][basis]
        bound.used_at = time.monotonic()
        return bound

    async def prepare(self, space: str, basis: Basis, deadline: float = math.inf) -> bool:
        """Bind whoever is unbound to this basis now. False if the deadline came first.

        A change that comes meanwhile waits for the next call, so that no one can keep this one from ending.
        """
        bound = self._matcher_for(space, basis)
        async with bound.binding:  # another task may be half-way through a member
            due = list(bound.unbound)
        for count, member in enumerate(due, 1):
            async with bound.binding:
                if member in bound.unbound:
                    await self._bind_one(bound, member, space, basis)
            if count < len(due) and time.monotonic() > deadline:
                return False
            if count % _BINDS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
        return True

    async def prepare_for(self, batches: list[ArchivedBatch], deadline: float = math.inf) -> bool:
        for space, basis in _by_basis(batches):
            if not await self.prepare(space, basis, deadline):
                return False
        return True

    async def _bind_one(self, bound: _BoundMatcher, member: str, space: str, basis: Basis) -> None:
        bound.unbound.remove(member)
        try:
            profile = await self._bind(member, space, basis)
        except BaseException:
            bound.unbound.add(member)
            raise
        if member in self:
            bound.set_profile(member, profile)

    @_gc_disabled()
    def match(self, batches: list[ArchivedBatch], limit: int) -> MatchResult:
        """The matches, up to the document that brings them to `limit`. `prepare_for` comes first."""
        numbers_of = _by_basis(batches)
        matchers = [self._matcher_for(space, basis) for space, basis in numbers_of]
        for space in {space for space, basis in numbers_of if basis.stream}:
            self._forget_oldest_streams(space)

        passes = []
        for bound, numbers in zip(matchers, numbers_of.values(), strict=True):
            resolved = Resolved.join([batches[number].resolved() for number in numbers])
            if len(matches := bound.matcher.select(resolved)):
                places = np.concatenate([number * STRIDE + batches[number].items for number in numbers])
                passes.append((bound, resolved, places, matches, places[matches.rows]))
        if not passes:
            return MatchResult({}, None)
        every = np.concatenate([matched for *_, matched in passes])
        is_cut = len(every) >= limit
        last = int(np.partition(every, limit - 1)[limit - 1] if is_cut else every.max())

        found = []
        for bound, resolved, places, matches, matched in passes:
            kept = matches.take(slice(int(matched.searchsorted(last, "right"))))
            found.append(bound.notifications(batches, resolved, places, kept))
        return MatchResult(
            _merged(found, batches), divmod(last, STRIDE) if is_cut else None, int(every.min()) // STRIDE
        )
