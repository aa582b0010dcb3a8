"""The logs of the embedded runtime, in one SQLite file.

One thread writes, and commits whatever is waiting in one transaction. Readers stay below `ends`, which moves only
after the commit, so no one sees a record that a crash could take back.
"""

import asyncio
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
from likewire_services.runtime import log
from likewire_services.runtime.database import open_database, scrub, transaction
from likewire_services.runtime.log import Entry, Fetched, LogSpec, Stage
from likewire_services.runtime.waiting import Changes, Coalesced, every, now_ms, persistently

T = TypeVar("T")
Write = Callable[[sqlite3.Connection], Any]

FORMAT = 1
_SCHEMA = """
CREATE TABLE install (identity BLOB NOT NULL, partitions INTEGER NOT NULL);
CREATE TABLE records (log TEXT, partition INTEGER, offset INTEGER, at INTEGER, key BLOB, value BLOB);
CREATE UNIQUE INDEX by_offset ON records (log, partition, offset, at);
CREATE TABLE latest (log TEXT, key BLOB, offset INTEGER, PRIMARY KEY (log, key)) WITHOUT ROWID;
CREATE TABLE marks (name TEXT, partition INTEGER, offset INTEGER, PRIMARY KEY (name, partition)) WITHOUT ROWID
"""
_FETCH_BYTES, _FETCH_RECORDS = 1 << 20, 500


def _mark(database: sqlite3.Connection, name: str, partition: int, offset: int) -> None:
    database.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", (name, partition, offset))


def _marks(database: sqlite3.Connection, name: str, partitions: int) -> list[int]:
    found = dict(database.execute("SELECT partition, offset FROM marks WHERE name = ?", (name,)))
    return [found.get(partition, 0) for partition in range(partitions)]


class _Writer:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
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
        works, self._waiting = self._waiting, []

        def commit() -> list[Any]:
            with transaction(self._database):
                return [work(self._database) for work in works]

        return await self._in_thread(commit)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except sqlite3.OperationalError as error:
            raise Unavailable(f"the log cannot be written: {error}") from error

    def close(self) -> None:
        self._thread.shutdown()
        self._database.close()


class SqliteLog:
    def __init__(self, spec: LogSpec, partitions: int, reader: sqlite3.Connection, writer: _Writer) -> None:
        self.spec, self.partitions = spec, partitions if spec.partitioned else 1
        self._reader, self._writer = reader, writer
        self._ends = _marks(reader, f"end of {spec.name}", self.partitions)
        self._growth = Changes()
        self._unscrubbed = spec.keep == "until erased"  # a crash may have come between deleting and scrubbing

    async def append(self, value: bytes | None, *, key: bytes | None = None, partition: int | None = None) -> int:
        chosen = zlib.crc32(key or b"") % self.partitions if partition is None else partition
        return await self.write(lambda database: self.insert(database, chosen, key, value))

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        async def write_and_announce() -> T:
            result = await self._writer.write(work)
            self._ends = _marks(self._reader, f"end of {self.spec.name}", self.partitions)
            self._growth.announce()
            return result

        # A caller that gives up must not leave a record that no reader is told of.
        return await asyncio.shield(write_and_announce())

    def insert(self, database: sqlite3.Connection, partition: int, key: bytes | None, value: bytes | None) -> int:
        name = self.spec.name
        offset = _marks(database, f"end of {name}", self.partitions)[partition]
        if self.spec.keep == "latest of each key":
            database.execute(
                "DELETE FROM records WHERE log = :log AND partition = 0"
                " AND offset = (SELECT offset FROM latest WHERE log = :log AND key = :key)",
                {"log": name, "key": key},
            )
            database.execute("INSERT OR REPLACE INTO latest VALUES (?, ?, ?)", (name, key, offset))
        database.execute("INSERT INTO records VALUES (?,?,?,?,?,?)", (name, partition, offset, now_ms(), key, value))
        _mark(database, f"end of {name}", partition, offset + 1)
        return offset

    async def starts(self) -> list[int]:
        return _marks(self._reader, f"start of {self.spec.name}", self.partitions)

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
        query = (
            "SELECT partition, offset, at, key, value FROM records"
            " WHERE log = ? AND partition = ? AND offset >= ? AND offset < ? ORDER BY offset"
        )
        size = 0
        with closing(self._reader.execute(query, (self.spec.name, partition, start, end))) as rows:
            for count, entry in enumerate(map(Entry._make, rows), 1):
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
                _mark(database, f"start of {self.spec.name}", partition, offset)

        if moved:
            await self._writer.write(delete)
            self._unscrubbed = True
        if self._unscrubbed:
            await self._writer.scrub()
            self._unscrubbed = False

    async def expire(self, seconds: float) -> None:
        query = "SELECT offset FROM records WHERE log = ? AND partition = ? AND at >= ? ORDER BY offset LIMIT 1"
        oldest = now_ms() - 1000 * seconds
        kept = (self._reader.execute(query, (self.spec.name, p, oldest)).fetchall() for p in range(self.partitions))
        await self.erase([rows[0][0] if rows else end for rows, end in zip(kept, self._ends, strict=True)])


class SqliteLogs:
    def __init__(self, path: Path, partitions: int) -> None:
        database = open_database(path, FORMAT, _SCHEMA, durable=True)
        if not database.execute("SELECT 1 FROM install").fetchall():
            database.execute("INSERT INTO install VALUES (?, ?)", (os.urandom(IDENTITY_BYTES), partitions))
        [(self.identity, partitions)] = database.execute("SELECT identity, partitions FROM install").fetchall()
        self._writer, self._reader = _Writer(database), open_database(path, FORMAT, _SCHEMA)
        self._logs = {spec: SqliteLog(spec, partitions, self._reader, self._writer) for spec in log.ALL_LOGS}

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
                _mark(database, f"done by {stage.name}", partition, offset)

        await persistently(lambda: sink.write(emit_and_commit))

    async def committed(self, stage: Stage) -> list[int]:
        return _marks(self._reader, f"done by {stage.name}", self[stage.source].partitions)

    async def share(self, group: str) -> AsyncGenerator[Callable[[str], bool], None]:
        yield lambda key: True
        await asyncio.Event().wait()

    async def expire(self, retention_seconds: float) -> None:
        lifetimes = {"for the retention": retention_seconds, "briefly": log.BRIEFLY_SECONDS}
        for spec, each in self._logs.items():
            if spec.keep in lifetimes:
                await each.expire(lifetimes[spec.keep])

    def close(self) -> None:
        self._reader.close()
        self._writer.close()


@asynccontextmanager
async def open_sqlite(folder: Path, retention_seconds: float, partitions: int = 1) -> AsyncIterator[SqliteLogs]:
    with closing(SqliteLogs(folder / "logs.sqlite", partitions)) as logs:
        expiry = asyncio.create_task(every(min(30, retention_seconds), lambda: logs.expire(retention_seconds)))
        try:
            yield logs
        finally:
            expiry.cancel()
