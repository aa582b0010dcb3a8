"""The logs of the embedded runtime, in one SQLite file.

One thread writes, and commits whatever is waiting in one transaction. Readers stay below `ends`, which moves only
after the commit, so no one sees a record that a crash could take back.
"""

import asyncio
import math
import os
import sqlite3
import zlib
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, asynccontextmanager, closing
from pathlib import Path
from typing import Any, TypeVar

from likewire.errors import Unavailable
from likewire.messages.cursor import IDENTITY_BYTES
from likewire_services.storage import log
from likewire_services.storage.clock import Cutoff, ExpiryClock, last_expired
from likewire_services.storage.database import scrub, transaction
from likewire_services.storage.integrity import DamagedLog, DamageMonitor, checked, with_checksum
from likewire_services.storage.log import Entry, Fetched, LogSpec, Stage
from likewire_services.storage.sqlite import log_file
from likewire_services.storage.waiting import Changes, Coalesced, every, persistently

T = TypeVar("T")
Write = Callable[[sqlite3.Connection], Any]

_FETCH_BYTES = 1 << 20
_FETCH_RECORDS = 500


def _save_offset(database: sqlite3.Connection, name: str, partition: int, offset: int) -> None:
    database.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)", with_checksum(name, partition, offset))


def _saved_offsets(database: sqlite3.Connection, name: str, partitions: int) -> list[int]:
    rows = map(checked, database.execute("SELECT * FROM marks WHERE name = ?", (name,)).fetchall())
    found = {partition: offset for _, partition, offset in rows}
    return [found.get(partition, 0) for partition in range(partitions)]


class _Writer:
    def __init__(self, database: sqlite3.Connection, monitor: DamageMonitor) -> None:
        self._database = database
        self._monitor = monitor
        self._thread = ThreadPoolExecutor(1)
        self._waiting: list[Write] = []
        self._commit = Coalesced(self._commit_waiting)

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        self._waiting.append(work)
        place = len(self._waiting) - 1
        result: T = (await self._commit())[place]
        return result

    async def scrub(self) -> None:
        await self._in_thread(lambda: scrub(self._database))

    async def _commit_waiting(self) -> list[Any]:
        works = self._waiting
        self._waiting = []

        def commit() -> list[Any]:
            with transaction(self._database):
                return [work(self._database) for work in works]

        return await self._in_thread(commit)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        with self._monitor:
            try:
                return await asyncio.get_running_loop().run_in_executor(self._thread, work)
            except sqlite3.OperationalError as error:
                raise Unavailable(f"the log cannot be written: {error}") from error

    def close(self) -> None:
        self._thread.shutdown()
        self._database.close()


class SqliteLog:
    def __init__(
        self,
        spec: LogSpec,
        partitions: int,
        reader: sqlite3.Connection,
        writer: _Writer,
        monitor: DamageMonitor,
        clock: ExpiryClock,
    ) -> None:
        self.spec = spec
        self.partitions = partitions if spec.partitioned else 1
        self._reader = reader
        self._writer = writer
        self._monitor = monitor
        self._clock = clock
        self._ends = self.saved_offsets(f"end of {spec.name}")
        self._growth = Changes()
        self._unscrubbed = spec.keep == "until erased"  # a crash may have come between deleting and scrubbing

    def saved_offsets(self, name: str) -> list[int]:
        with self._monitor:
            return _saved_offsets(self._reader, name, self.partitions)

    def partition_of(self, key: bytes | None) -> int:
        return zlib.crc32(key or b"") % self.partitions

    async def append(self, value: bytes | None, *, key: bytes | None = None, partition: int | None = None) -> int:
        chosen = self.partition_of(key) if partition is None else partition
        return await self.write(lambda database: self.insert(database, chosen, key, value))

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        async def write_and_announce() -> T:
            result = await self._writer.write(work)
            self._ends = self.saved_offsets(f"end of {self.spec.name}")
            self._growth.announce()
            return result

        # A caller that gives up must not leave a record that no reader is told of.
        return await asyncio.shield(write_and_announce())

    def insert(self, database: sqlite3.Connection, partition: int, key: bytes | None, value: bytes | None) -> int:
        name = self.spec.name
        offset = _saved_offsets(database, f"end of {name}", self.partitions)[partition]
        if self.spec.keep == "latest of each key":
            database.execute(
                "DELETE FROM records WHERE log = :log AND partition = 0 AND key = :key"
                " AND offset = (SELECT offset FROM latest WHERE log = :log AND key = :key)",
                {"log": name, "key": key},
            )
            database.execute("INSERT OR REPLACE INTO latest VALUES (?, ?, ?, ?)", with_checksum(name, key, offset))
        row = with_checksum(name, partition, offset, self._clock.stamp(), key, value)
        database.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        _save_offset(database, f"end of {name}", partition, offset + 1)
        return offset

    async def starts(self) -> list[int]:
        return self.saved_offsets(f"start of {self.spec.name}")

    async def ends(self) -> list[int]:
        return list(self._ends)

    async def follow(self, positions: Sequence[int]) -> AsyncGenerator[Fetched, None]:
        places = list(positions)
        while True:
            await self._growth.until(lambda: any(map(int.__lt__, places, self._ends)))
            entries: list[Entry] = []
            for partition, end in enumerate(self._ends):
                if places[partition] < end:
                    places[partition] = self._fetch(partition, places[partition], end, entries)
            yield Fetched(entries, list(places))
            await asyncio.sleep(0)

    def _fetch(self, partition: int, start: int, end: int, entries: list[Entry]) -> int:
        query = "SELECT * FROM records WHERE log = ? AND partition = ? AND offset >= ? AND offset < ? ORDER BY offset"
        size = 0
        with self._monitor, closing(self._reader.execute(query, (self.spec.name, partition, start, end))) as rows:
            for count, row in enumerate(rows, 1):
                entry = Entry._make(checked(row)[1:])
                entries.append(entry)
                size += len(entry.value or b"")
                if size >= _FETCH_BYTES or count == _FETCH_RECORDS:
                    return entry.offset + 1
        return end

    async def erase(self, before: Sequence[int]) -> None:
        moved = [(p, new) for p, (old, new) in enumerate(zip(await self.starts(), before, strict=True)) if new > old]

        def delete(database: sqlite3.Connection) -> None:
            for partition, offset in moved:
                query = "DELETE FROM records WHERE log = ? AND partition = ? AND offset < ?"
                database.execute(query, (self.spec.name, partition, offset))
                _save_offset(database, f"start of {self.spec.name}", partition, offset)

        if moved:
            await self._writer.write(delete)
            self._unscrubbed = True
        if self._unscrubbed:
            await self._writer.scrub()
            self._unscrubbed = False

    async def expire(self, cutoff: Cutoff) -> None:
        offsets = "SELECT offset FROM records WHERE log = ? AND partition = ?"
        with self._monitor:
            lasts = [
                last_expired(self._reader, offsets, "offset", [self.spec.name, p], cutoff)
                for p in range(self.partitions)
            ]
        await self.erase([0 if last is None else last + 1 for last in lasts])


class SqliteLogs:
    def __init__(
        self, path: Path, partitions: int, retention_seconds: float = math.inf, convert: log_file.Convert | None = None
    ) -> None:
        """`convert` is applied to each record of a file that an earlier release wrote."""
        self.monitor = DamageMonitor(path, DamagedLog)
        with self.monitor:
            database = log_file.open_checked(path, convert)
            if not database.execute("SELECT 1 FROM install").fetchall():
                install = with_checksum(os.urandom(IDENTITY_BYTES), partitions)
                database.execute("INSERT INTO install VALUES (?, ?, ?)", install)
            [(self.identity, partitions)] = database.execute("SELECT identity, partitions FROM install").fetchall()
        self._writer = _Writer(database, self.monitor)
        self._reader = log_file.connect(path)
        self._clocks = {
            "for the retention": ExpiryClock(path.with_name("logs.clock"), retention_seconds),
            "briefly": ExpiryClock(None, log.BRIEFLY_SECONDS),
        }
        self._logs = {
            spec: SqliteLog(spec, partitions, self._reader, self._writer, self.monitor, self._clock_of(spec))
            for spec in log.ALL_LOGS
        }

    def _clock_of(self, spec: LogSpec) -> ExpiryClock:
        return self._clocks.get(spec.keep, self._clocks["for the retention"])

    def __getitem__(self, spec: LogSpec) -> SqliteLog:
        return self._logs[spec]

    async def run_stage(self, stage: Stage) -> None:
        async with aclosing(self[stage.source].follow(await self.committed(stage))) as source:
            async for fetched in source:
                await self._emit(stage, fetched, await stage.process(fetched.entries) if fetched.entries else [])

    async def _emit(self, stage: Stage, fetched: Fetched, values: list[bytes]) -> None:
        sink = self[stage.sink]

        def emit_and_commit(database: sqlite3.Connection) -> None:
            for entry, value in zip(fetched.entries, values, strict=True):
                sink.insert(database, entry.partition, entry.key, value)
            for partition, offset in enumerate(fetched.positions):
                _save_offset(database, f"done by {stage.name}", partition, offset)

        await persistently(lambda: sink.write(emit_and_commit))

    async def committed(self, stage: Stage) -> list[int]:
        return self[stage.source].saved_offsets(f"done by {stage.name}")

    async def share(self, group: str) -> AsyncGenerator[Callable[[str], bool], None]:
        yield lambda key: True
        await asyncio.Event().wait()

    async def expire(self) -> None:
        for spec, each in self._logs.items():
            if spec.keep in self._clocks:
                await each.expire(self._clock_of(spec).cutoff())

    def close(self) -> None:
        for clock in self._clocks.values():
            clock.close()
        self._reader.close()
        self._writer.close()


@asynccontextmanager
async def open_sqlite(
    folder: Path, retention_seconds: float, partitions: int = 1, convert: log_file.Convert | None = None
) -> AsyncIterator[SqliteLogs]:
    with closing(SqliteLogs(folder / log_file.LOG_FILE, partitions, retention_seconds, convert)) as logs:
        expiry = asyncio.create_task(every(min(30, retention_seconds), logs.expire))
        try:
            yield logs
        finally:
            expiry.cancel()
