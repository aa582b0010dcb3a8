"""What backfills have matched, for counts and the inbox. It is searched for newest first, and remembered in memory."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from likewire.messages.cursor import STRIDE, Positions, earliest, latest, reached
from likewire.messages.matches import NO_MATCHES, MatchArray, by_version, is_past
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.batches import ArchivedBatch
from likewire_services.cascade_selection.binding import MOST_STREAMS, Binder
from likewire_services.cascade_selection.profile_sets import ProfileSets
from likewire_services.cascade_selection.versions import Version
from likewire_services.runtime.scheduler import Share

_STEP_PAIRS = 1 << 22  # of a document and a version
_STEP_DOCUMENTS = 16_384
_STEP_BATCHES = 256
_KEPT_MATCHES = 1 << 22
_ENTRY_MATCHES = 40  # an empty entry takes as much memory as this many
_KEPT_SEARCHES = 32


@dataclass
class Backfilled:
    """All that the version matches from `since` to the backfill's `end`. Some of it may have died since."""

    version: Version
    end: Positions
    since: Positions
    matches: MatchArray = field(repr=False)


class Backfills:
    def __init__(self, archive: Archive, binder: Binder) -> None:
        self._archive = archive
        self._scheduler = binder.scheduler
        self._profiles = ProfileSets(binder, _KEPT_SEARCHES)
        self._searching: WeakValueDictionary[Share, asyncio.Lock] = WeakValueDictionary()
        self._kept: LRUCache[int, Backfilled] = LRUCache(_KEPT_MATCHES, lambda each: _ENTRY_MATCHES + len(each.matches))

    def of(self, version: Version, end: Positions) -> Backfilled:
        return self._kept.get(version.number) or Backfilled(version, end, end, NO_MATCHES)

    async def search(self, share: Share, wanted: list[tuple[Backfilled, Positions]]) -> None:
        """Take one step back for them all, each towards its positions. The archive must have reached their ends."""
        async with self._searching.setdefault(share, asyncio.Lock()):
            if not (due := [(each, after) for each, after in wanted if not reached(after, each.since)]):
                return
            async with self._scheduler.turn(share):
                bottom = earliest(*(after for _, after in due))
                top = latest(*(each.since for each, _ in due))
                batches, since = self._open(share[0], bottom, top, min(_STEP_DOCUMENTS, _STEP_PAIRS // len(due)))
            matches = await self._find(share, [each.version for each, _ in due], batches) if batches else NO_MATCHES
            async with self._scheduler.turn(share):
                numbers = np.ascontiguousarray(matches["version"])
                for each, _ in due:
                    first, last = numbers.searchsorted([each.version.number, each.version.number + 1])
                    self._extend(each, matches[first:last], since)
            if reached(bottom, since):
                self._profiles.discard(share)

    def _open(self, space: str, bottom: Positions, top: Positions, most: int) -> tuple[list[ArchivedBatch], Positions]:
        """The newest batches between those positions, and where they begin."""
        heads = self._archive.newest(space, most, _STEP_BATCHES, (bottom, top))
        if len(heads) < _STEP_BATCHES and sum(head.size for head in heads) < most:
            whole = earliest(top, tuple(position // STRIDE * STRIDE for position in bottom))
        else:
            whole = None
        batches: list[ArchivedBatch] = []
        streams: set[str] = set()
        since = list(top)
        for head in heads:
            if len(streams) >= MOST_STREAMS:
                return batches, tuple(since)
            since[head.partition] = head.origin * STRIDE
            if (batch := self._archive.open_if_kept(head.number)) and len(batch.items):
                batches.append(batch)
                if batch.stream:
                    streams.add(batch.stream)
        return batches, whole or tuple(since)

    async def _find(self, share: Share, versions: list[Version], batches: list[ArchivedBatch]) -> MatchArray:
        profiles = self._profiles.get(share, share)
        for number in profiles.members.keys() - {version.number for version in versions}:
            profiles.remove(number)
        for version in versions:
            profiles.add(version)
        found = await profiles.find(batches)
        return await self._scheduler.run(share, lambda: by_version(found.as_array()))

    def _extend(self, backfilled: Backfilled, matches: MatchArray, since: Positions) -> None:
        if len(matches):
            backfilled.matches = np.concatenate([backfilled.matches, matches[~is_past(matches, backfilled.since)]])
        backfilled.since = earliest(backfilled.since, since)
        with suppress(ValueError):  # it is larger than the whole cache
            self._kept[backfilled.version.number] = backfilled
