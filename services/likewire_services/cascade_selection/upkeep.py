"""Keeps the `versions` log true to the subscriptions of this replica's shards, and no larger than it must be.

- A subscription with no version gets one that backfills. So those of an earlier release, or of a backup, miss nothing.
- A gateway writes a version and then the subscription. Where they still differ after a while, the subscription counts.
- A version that has been replaced is deleted once no kept match, and no document still to be judged, needs it.
"""

import asyncio
from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import NamedTuple

from likewire.messages.control import Subscription
from likewire.messages.cursor import Positions, earliest, reached
from likewire.messages.matches import Matched, shard_of
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.match_store import MatchStore
from likewire_services.cascade_selection.shards import Shards
from likewire_services.cascade_selection.versions import History, Version, Versions, digest_of
from likewire_services.runtime.scheduler import Scheduler
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.runtime.versions import VersionWriter
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import Changes, persistently

_GRACE_SECONDS = 30  # longer than a gateway's write can take
_CHECKED_AT_ONCE = 50

Named = tuple[str, str]  # a space and a subscription's id


class _Moment(NamedTuple):
    versions: int  # the position of that log
    submissions: Positions  # its ends, read later. Whatever lies beyond was matched knowing those versions


class Upkeep:
    def __init__(
        self,
        shards: Shards,
        archive: Archive,
        store: MatchStore,
        subscriptions: Table[Subscription],
        versions: Versions,
        writer: VersionWriter,
        submissions: SubmissionLog,
        scheduler: Scheduler,
    ) -> None:
        self.edited: dict[Named, _Moment | None] = {}  # the subscriptions with several versions
        self._shards = shards
        self._archive = archive
        self._store = store
        self._subscriptions = subscriptions
        self._versions = versions
        self._writer = writer
        self._submissions = submissions
        self._scheduler = scheduler
        self._unchecked: dict[Named, None] = {}
        self._differing: dict[Named, tuple[int, float]] = {}  # the last version, and when it was first seen to differ
        self._spaces: set[str] = set()
        self._must_list = False
        self._changes = Changes()
        versions.watchers.append(self.note)
        subscriptions.watchers.append(self._subscription_changed)

    def note(self, space: str, subscription: str) -> None:
        if self._shards.holds(subscription):
            self._unchecked[space, subscription] = None
            self._spaces.add(space)
            self._changes.announce()

    def list_subscriptions(self) -> None:
        self._must_list = True
        self._changes.announce()

    def _subscription_changed(self, id_: str) -> None:
        if not self._shards.holds(id_):
            return
        if subscription := self._subscriptions.get(id_):
            self.note(subscription.space, id_)
        else:  # its gateway may fail before it ends the versions
            for space in self._spaces:
                self.note(space, id_)

    async def run(self) -> None:
        while await self._changes.until(lambda: self._must_list or bool(self._unchecked)):
            if self._must_list:
                self._must_list = False
                await persistently(self._subscriptions.confirm)
                for count, (scope, id_) in enumerate(self._subscriptions.listing(), 1):
                    self.note(scope.partition("/")[0], id_)
                    if count % 1000 == 0:
                        await asyncio.sleep(0)
            taken = list(islice(self._unchecked, _CHECKED_AT_ONCE))
            for named in taken:
                del self._unchecked[named]
            await persistently(partial(self._check, taken))
            await asyncio.sleep(0)

    def _stored(self, named: Named) -> Subscription | None:
        subscription = self._subscriptions.get(named[1])
        return subscription if subscription and subscription.space == named[0] else None

    async def _check(self, taken: list[Named]) -> None:
        taken = [named for named in taken if self._shards.holds(named[1])]
        if suspects := [named for named in taken if self._needs_mending(named, self._stored(named))]:
            # In this order, so that the version of each subscription that is seen has been seen too.
            await self._subscriptions.confirm()
            stored = {named: self._stored(named) for named in suspects}
            await self._versions.table.confirm()
            await self._subscriptions.confirm()  # again, since a deletion is written before its versions end
            steady = [(named, each) for named, each in stored.items() if each == self._stored(named)]
            await asyncio.gather(*(self._mend(*each) for each in steady if self._needs_mending(*each)))
        writes = []
        for named in taken:
            history = self._versions.history(*named)
            if history.backfill and history.backfill.before is None:
                writes.append(self._end_backfill(named, history.backfill.version.number))
            if history.void:
                writes.append(self._delete(history.void))
            if len(history.versions) > 1:
                self.edited.setdefault(named)
            else:
                self.edited.pop(named, None)
        await asyncio.gather(*writes)

    async def _end_backfill(self, named: Named, number: int) -> None:
        """Whatever is published from here on meets that version as it arrives. What followed an edit is the edit's."""
        ends = await self._submissions.ends()
        await self._versions.table.confirm()
        edits = [version.since for version in self._versions.history(*named).versions if version.number > number]
        await self._writer.end_backfill(*named, number, earliest(ends, *edits))

    def _needs_mending(self, named: Named, subscription: Subscription | None) -> bool:
        versions = self._versions.history(*named).versions
        digest = subscription and digest_of(subscription.profile)
        if digest == (versions[-1].digest if versions else None):
            self._differing.pop(named, None)
            return False
        if digest and all(version.digest != digest for version in versions):
            return True
        now = self._scheduler.clock()
        if self._differing.get(named, (None,))[0] != versions[-1].number:
            self._differing[named] = versions[-1].number, now
        return now > self._differing[named][1] + _GRACE_SECONDS

    async def _mend(self, named: Named, subscription: Subscription | None) -> None:
        versions = self._versions.history(*named).versions
        if subscription is None:
            await self._delete(version.key for version in versions)
        else:
            await self._writer.begin(subscription, backfills=not versions)

    async def _delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            await self._versions.table.delete(key)

    async def look_again(self) -> None:
        """At those that differed from their versions."""
        for named in list(self._differing):
            if self._shards.holds(named[1]):
                self.note(*named)
            else:
                del self._differing[named]

    async def sweep(self) -> None:
        """Delete the versions that nothing needs."""
        if not self.edited:
            return
        now = _Moment(self._versions.table.position, await self._submissions.ends())
        for named, moment in list(self.edited.items()):
            if not self._shards.holds(named[1]):
                self.edited.pop(named, None)
            elif (moment is None or await self._drop_unused(named, moment)) and named in self.edited:
                self.edited[named] = now

    async def _drop_unused(self, named: Named, moment: _Moment) -> bool:
        """False if matching has not passed that moment yet."""
        space, id_ = named
        shard = shard_of(id_, self._shards.total)
        async with self._scheduler.turn((space, "upkeep")):
            if not reached(self._store.through(space, shard), moment.submissions):
                return False
            history = self._versions.history(space, id_)
            replaced = [version for version in history.versions if version.number < moment.versions][:-1]
            floor = self._store.floor_of(space, id_)
            unused = [version.key for version in replaced if not self._is_needed(space, version, history, floor)]
        # Another replica may expire later. It must report a gap, and not just leave those matches out.
        if unused and not reached(self._store.progress(space, shard).floor, expired := self._archive.floor(space)):
            await self._store.append(Matched(space=space, shards=[shard], spans=[], expired=expired))
        await self._delete(unused)
        return True

    def _is_needed(self, space: str, version: Version, history: History, floor: Positions) -> bool:
        if backfill := history.backfill:
            if backfill.before is None or version.number == backfill.version.number:
                first = self._archive.first_past(space, floor)
                if backfill.before is None or not reached(first, backfill.before):
                    return True
            elif version.number < backfill.version.number and not reached(floor, backfill.before):
                floor = tuple(map(max, floor, backfill.before))
        return bool(len(self._store.index.find([version.number], floor, 1)))
