"""The live matches of many feeds at once, in no order. No batch is opened, and no notification written."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from likewire.messages.control import Subscription
from likewire.messages.cursor import Positions, earliest, latest, reached
from likewire.messages.matches import NO_MATCHES, MatchArray, shard_of, unpack_matches
from likewire.model_file.ragged import Array
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.backfills import Backfilled, Backfills
from likewire_services.cascade_selection.binding import Binder
from likewire_services.cascade_selection.dead_documents import is_among, places_of
from likewire_services.cascade_selection.match_store import MatchStore
from likewire_services.cascade_selection.versions import Version, Versions
from likewire_services.runtime.scheduler import TURN_SECONDS, Share
from likewire_services.storage.table import Table

_FEEDS_IN_A_TURN = 200
_PIECE_MATCHES = 1 << 15

Take = Callable[[MatchArray, Array], None]
"""Is given matches, and for each the number of its range. It runs in a thread."""


class FeedRange(NamedTuple):
    """A subscription's feed from `after` up to `before`."""

    subscription: str
    versions: list[Version]
    backfilled: Backfilled | None
    after: Positions
    before: Positions

    @property
    def unsearched(self) -> Positions | None:
        """Where the part ends that its backfill has still to search."""
        if self.backfilled and not reached(self.after, earliest(self.backfilled.since, self.before)):
            return self.backfilled.since
        return None


class _Bounds:
    """Picks the live matches of some ranges from among any matches."""

    def __init__(self, ranges: dict[int, FeedRange], afters: list[Positions], dead: Array) -> None:
        pairs = sorted((version.number, row) for row, each in enumerate(ranges.values()) for version in each.versions)
        self.versions, self._rows = np.array(pairs).T.copy()
        self._numbers = np.array(list(ranges))
        self._afters = np.array(afters)
        self._befores = np.array([each.before for each in ranges.values()])
        self._dead = dead

    def pick(self, matches: MatchArray) -> tuple[MatchArray, Array]:
        slots = self.versions.searchsorted(matches["version"])
        rows = self._rows.take(slots, mode="clip")
        cells = rows * self._afters.shape[1] + matches["partition"]
        positions = matches["position"]
        picked = self.versions.take(slots, mode="clip") == matches["version"]
        picked &= (self._afters.take(cells) <= positions) & (positions < self._befores.take(cells))
        picked &= ~is_among(places_of(matches), self._dead)
        return matches.compress(picked), self._numbers[rows[picked]]


def _pieces(matches: MatchArray) -> Iterator[MatchArray]:
    return (matches[start : start + _PIECE_MATCHES] for start in range(0, len(matches), _PIECE_MATCHES))


class FeedRanges:
    def __init__(
        self,
        archive: Archive,
        store: MatchStore,
        subscriptions: Table[Subscription],
        versions: Versions,
        binder: Binder,
    ) -> None:
        self._subscriptions = subscriptions
        self._archive = archive
        self._store = store
        self._versions = versions
        self._scheduler = binder.scheduler
        self._backfills = Backfills(archive, binder)

    async def open(
        self, share: Share, feeds: list[tuple[str, Positions]], barrier: Positions, wait: float
    ) -> tuple[list[FeedRange | None], Positions]:
        """Each feed from its positions up to where all have been matched, and that place.

        It waits so long for them to reach the barrier. A feed that cannot be read yet has None.
        """
        space = share[0]
        deadline = self._scheduler.clock() + wait
        await self._subscriptions.confirm()
        await self._versions.table.confirm()  # a backfill that was acknowledged must be part of its feed
        for start in range(0, len(feeds), _FEEDS_IN_A_TURN):
            async with self._scheduler.turn(share):
                ids = [id_ for id_, _ in feeds[start : start + _FEEDS_IN_A_TURN]]
                unsettled = [id_ for id_ in ids if not self._is_settled(space, id_)]
            for id_ in unsettled:
                left = deadline - self._scheduler.clock()
                await self._versions.table.changes.until(partial(self._is_settled, space, id_), left)
        shards = {shard_of(id_, self._store.shards) for id_, _ in feeds}

        def through() -> Positions:
            return earliest(self._archive.positions, *(self._store.through(space, shard) for shard in shards))

        await self._store.changes.until(lambda: reached(through(), barrier), deadline - self._scheduler.clock())
        before = through()
        ranges: list[FeedRange | None] = []
        for start in range(0, len(feeds), _FEEDS_IN_A_TURN):
            async with self._scheduler.turn(share):
                oldest = self._archive.oldest()
                some = feeds[start : start + _FEEDS_IN_A_TURN]
                ranges += [self._range(space, id_, latest(after, oldest), before) for id_, after in some]
        return ranges, before

    def _is_settled(self, space: str, id_: str) -> bool:
        return self._versions.history(space, id_).is_readable or not self._subscriptions.has(id_)

    def _range(self, space: str, id_: str, after: Positions, before: Positions) -> FeedRange | None:
        if not self._is_settled(space, id_):
            return None
        history = self._versions.history(space, id_)
        backfill = history.backfill
        backfilled = self._backfills.of(backfill.version, backfill.before) if backfill and backfill.before else None
        return FeedRange(id_, history.versions, backfilled, latest(after, self._store.floor_of(space, id_)), before)

    async def search(self, share: Share, ranges: list[FeedRange]) -> bool:
        """Take the backfills that these need a step further back. False if they need no more."""
        if not (due := [(each.backfilled, each.after) for each in ranges if each.backfilled and each.unsearched]):
            return False
        end = latest(*(backfilled.end for backfilled, _ in due))
        await self._archive.changes.until(lambda: reached(self._archive.positions, end))
        await self._backfills.search(share, due)
        return True

    async def visit(
        self, share: Share, ranges: list[FeedRange], take: Take, is_needed: Callable[[Positions], bool] = lambda _: True
    ) -> None:
        """Hand over every live match once, the newer mostly first. `is_needed` may refuse what lies before a place."""
        filled = [pair for pair in enumerate(ranges) if pair[1].versions and not reached(pair[1].after, pair[1].before)]
        filled.sort(key=lambda pair: pair[1].versions[-1].number)  # neighbours share blocks
        for start in range(0, len(filled), _FEEDS_IN_A_TURN):
            async with self._scheduler.turn(share):
                some = dict(filled[start : start + _FEEDS_IN_A_TURN])
                dead = self._archive.dead.of(share[0])
                picked = chain(self._kept(some, dead, is_needed), self._backfilled(some, dead))
            while await self._scheduler.run(share, partial(self._take_some, picked, take)):
                pass

    def _take_some(self, picked: Iterator[tuple[MatchArray, Array]], take: Take) -> bool:
        """For one turn. True if there may be more."""
        deadline = self._scheduler.clock() + TURN_SECONDS
        for matches, numbers in picked:
            if len(matches):
                take(matches, numbers)
            if self._scheduler.clock() > deadline:
                return True
        return False

    def _kept(
        self, ranges: dict[int, FeedRange], dead: Array, is_needed: Callable[[Positions], bool]
    ) -> Iterator[tuple[MatchArray, Array]]:
        """The index is read now, and unpacked later."""
        afters = [
            latest(each.after, each.backfilled.end) if each.backfilled else each.after for each in ranges.values()
        ]
        bounds = _Bounds(ranges, afters, dead)
        gathered, blocks = self._store.index.snapshot(bounds.versions.tolist(), earliest(*afters))
        unpacked = (unpack_matches(data) for reach, data in reversed(blocks) if is_needed(reach))
        return map(bounds.pick, chain(_pieces(gathered[::-1]), unpacked))

    @staticmethod
    def _backfilled(ranges: dict[int, FeedRange], dead: Array) -> Iterator[tuple[MatchArray, Array]]:
        found = [
            each.backfilled.matches
            for each in ranges.values()
            if each.backfilled and not reached(each.after, each.backfilled.end)
        ]
        if found:
            bounds = _Bounds(ranges, [each.after for each in ranges.values()], dead)
            yield from map(bounds.pick, _pieces(np.concatenate([NO_MATCHES, *found])))
