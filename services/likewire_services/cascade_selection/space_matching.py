"""Matches one space's documents against the subscriptions of this replica's shards. No space waits for another.

A step notes how far the archive has come, and then reads the `versions` log to its end. So it knows every version that
was acknowledged before any of its documents was published. Unless edits are coming, it matches while it reads, and
begins again if it finds one. The next step begins once its record has been read back.
"""

import asyncio
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from likewire.messages.cursor import STRIDE, Positions, earliest, latest, reached
from likewire.messages.matches import NO_MATCHES, MatchArray, Matched, Span, by_version, pack_matches, shard_of
from likewire_services.cascade_selection.archive import Archive, ScanResult
from likewire_services.cascade_selection.batches import positions_through
from likewire_services.cascade_selection.binding import MOST_STREAMS, Binder, ProfileSet
from likewire_services.cascade_selection.match_store import MatchStore
from likewire_services.cascade_selection.passes import Matchers, find, is_brief
from likewire_services.cascade_selection.shards import Shards
from likewire_services.cascade_selection.versions import Version, Versions
from likewire_services.runtime import metrics
from likewire_services.storage.waiting import persistently

_STEP_DOCUMENTS = 8192
_LEAST_PAIRS = 1 << 19  # of a document and a version. They bound a step's memory, were all of them to match
_MOST_PAIRS = 1 << 25
_STEP_MATCHES = 1 << 17
_REFRESHED_IN_A_TURN = 100
_NEVER = np.iinfo(np.int64).max

_Outcome = tuple[Matched, MatchArray]  # a record, and its matches with their verdicts


def _cut(scan: ScanResult, after: Positions, number: int, item: int) -> ScanResult:
    """Up to and including that item of that batch."""
    last = scan.batches[number]
    batches = [*scan.batches[:number], replace(last, items=last.items[last.items <= item])]
    return ScanResult(batches, positions_through(after, scan.batches, number, item), more=True)


def _first_documents(scan: ScanResult, after: Positions, most: int) -> ScanResult:
    for number, batch in enumerate(scan.batches):
        if len(batch.items) > most > 0:
            return _cut(scan, after, number, int(batch.items[most - 1]))
        most -= len(batch.items)
    return scan


class SpaceMatching:
    def __init__(
        self, space: str, shards: Shards, archive: Archive, store: MatchStore, versions: Versions, binder: Binder
    ) -> None:
        self.space = space
        self._shards = shards
        self._archive = archive
        self._store = store
        self._versions = versions
        self._binder = binder
        self._share = space, "matching"
        self.profiles = ProfileSet(binder, self._share)
        self.subscriptions: dict[str, list[int]] = {}  # each one's versions that have documents still to judge
        self._partial: set[int] = set()  # the versions that judge only some of what is still to be matched
        self._begins: Positions | None = None  # no version judges anything before this
        self._edited: set[str] = set()
        self._pairs = _LEAST_PAIRS
        self._must_record = False
        self._woken = asyncio.Event()

    def wake(self, *, must_record: bool = False) -> None:
        """With `must_record`, write how far the shards have come even if there is no new document."""
        self._must_record |= must_record
        self._woken.set()

    def note_edit(self, subscription: str) -> None:
        self._edited.add(subscription)
        self.wake()

    async def run(self) -> None:
        while True:
            await self._woken.wait()
            self._woken.clear()
            await persistently(self._step)

    async def _step(self) -> None:
        assignment = self._shards.assignment
        shards = self._shards.ready
        horizon = self._archive.positions
        due = [shard for shard in sorted(shards) if self._must_record or self._store.is_behind(self.space, shard)]
        awaits_edits = bool(due and self._edited)
        if awaits_edits:
            await self._versions.table.confirm()
        await self._refresh()
        if not due:
            return
        for group in self._together(due):
            outcome = await (self._match if awaits_edits else self._match_unless_edited)(group, horizon)
            if outcome is None or assignment != self._shards.assignment:  # some subscriptions may have been let go
                break
            record, matches = outcome
            metrics.MATCHES.inc(len(matches))
            await self._store.append(record, matches)
        else:
            self._must_record = False
        self._settle()
        self.wake()

    async def _match_unless_edited(self, shards: list[int], horizon: Positions) -> _Outcome | None:
        async def is_edited() -> bool:
            await persistently(self._versions.table.confirm)
            return bool(self._edited)

        asking = asyncio.create_task(is_edited())
        try:
            await asyncio.sleep(0)  # so that its request leaves before the pass begins
            outcome = await self._match(shards, horizon)
            return None if await asking else outcome
        finally:
            asking.cancel()

    def _together(self, shards: list[int]) -> list[list[int]]:
        """Those with the same documents ahead of them share a pass. They differ only after a rebalance."""
        done = {shard: self._store.progress(self.space, shard).done for shard in shards}
        if len(set(done.values())) == 1:
            return [shards]
        groups: defaultdict[Positions, list[int]] = defaultdict(list)
        for shard in shards:
            groups[self._archive.first_past(self.space, done[shard])].append(shard)
        return list(groups.values())

    # Versions

    async def _refresh(self) -> None:
        """An edit that comes meanwhile waits for the next step."""
        edited = list(self._edited)
        self._edited = set()
        for start in range(0, len(edited), _REFRESHED_IN_A_TURN):
            async with self._binder.scheduler.turn(self._share):
                for subscription in edited[start : start + _REFRESHED_IN_A_TURN]:
                    self._load(subscription)
        if not self.profiles.members:
            self._begins = None

    def _load(self, subscription: str) -> None:
        shard = shard_of(subscription, self._store.shards)
        versions = []
        if shard in self._shards.held:
            through = self._store.through(self.space, shard)
            history = self._versions.history(self.space, subscription)
            versions = [each for each in history.versions if not (each.until and reached(through, each.until))]
        numbers = [version.number for version in versions]
        for number in set(self.subscriptions.pop(subscription, ())).difference(numbers):
            self.profiles.remove(number)
            self._partial.discard(number)
        for version in versions:
            self.profiles.add(version)
            self._begins = earliest(version.since, self._begins or version.since)
            if version.until or not reached(through, version.since):
                self._partial.add(version.number)
        if numbers:
            self.subscriptions[subscription] = numbers

    def _settle(self) -> None:
        through = (
            [self._store.through(self.space, shard) for shard in range(self._store.shards)] if self._partial else []
        )
        for number in list(self._partial):
            version = self.profiles.members[number]
            if reached(through[self._shard(version)], version.until or version.since):
                if version.until:
                    self._edited.add(version.subscription)
                else:
                    self._partial.remove(number)

    def _shard(self, version: Version) -> int:
        return shard_of(version.subscription, self._store.shards)

    def _in_force(self, matches: MatchArray, shards: list[int]) -> MatchArray:
        """Those of these shards whose version is the one that judges their document."""
        is_whole = self._shards.held <= set(shards)
        if not len(matches) or (is_whole and not self._partial):
            return matches
        numbers, places = np.unique(matches["version"], return_inverse=True)
        since = np.zeros((len(numbers), self._store.shards), np.int64)
        until = np.full_like(since, _NEVER)
        for row, number in enumerate(numbers.tolist()):
            version = self.profiles.members.get(number)
            if version is None or not (is_whole or self._shard(version) in shards):
                until[row] = 0
            elif number in self._partial:
                since[row] = version.since
                until[row] = version.until or _NEVER
        cells = places, matches["partition"]
        return matches.compress((since[cells] <= matches["position"]) & (matches["position"] < until[cells]))

    # Matching

    async def _match(self, shards: list[int], horizon: Positions) -> _Outcome | None:
        if len(self._together(shards)) > 1:  # another owner has moved one of them on, and the rest must not follow
            return None
        dones = [self._store.progress(self.space, shard).done for shard in shards]
        after = latest(*dones, earliest(self._begins or horizon, horizon))
        most = max(1, min(_STEP_DOCUMENTS, self._pairs // (len(self.profiles.members) or 1)))
        first = self._archive.first_past(self.space, latest(*dones))
        scan = _first_documents(self._archive.scan(after, horizon, self.space, most, MOST_STREAMS), after, most)
        matches = NO_MATCHES
        packed = None
        if scan.batches:
            scan = scan._replace(batches=await self._binder.under_kept_streams(self.space, scan.batches))
            matchers = await self.profiles.matchers(scan.batches)
            work = partial(self._pass, matchers, scan, after, shards)
            brief = is_brief(matchers, sum(len(batch.items) for batch in scan.batches))
            scan, matches, packed = await self._binder.scheduler.run(self._share, work, is_brief=brief)
        spans: list[Span] = [
            (partition, done, min(first[partition], through), through)
            for partition, (done, through) in enumerate(zip(earliest(*dones), scan.positions, strict=True))
            if through > done or (self._must_record and through)
        ]
        return Matched(space=self.space, shards=shards, spans=spans, matches=packed), matches

    def _pass(
        self, matchers: Matchers, scan: ScanResult, after: Positions, shards: list[int]
    ) -> tuple[ScanResult, MatchArray, bytes | None]:
        began = self._binder.scheduler.clock()
        found = find(matchers, scan.batches)
        if len(found.places) > _STEP_MATCHES:
            last = int(found.places[_STEP_MATCHES])
            found = found.take(found.places <= last)
            scan = _cut(scan, after, *divmod(last, STRIDE))
            self._pairs = max(_LEAST_PAIRS, self._pairs // 4)
        elif scan.more and len(found.places) < _STEP_MATCHES // 2:
            self._pairs = min(_MOST_PAIRS, 2 * self._pairs)
        matches = by_version(self._in_force(found.as_scored(), shards)) if len(found.places) else NO_MATCHES
        packed = pack_matches(matches) if len(matches) else None
        metrics.MATCHING_SECONDS.inc(self._binder.scheduler.clock() - began)
        return scan, matches, packed
