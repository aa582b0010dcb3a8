"""How many notifications feeds have past their read positions. A count is remembered, and later only added to."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from likewire.messages.cursor import Positions, latest, reached
from likewire.messages.matches import MatchArray
from likewire.messages.selection import BACKFILL_SECONDS, Counted, CountUnread
from likewire.model_file.ragged import Array
from likewire_services.cascade_selection.dead_documents import DeadDocuments
from likewire_services.cascade_selection.feed_ranges import FeedRange, FeedRanges
from likewire_services.runtime.scheduler import reading

_KEPT_COUNTS = 50_000


class _Count(NamedTuple):
    premise: tuple[object, ...]  # the count holds for as long as this is the same
    before: Positions
    unread: int


def _premise(feed: FeedRange, deaths: int) -> tuple[object, ...]:
    return feed.after, deaths, feed.backfilled and feed.backfilled.end, *(each.number for each in feed.versions)


class UnreadCounts:
    def __init__(self, ranges: FeedRanges, dead: DeadDocuments) -> None:
        self._ranges = ranges
        self._dead = dead
        self._counts: LRUCache[str, _Count] = LRUCache(_KEPT_COUNTS)

    def _known(self, feed: FeedRange, deaths: int) -> _Count:
        premise = _premise(feed, deaths)
        known = self._counts.get(feed.subscription)
        if known and known.premise == premise and reached(feed.before, known.before):
            return known
        return _Count(premise, (0,) * len(feed.after), 0)

    async def count(self, request: CountUnread) -> Counted:
        share = reading(request.space, request.principal)
        opened, _ = await self._ranges.open(share, request.feeds, request.barrier, request.wait)
        deaths = self._dead.counts[request.space]
        known = {feed.subscription: self._known(feed, deaths) for feed in opened if feed}
        feeds = [feed._replace(after=latest(feed.after, known[feed.subscription].before)) for feed in opened if feed]
        with suppress(TimeoutError):
            async with asyncio.timeout(BACKFILL_SECONDS):
                while await self._ranges.search(share, feeds):
                    pass
        feeds = [feed for feed in feeds if not feed.unsearched]
        totals = np.array([known[feed.subscription].unread for feed in feeds], np.int64)

        def add(_: MatchArray, numbers: Array) -> None:
            totals[:] += np.bincount(numbers, minlength=len(totals))

        await self._ranges.visit(share, feeds, add)
        counts = {}
        for feed, total in zip(feeds, totals.tolist(), strict=True):
            counts[feed.subscription] = total
            self._counts[feed.subscription] = _Count(known[feed.subscription].premise, feed.before, total)
        return Counted(counts=counts)
