"""A compacted log as a table. The log is the truth; this is a local copy, which can always be made again."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

import structlog

from likewire.errors import InputError, Unavailable
from likewire.messages.control import Keyed
from likewire_services.storage.database import transaction
from likewire_services.storage.integrity import DamagedCopy, DamageMonitor, checked, open_derived, verify, with_checksum
from likewire_services.storage.log import TOMBSTONE_SECONDS, Entry, Fetched, Logs, LogSpec, refuse_ahead, refuse_newer
from likewire_services.storage.waiting import Changes, every, persistently

R = TypeVar("R", bound=Keyed)
log = structlog.get_logger()

FORMAT = 2
_SCHEMA = """
CREATE TABLE copy (identity BLOB, position INTEGER, confirmed REAL, checksum INTEGER);
CREATE TABLE rows (key TEXT PRIMARY KEY, scope TEXT, flagged INTEGER, value BLOB, checksum INTEGER);
CREATE INDEX by_flag ON rows (key) WHERE flagged;
CREATE INDEX by_scope ON rows (scope, key)
"""
_TABLES = ("copy", "rows")
_LAST = "\U0010ffff"
_CATCH_UP_SECONDS = 5
_CHECK_SECONDS = 10


class Table(Generic[R]):
    def __init__(
        self,
        logs: Logs,
        spec: LogSpec,
        kind: type[R],
        folder: Path | None = None,
        prepare: Callable[[R], R] | None = None,
    ) -> None:
        """The copy is kept in `folder`, or in memory if there is none. It holds each record as `prepare` returns it."""
        self.name = spec.name
        self._log = logs[spec]
        self._kind = kind
        self._identity = logs.identity
        self._prepare = prepare
        self.position = 0
        self._stamped_at = time.time()
        path = folder and folder / f"{spec.name}.sqlite"
        self._monitor = DamageMonitor(path, DamagedCopy)
        with self._monitor:
            self._database = open_derived(path, FORMAT, _SCHEMA, lambda database: verify(database, _SCHEMA, _TABLES))
            self._resume()
        self._parsed: dict[str, R] | None = None if folder else {}  # a table in memory is small, and read often
        self.loaded = False
        self.confirmed_at = float("-inf")  # on the monotonic clock
        self.watchers: list[Callable[[str], None]] = []  # each is told the key of every change
        self.changes = Changes()
        self.end = self._log.ends
        self._editing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def _resume(self) -> None:
        for identity, position, confirmed, _ in self._select("SELECT * FROM copy"):
            # A copy that was away for long may have missed deletions that the log has since forgotten.
            if identity == self._identity and abs(time.time() - confirmed) < TOMBSTONE_SECONDS / 2:
                self.position = position
                self._stamped_at = confirmed
                return
        with transaction(self._database):
            self._database.execute("DELETE FROM rows")
            self._save_position(0)

    def _save_position(self, position: int) -> None:
        row = with_checksum(self._identity, position, self._stamped_at)
        self._database.execute(
            "REPLACE INTO copy (rowid, identity, position, confirmed, checksum) VALUES (1, ?, ?, ?, ?)", row
        )

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._monitor:
            return self._database.execute(query, values).fetchall()

    def _select_checked(self, query: str, *values: object) -> list[Sequence[Any]]:
        with self._monitor:
            return list(map(checked, self._database.execute(query, values).fetchall()))

    def close(self) -> None:
        self._database.close()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._follow())
            tasks.create_task(self._monitor.run())
            await persistently(self.confirm)
            tasks.create_task(every(_CHECK_SECONDS, self._check_position))
            await every(600, self._stamp)

    async def _follow(self) -> None:
        await persistently(self._check_position)
        async with aclosing(self._log.follow([self.position])) as source:
            async for fetched in source:
                self._take(fetched)

    async def _check_position(self) -> None:
        """Also while running: Kafka may come back empty, and a new replica may then make the logs again."""
        position = self.position
        refuse_ahead([position], await self.end(), self.name)

    async def _stamp(self) -> None:
        await self.confirm()
        self._stamped_at = time.time()
        with self._monitor:
            self._save_position(self.position)

    def _take(self, fetched: Fetched) -> None:
        with self._monitor, transaction(self._database):
            changed = [key for entry in fetched.entries if (key := self._store(entry))]
            self._save_position(fetched.positions[0])
        self.position = fetched.positions[0]
        for key in changed:
            for watcher in self.watchers:
                watcher(key)
        self.changes.announce()

    def _store(self, entry: Entry) -> str | None:
        key = (entry.key or b"").decode(errors="replace")
        if self._parsed:
            self._parsed.pop(key, None)
        if entry.value is None:
            self._database.execute("DELETE FROM rows WHERE key = ?", (key,))
            return key
        try:
            record = self._kind.from_bytes(entry.value)
        except InputError as error:
            refuse_newer(error, self.name)
            log.error("unreadable record", log=self.name, offset=entry.offset, reason=str(error))
            return None
        prepared = (self._prepare(record) if self._prepare else record).at_offset(entry.offset)
        value = entry.value if prepared is record else prepared.to_bytes()
        row = with_checksum(key, record.scope, int(record.flagged), value)
        self._database.execute("INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?, ?)", row)
        return key

    async def confirm(self) -> None:
        """Return once the copy holds every write that was acknowledged, anywhere, before this call."""
        asked = time.monotonic()
        await self._reach((await self.end())[0])
        self.loaded = True
        self.confirmed_at = max(self.confirmed_at, asked)
        self.changes.announce()

    async def _reach(self, position: int) -> None:
        if not await self.changes.until(lambda: self.position >= position, _CATCH_UP_SECONDS):
            raise Unavailable(f"this replica is still reading the {self.name} log")

    def get(self, key: str) -> R | None:
        if self._parsed and key in self._parsed:
            return self._parsed[key]
        rows = self._select_checked("SELECT * FROM rows WHERE key = ?", key)
        record = self._kind.from_bytes(rows[0][-1]) if rows else None
        if record and self._parsed is not None:
            self._parsed[key] = record
        return record

    def size_of(self, key: str) -> int:
        """In bytes; 0 if there is no such record."""
        return int(self._select("SELECT total(length(value)) FROM rows WHERE key = ?", key)[0][0])

    def totals(self, scope: str) -> tuple[int, int]:
        """The number and the bytes of the records with exactly this scope."""
        [(count, size)] = self._select("SELECT count(*), total(length(value)) FROM rows WHERE scope = ?", scope)
        return count, int(size)

    def has(self, key: str) -> bool:
        return bool(self._select("SELECT 1 FROM rows WHERE key = ?", key))

    def keys(self, scope: str) -> list[str]:
        """Of the records with exactly this scope, without reading them."""
        return [key for (key,) in self._select("SELECT key FROM rows WHERE scope = ?", scope)]

    async def find(self, key: str) -> R | None:
        """On a miss, read to the log's end before giving up."""
        return self.get(key) or await self.current(key)

    async def current(self, key: str) -> R | None:
        await self.confirm()
        return self.get(key)

    def within(self, scope: str = "", after: tuple[str, str] | None = None) -> Iterator[R]:
        """The records whose scope begins so, by scope and key, past that pair. It is safe to await between them."""
        query = "SELECT * FROM rows WHERE (scope, key) > (?, ?) AND scope < ? ORDER BY scope, key LIMIT 32"
        place = max(after or ("", ""), (scope, ""))
        while rows := self._select_checked(query, *place, scope + _LAST):
            yield from (self._kind.from_bytes(value) for *_, value in rows)
            last_key, last_scope, *_ = rows[-1]
            place = last_scope, last_key

    def listing(self) -> Iterator[tuple[str, str]]:
        """Every record's scope and key, without reading it. It is safe to await between them."""
        query = "SELECT scope, key FROM rows WHERE (scope, key) > (?, ?) ORDER BY scope, key LIMIT 1000"
        place = "", ""
        while rows := self._select(query, *place):
            yield from rows
            place = rows[-1]

    def flagged(self) -> list[str]:
        """The keys of the flagged records, from an index that holds no others."""
        return [key for (key,) in self._select("SELECT key FROM rows INDEXED BY by_flag WHERE flagged")]

    def is_flagged(self, key: str) -> bool:
        return bool(self._select("SELECT 1 FROM rows WHERE key = ? AND flagged", key))

    def count(self, scope: str = "", since: str = "") -> int:
        query = "SELECT count(*) FROM rows WHERE scope >= ? AND scope < ?"
        return int(self._select(query, scope + since, scope + _LAST)[0][0])

    def editing(self, key: str) -> asyncio.Lock:
        """Hold it from reading a record to writing it. It orders edits within this replica, not across them."""
        return self._editing.setdefault(key, asyncio.Lock())

    async def put(self, record: R) -> None:
        await self._reach(1 + await self._log.append(record.to_bytes(), key=record.key.encode()))

    async def delete(self, key: str) -> None:
        await self._reach(1 + await self._log.append(None, key=key.encode()))
