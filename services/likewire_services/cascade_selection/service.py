"""Every replica archives the whole `extended` log and reads the whole `matches` log, but matches only its shards."""

import asyncio
from contextlib import aclosing
from functools import partial

from likewire.errors import InputError
from likewire.matching.matcher import warm_up
from likewire.messages.control import Subscription
from likewire.messages.matches import VersionEntry
from likewire.messages.records import Staged
from likewire.model_file.resolved import Resolved
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.binding import Binder
from likewire_services.cascade_selection.groups import Groups
from likewire_services.cascade_selection.listeners import SpaceListeners
from likewire_services.cascade_selection.match_index import MatchIndex
from likewire_services.cascade_selection.match_store import MatchStore
from likewire_services.cascade_selection.matching import Matching
from likewire_services.cascade_selection.quota import MatchQuota
from likewire_services.cascade_selection.selector import ArchiveSelector
from likewire_services.cascade_selection.shards import Shards
from likewire_services.cascade_selection.upkeep import Upkeep
from likewire_services.cascade_selection.versions import Versions
from likewire_services.runtime import metrics
from likewire_services.runtime.dead_letters import DeadLetters
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.scheduler import Scheduler
from likewire_services.runtime.service import Backlog, Service, Task
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.stage import read_staged
from likewire_services.runtime.streams import StreamRegistry
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.runtime.versions import VersionWriter
from likewire_services.storage import log
from likewire_services.storage.clock import ExpiryClock
from likewire_services.storage.lost_logs import ARCHIVE
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import every, persistently

_KERNEL_SECONDS = 2


def _check(staged: Staged) -> None:
    """What gets into the archive must never fail a reader."""
    if (submission := staged.submission) is None:
        return
    if submission.kind == "texts":
        raise InputError("the record was never encoded")
    if submission.kind == "codes":
        resolved = Resolved.unpack(staged.resolved or b"")
        if len(resolved) != len(submission):
            raise InputError("the record has not one resolved code for each id")
        if (resolved.places is None) != (staged.stream is None):
            raise InputError("the record's codes and its stream do not go together")


class CascadeSelection(Service):
    name = "cascade-selection"
    source = log.EXTENDED

    def __init__(
        self,
        settings: Settings,
        logs: log.Logs,
        submissions: SubmissionLog,
        dead_letters: DeadLetters,
        subscriptions: Table[Subscription],
        version_entries: Table[VersionEntry],
        models: ModelRegistry,
        streams: StreamRegistry,
        scheduler: Scheduler,
        stopping: asyncio.Event,
    ) -> None:
        self._extended = logs[self.source]
        self._submissions = submissions
        self._dead_letters = dead_letters
        self._retention = settings.retention_seconds
        self._archive = Archive(settings.data / ARCHIVE, logs.identity, self._extended.partitions, self._retention)
        self._clock = ExpiryClock(self._archive.home / "clock", self._retention)
        self._awaits_kernels = bool(self._archive.size)  # a new install has nothing to be slow at
        self._matches = logs[log.MATCHES]
        archive = self._archive
        versions = Versions(version_entries)
        binder = Binder(versions, models, streams, scheduler)
        shards = Shards(self._extended.partitions)
        index = MatchIndex(archive.home / "matches.sqlite", shards.total, scheduler)
        store = self.store = MatchStore(self._matches, index, archive, versions)
        writer = VersionWriter(logs, submissions)
        self.upkeep = Upkeep(shards, archive, store, subscriptions, versions, writer, submissions, scheduler)
        self.matching = Matching(logs, shards, archive, store, versions, binder, self.upkeep, self._retention)
        self.quota = MatchQuota(settings.quota_matches, store, versions, self.matching, self.upkeep, scheduler)

        def new_listeners(space: str) -> SpaceListeners:
            return SpaceListeners(space, archive, store, subscriptions, versions, binder)

        self._groups = Groups(store, subscriptions, versions, new_listeners, stopping)
        self.selector = ArchiveSelector(
            archive, store, subscriptions, versions, binder, self._groups, stopping, settings.stream_renewal_seconds
        )

    def tasks(self) -> list[Task]:
        return [
            self.follow,
            self.load,
            self._archive.monitor.run,
            self.load_kernels,
            partial(every, min(10, self._retention / 4), self.expire),
            partial(every, 30, self.learn_origins),
            self.store.run,
            self.upkeep.run,
            self._groups.run,
            partial(every, min(60, self._retention / 4), self.upkeep.sweep),
            partial(every, 5, self.upkeep.look_again),
            partial(every, 1, self.quota.enforce),
        ]

    def is_ready(self) -> bool:
        return self.selector.loaded and not self._awaits_kernels

    async def load_kernels(self) -> None:
        """Loading them slows all else. Compiling them takes too long to wait for, and a plain matcher stands in."""
        loading = asyncio.ensure_future(asyncio.to_thread(warm_up))
        await asyncio.wait([loading], timeout=_KERNEL_SECONDS)
        self._awaits_kernels = False
        await loading

    def close(self) -> None:
        self.store.index.close()
        self._clock.close()
        self._archive.close()

    async def follow(self) -> None:
        processed = metrics.PROCESSED.labels(self.name)
        log.refuse_ahead(self._archive.offsets, await persistently(self._extended.ends), log.EXTENDED.name)
        async with aclosing(self._extended.follow(self._archive.offsets)) as source:
            async for fetched in source:
                records = [(e.partition, staged) for e in fetched.entries if (staged := await self._read(e))]
                self._archive.add(records, fetched.positions)
                processed.inc(sum(len(staged.submission or ()) for _, staged in records))
                await asyncio.sleep(0)

    async def _read(self, entry: log.Entry) -> Staged | None:
        staged = None
        try:
            if staged := read_staged(entry):
                _check(staged)
        except InputError as error:
            log.refuse_newer(error, log.EXTENDED.name)
            about = (staged.submission, staged.origin) if staged else (None, entry.offset)
            await persistently(partial(self._dead_letters.add, entry, error, *about))
            return staged and Staged(origin=staged.origin, at=staged.at)
        return staged

    async def load(self) -> None:
        """Catch up with the logs as they were at the start, and then take a share of the matching."""
        [matched] = await persistently(self._matches.ends)
        ends = await persistently(self._extended.ends)
        while any(map(int.__lt__, (await persistently(self.backlog)).done, ends)):
            await self.selector.changes.until(lambda: not any(map(int.__lt__, self._archive.offsets, ends)), 1)
        while max(self.store.offset, *await persistently(self._matches.starts)) < matched:
            await self.selector.changes.until(lambda: self.store.offset >= matched, 1)
        await self.expire()
        self.selector.loaded = True
        self.selector.changes.announce()
        await self.matching.run()

    async def learn_origins(self) -> None:
        """Where a partition has expired whole before this replica read it, only a new record can tell its origin."""
        starts = await self._extended.starts()
        ends = await self._extended.ends()
        submitted = await self._submissions.ends()
        for partition, (start, end) in enumerate(zip(starts, ends, strict=True)):
            if 0 < start == end and self._archive.positions[partition] < submitted[partition]:
                await self._submissions.append(b"", partition=partition)

    async def expire(self) -> None:
        while self._archive.expire(self._clock.cutoff()):
            await asyncio.sleep(0)
        metrics.ARCHIVED.set(self._archive.size)
        await self.store.expire()

    async def backlog(self) -> Backlog:
        starts = await self._extended.starts()
        return Backlog(list(map(max, self._archive.offsets, starts)), await self._extended.ends())

    def queued(self) -> int:
        batches, seconds = self.matching.lag()
        metrics.MATCHING_LAG.set(seconds)
        metrics.MATCHED_PROFILES.set(sum(len(each.profiles.members) for each in self.matching.spaces.values()))
        return batches
