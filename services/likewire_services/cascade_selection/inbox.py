"""Many feeds as one list, newest first, with each document once.

A page is the newest documents before some positions. Each partition is listed backwards, and they are merged by time.
So the positions of a page's last documents are where the next page begins, and no document is skipped or repeated.
"""

import asyncio
import heapq
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice

import numpy as np

from likewire.errors import Unavailable
from likewire.messages.cursor import STRIDE, Positions, earliest, latest, reached
from likewire.messages.matches import NO_MATCHES, MatchArray, is_past
from likewire.messages.selection import BACKFILL_SECONDS, InboxDocument, InboxListed, ListInbox
from likewire.model_file.ragged import Array
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.binding import Binder
from likewire_services.cascade_selection.dead_documents import MOST_PARTITIONS, is_among, places_of
from likewire_services.cascade_selection.feed_ranges import FeedRange, FeedRanges
from likewire_services.cascade_selection.feed_reading import open_matches
from likewire_services.cascade_selection.profile_sets import ProfileSets
from likewire_services.cascade_selection.versions import Versions
from likewire_services.runtime.scheduler import Share, reading

_FILLING_SECONDS = 2
_PAGE_MATCHES = 10_000  # a page ends with the document that passes this
_STEP_MATCHES = 256  # each may need a profile bound
_KEPT_READERS = 64
_KEPT_PROFILES = 2000  # of one reader


class _Replaced(Exception):
    """A version was deleted before its matches were written. A backfill in its place must judge those documents."""


class _Newest:
    """The last `most` documents of each partition, among the matches that it is given."""

    def __init__(self, partitions: int, most: int) -> None:
        self.positions = [np.zeros(0, np.int64)] * partitions  # rising
        self._most = most
        self._floor = [0] * partitions

    def take(self, matches: MatchArray, _: Array) -> None:
        matches = matches.compress(is_past(matches, tuple(self._floor)))
        for partition in np.unique(matches["partition"]).tolist():
            own = matches["position"][matches["partition"] == partition]
            kept = self.positions[partition] = np.union1d(self.positions[partition], own)[-self._most :]
            if len(kept) == self._most:
                self._floor[partition] = int(kept[0])

    def is_needed(self, reach: Positions) -> bool:
        return not reached(tuple(self._floor), reach)


def _positions_before(before: Positions, places: Array) -> Positions:
    """Where a reader stands who has gone back over these documents."""
    positions = np.array(before)
    np.minimum.at(positions, places % MOST_PARTITIONS, places // MOST_PARTITIONS)
    return tuple(positions.tolist())


def _whole_documents(places: Array, most: int) -> int:
    """How many of these matches to take, so as to have about `most` and end with a document."""
    if len(places) <= most:
        return len(places)
    return most + int(np.count_nonzero(places[most:] == places[most - 1]))


class Inbox:
    def __init__(self, archive: Archive, ranges: FeedRanges, versions: Versions, binder: Binder) -> None:
        self._versions = versions
        self._archive = archive
        self._ranges = ranges
        self._scheduler = binder.scheduler
        self._profiles = ProfileSets(binder, _KEPT_READERS)

    async def page(self, request: ListInbox) -> InboxListed:
        while True:
            with suppress(_Replaced):
                return await self._page(request)

    async def _page(self, request: ListInbox) -> InboxListed:
        share = reading(request.space, request.principal)
        barrier = request.before or request.barrier
        opened, through = await self._ranges.open(share, request.feeds, barrier, request.wait)
        before = request.before or through
        if None in opened or not reached(through, before):
            raise Unavailable("this replica has not caught up with the inbox yet")
        feeds = [feed._replace(before=before) for feed in opened if feed]
        wanted = feeds
        if (read := request.read) is not None:
            # A document that one subscription has not read is listed with all that it matched.
            wanted = [each._replace(after=latest(each.after, read[each.subscription])) for each in feeds]
            bottom = earliest(before, *(each.after for each in wanted))
            feeds = [each._replace(after=latest(each.after, bottom)) for each in feeds]
        places, unsearched = await self._choose(share, feeds, wanted, request.limit + 1)
        documents, passed = await self._write(share, feeds, places[: request.limit], before)
        following: Positions | None = None
        if passed < len(places):
            following = _positions_before(before, places[:passed])
        elif unsearched:
            following = earliest(before, unsearched)
        return InboxListed(before=before, documents=documents, next=following)

    async def _choose(
        self, share: Share, feeds: list[FeedRange], wanted: list[FeedRange], most: int
    ) -> tuple[Array, Positions | None]:
        """The places of the newest documents. If backfills have not been searched to their ends, also how far."""
        deadline = self._scheduler.clock() + BACKFILL_SECONDS
        steps = 1
        while True:
            ends = [end for feed in feeds if (end := feed.unsearched)]
            unsearched = latest(*ends) if ends else None
            searched = (
                [each._replace(after=latest(each.after, unsearched)) for each in wanted] if unsearched else wanted
            )
            newest = _Newest(len(self._archive.positions), most)
            await self._ranges.visit(share, searched, newest.take, newest.is_needed)
            async with self._scheduler.turn(share):
                merged = heapq.merge(*map(self._dated, *zip(*enumerate(newest.positions), strict=True)), reverse=True)
                places = np.array([position * MOST_PARTITIONS + p for _, p, position in islice(merged, most)], np.int64)
            if not unsearched or len(places) == most or self._scheduler.clock() > deadline:
                return places, unsearched
            with suppress(TimeoutError):
                async with asyncio.timeout(deadline - self._scheduler.clock()):
                    for _ in range(steps):
                        await self._ranges.search(share, feeds)
            steps *= 2  # so that looking again costs no more than searching

    def _dated(self, partition: int, positions: Array) -> Iterator[tuple[int, int, int]]:
        """Each document's time, partition and position, the last first."""
        for origin, own in groupby(positions[::-1].tolist(), lambda position: position // STRIDE):
            at = self._archive.time_of(partition, origin)
            yield from ((at, partition, position) for position in own)

    async def _matches(self, share: Share, feeds: list[FeedRange], places: Array, before: Positions) -> MatchArray:
        """All of these documents', in their order."""
        after = _positions_before(before, places)
        order = np.argsort(places)
        rising = places[order]
        found = [NO_MATCHES]

        def take(matches: MatchArray, _: Array) -> None:
            found.append(matches.compress(is_among(places_of(matches), rising)))

        def in_order() -> MatchArray:
            matches = np.concatenate(found)
            return matches[np.argsort(order[rising.searchsorted(places_of(matches))], kind="stable")]

        def is_needed(reach: Positions) -> bool:
            return any(first < min(end, last) for first, end, last in zip(after, before, reach, strict=True))

        narrowed = [each._replace(after=latest(each.after, after)) for each in feeds]
        await self._ranges.visit(share, narrowed, take, is_needed)
        return await self._scheduler.run(share, in_order)

    async def _write(
        self, share: Share, feeds: list[FeedRange], places: Array, before: Positions
    ) -> tuple[list[InboxDocument], int]:
        """The notifications of the first of these documents, and how many it went through."""
        if not len(places):
            return [], 0
        matches = await self._matches(share, feeds, places, before)
        matched = places_of(matches)
        versions = {version.number: version for feed in feeds for version in feed.versions}
        if len(self._profiles.get(share, share).members) > _KEPT_PROFILES:
            self._profiles.discard(share)
        profiles = self._profiles.get(share, share)
        deadline = self._scheduler.clock() + _FILLING_SECONDS
        documents: dict[tuple[int, int], list[tuple[str, bytes]]] = {}
        done = 0
        while done < len(matches):
            if done and (done >= _PAGE_MATCHES or self._scheduler.clock() > deadline):
                break
            async with self._scheduler.turn(share):
                some = matches[done : done + _whole_documents(matched[done:], _STEP_MATCHES)]
                found, taken = open_matches(self._archive, self._scheduler, some)
            done += taken
            if len(found.places):
                for number in np.unique(found.versions).tolist():
                    profiles.add(versions[number])
                written, numbers = await profiles.notify(found)
                unwritten = np.setdiff1d(found.versions, numbers).tolist()
                if not all(self._versions.table.has(versions[number].key) for number in unwritten):
                    raise _Replaced
                for (partition, position, body), number in zip(written, numbers.tolist(), strict=True):
                    documents.setdefault((partition, position), []).append((versions[number].subscription, body))
        passed = len(places) if done == len(matches) else places.tolist().index(matched[done])
        return [(*place, bodies) for place, bodies in documents.items()], passed
