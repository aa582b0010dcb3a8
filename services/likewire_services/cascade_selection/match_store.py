"""The `matches` log as every replica reads it: the kept matches, and how far each space's shards have been matched.

- Of two records for one document and shard the first counts, and the second is void whole. So replicas agree, whoever
  wrote what during a rebalance or before a crash.
- A record is taken only once this replica has the documents and versions that it names.
- Where records have expired unread, the shard's floor rises, and readers are told of a gap.
"""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import NamedTuple

import structlog

from likewire.errors import InputError
from likewire.messages.cursor import Positions, latest, reached
from likewire.messages.matches import NO_MATCHES, MatchArray, Matched, shard_of, unpack_matches
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.match_index import MatchIndex
from likewire_services.cascade_selection.versions import Versions
from likewire_services.runtime import metrics
from likewire_services.storage.log import MATCHES, Entry, Log, refuse_ahead, refuse_newer
from likewire_services.storage.waiting import Changes, persistently

log = structlog.get_logger()

_GATHERED_MATCHES = 1 << 17
_GATHERED_RECORDS = 5000  # a start reads these again
_MOST_UNWRITTEN = 1 << 21
_FEW_MATCHES = 10_000
_RECORDS_BETWEEN_PAUSES = 50


class Progress(NamedTuple):
    done: Positions
    floor: Positions
    at: int = 0  # when the log took its last record


class MatchStore:
    def __init__(self, matches: Log, index: MatchIndex, archive: Archive, versions: Versions) -> None:
        self.index = index
        self.changes = archive.changes  # how far a shard has come depends on both
        self.watchers: list[Callable[[str, MatchArray], None]] = []  # each is told a record's space and matches
        self.added = 0  # matches, since the start
        self._log = matches
        self._archive = archive
        self._versions = versions
        self.shards = len(archive.positions)
        self._unmatched = Progress((0,) * self.shards, (0,) * self.shards)
        self._progress: dict[tuple[str, int], Progress] = {}
        self._trimmed: dict[str, Positions] = {}
        self._unsaved: dict[str, object] = {}
        self._to_drop: dict[int, Positions] = {}
        self._appending: dict[bytes | None, MatchArray | None] = {}  # by record
        self._writing = asyncio.Lock()
        self._due = Changes()
        self.offset = 0
        self._restore()
        self._saved_offset = self.offset

    def _restore(self) -> None:
        for name, value in self.index.state().items():
            match name.split("/"):
                case ["progress", space, shard]:
                    self._progress[space, int(shard)] = Progress(tuple(value[0]), tuple(value[1]), value[2])
                case ["trimmed", subscription]:
                    self._trimmed[subscription] = tuple(value)
                case _:
                    self.offset = value

    def progress(self, space: str, shard: int) -> Progress:
        return self._progress.get((space, shard), self._unmatched)

    def through(self, space: str, shard: int) -> Positions:
        """Every match of that shard before these positions is here, and so is its document."""
        done = self.progress(space, shard).done
        pending = zip(done, self._archive.end_of(space), self._archive.positions, strict=True)
        return tuple(min(own, archived) if own < end else archived for own, end, archived in pending)

    def floor(self, space: str, shard: int) -> Positions:
        return latest(self._archive.floor(space), self.progress(space, shard).floor)

    def floor_of(self, space: str, subscription: str) -> Positions:
        """Where a feed's kept matches begin."""
        floor = self.floor(space, shard_of(subscription, self.shards))
        return latest(floor, self._trimmed.get(subscription, floor))

    async def append(self, record: Matched, scored: MatchArray | None = None) -> None:
        """Return once it has been read back, and has counted or been found void. `scored` are its matches."""
        data = record.to_bytes()
        self._appending[data] = scored
        try:
            offset = await persistently(lambda: self._log.append(data))
            await self.changes.until(lambda: self.offset > offset)
        finally:
            self._appending.pop(data, None)
        if record.count > _FEW_MATCHES:  # a full index would hold up every space, so the one that fills it waits
            await self._due.until(lambda: self.index.unwritten < _GATHERED_MATCHES)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.index.monitor.run())
            tasks.create_task(self._keep_writing())
            await self._follow()

    async def _follow(self) -> None:
        refuse_ahead([self.offset], await persistently(self._log.ends), MATCHES.name)
        async with aclosing(self._log.follow([self.offset])) as source:
            async for fetched in source:
                for count, entry in enumerate(fetched.entries, 1):
                    await self._take(entry)
                    if count % _RECORDS_BETWEEN_PAUSES == 0:
                        await asyncio.sleep(0)
                self.offset = fetched.positions[0]
                self.changes.announce()

    async def _take(self, entry: Entry) -> None:
        try:
            record = Matched.from_bytes(entry.value or b"")
            if (matches := self._appending.get(entry.value)) is None:
                matches = unpack_matches(record.matches) if record.matches else NO_MATCHES
        except InputError as error:  # its shards' next record shows what is missing
            refuse_newer(error, MATCHES.name)
            log.error("unreadable record", log=MATCHES.name, offset=entry.offset, reason=str(error))
            return
        archive = self._archive
        table = self._versions.table
        await self.changes.until(lambda: all(archive.positions[span[0]] >= span[-1] for span in record.spans))
        await table.changes.until(lambda: not len(matches) or table.position > matches["version"][-1])
        await self._due.until(lambda: self.index.unwritten < _MOST_UNWRITTEN)
        if not self._is_void(record):
            self._apply(record, matches, entry.at)
        self.offset = entry.offset + 1
        if self._is_due():
            self._due.announce()

    def _is_void(self, record: Matched) -> bool:
        return any(
            first < min(through, self.progress(record.space, shard).done[partition])
            for shard in record.shards
            for partition, _, first, through in record.spans
        )

    def _apply(self, record: Matched, matches: MatchArray, at: int) -> None:
        for shard in record.shards:
            before = self.progress(record.space, shard)
            done = list(before.done)
            floor = list(latest(before.floor, record.expired) if record.expired else before.floor)
            for partition, after, _, through in record.spans:
                if after > done[partition]:
                    floor[partition] = max(floor[partition], after)
                done[partition] = max(done[partition], through)
            progress = self._progress[record.space, shard] = Progress(tuple(done), tuple(floor), at)
            self._unsaved[f"progress/{record.space}/{shard}"] = progress
        for subscription, versions, kept in record.trimmed or ():
            self._trimmed[subscription] = latest(kept, self._trimmed.get(subscription, kept))
            self._unsaved[f"trimmed/{subscription}"] = self._trimmed[subscription]
            self._to_drop |= dict.fromkeys(versions, kept)
        self.index.add(matches)
        self.added += len(matches)
        for watcher in self.watchers:
            watcher(record.space, matches)

    def _is_due(self) -> bool:
        is_full = self.index.unwritten >= _GATHERED_MATCHES or self.offset >= self._saved_offset + _GATHERED_RECORDS
        return is_full or bool(self._to_drop)

    async def _keep_writing(self) -> None:
        while await self._due.until(self._is_due):
            await self.write()

    async def write(self) -> None:
        """Write out what has gathered in memory."""
        async with self._writing:
            state = self._unsaved | {"offset": self.offset}
            to_drop = self._to_drop
            self._unsaved = {}
            self._to_drop = {}
            self._saved_offset = self.offset
            await self.index.write(state, self._archive.oldest())
            self._due.announce()
            for version, before in to_drop.items():
                await self.index.drop(version, before)

    async def counts(self) -> dict[int, int]:
        """How many matches each version has. It reads them all."""
        async with self._writing:
            versions, counts = await self.index.counts()
        return dict(zip(versions.tolist(), counts.tolist(), strict=True))

    async def expire(self) -> None:
        async with self._writing:
            self.index.forget(self._archive.oldest())
        metrics.KEPT_MATCHES.set(len(self.index))

    def is_behind(self, space: str, shard: int) -> bool:
        return not reached(self.progress(space, shard).done, self._archive.end_of(space))
