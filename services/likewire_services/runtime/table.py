"""A compacted log as a table. The log is the truth; this is a local copy, which can always be made again."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import aclosing, closing
from pathlib import Path
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

import structlog

from likewire.errors import InputError, Unavailable
from likewire.messages.control import Keyed
from likewire_services.runtime.database import open_database, transaction
from likewire_services.runtime.log import TOMBSTONE_SECONDS, Entry, Fetched, Logs, LogSpec, refuse_ahead, refuse_newer
from likewire_services.runtime.waiting import Changes, Coalesced, every, persistently

R = TypeVar("R", bound=Keyed)
log = structlog.get_logger()

FORMAT = 1
_SCHEMA = """
CREATE TABLE copy (identity BLOB, position INTEGER, confirmed REAL);
INSERT INTO copy VALUES (x'', 0, 0);
CREATE TABLE rows (key TEXT PRIMARY KEY, scope TEXT, flagged INTEGER, value BLOB);
CREATE INDEX by_flag ON rows (key) WHERE flagged;
CREATE INDEX by_scope ON rows (scope, key)
"""
_LAST = "\U0010ffff"
_CATCH_UP_SECONDS = 5


class Table(Generic[R]):
    def __init__(self, logs: Logs, spec: LogSpec, kind: type[R], folder: Path | None = None) -> None:
        """The copy is kept in `folder`, or in memory if there is none."""
        self.name, self._log, self._kind = spec.name, logs[spec], kind
        self._database = open_database(folder and folder / f"{spec.name}.sqlite", FORMAT, _SCHEMA)
        with transaction(self._database):
            [(identity, confirmed)] = self._database.execute("SELECT identity, confirmed FROM copy").fetchall()
            # A copy that was away for long may have missed deletions that the log has since forgotten.
            if identity != logs.identity or time.time() - confirmed > TOMBSTONE_SECONDS / 2:
                self._database.execute("DELETE FROM rows")
                self._database.execute(
                    "UPDATE copy SET identity=?, position=0, confirmed=?", (logs.identity, time.time())
                )
        [(self.position,)] = self._database.execute("SELECT position FROM copy").fetchall()
        self.loaded = False
        self.confirmed_at = float("-inf")  # on the monotonic clock
        self.watchers: list[Callable[[str], None]] = []  # each is told the key of every change
        self.changes = Changes()
        self.end = Coalesced(self._log.ends)
        self._editing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def run(self) -> None:
        with closing(self._database):
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._follow())
                await persistently(self.confirm)
                await every(600, self._stamp)

    async def _follow(self) -> None:
        refuse_ahead([self.position], await persistently(self.end), self.name)
        async with aclosing(self._log.follow([self.position])) as source:
            async for fetched in source:
                self._take(fetched)

    async def _stamp(self) -> None:
        await self.confirm()
        self._database.execute("UPDATE copy SET confirmed = ?", (time.time(),))

    def _take(self, fetched: Fetched) -> None:
        with transaction(self._database):
            changed = [key for entry in fetched.entries if (key := self._store(entry))]
            self._database.execute("UPDATE copy SET position = ?", fetched.positions)
        self.position = fetched.positions[0]
        for key in changed:
            for watcher in self.watchers:
                watcher(key)
        self.changes.announce()

    def _store(self, entry: Entry) -> str | None:
        key = (entry.key or b"").decode(errors="replace")
        if entry.value is None:
            self._database.execute("DELETE FROM rows WHERE key = ?", (key,))
            return key
        try:
            record = self._kind.from_bytes(entry.value)
        except InputError as error:
            refuse_newer(error, self.name)
            log.error("unreadable record", log=self.name, offset=entry.offset, reason=str(error))
            return None
        row = (key, record.scope, record.flagged, entry.value)
        self._database.execute("INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?)", row)
        return key

    async def confirm(self) -> None:
        """Return once the copy holds every write that was acknowledged, anywhere, before this call."""
        asked = time.monotonic()
        await self._reach((await self.end())[0])
        self.loaded, self.confirmed_at = True, max(self.confirmed_at, asked)
        self.changes.announce()

    async def _reach(self, position: int) -> None:
        if not await self.changes.until(lambda: self.position >= position, _CATCH_UP_SECONDS):
            raise Unavailable(f"this replica is still reading the {self.name} log")

    def get(self, key: str) -> R | None:
        rows = self._database.execute("SELECT value FROM rows WHERE key = ?", (key,)).fetchall()
        return self._kind.from_bytes(rows[0][0]) if rows else None

    async def find(self, key: str) -> R | None:
        """On a miss, read to the log's end before giving up."""
        return self.get(key) or await self.current(key)

    async def current(self, key: str) -> R | None:
        await self.confirm()
        return self.get(key)

    def within(self, scope: str = "", after: tuple[str, str] | None = None) -> Iterator[R]:
        """The records whose scope begins so, by scope and key, past that pair. It is safe to await between them."""
        query = "SELECT scope, key, value FROM rows WHERE (scope, key) > (?, ?) AND scope < ? ORDER BY 1, 2 LIMIT 32"
        place = max(after or ("", ""), (scope, ""))
        while rows := self._database.execute(query, (*place, scope + _LAST)).fetchall():
            yield from (self._kind.from_bytes(value) for _, _, value in rows)
            place = rows[-1][:2]

    def flagged(self) -> list[str]:
        """The keys of the flagged records, from an index that holds no others."""
        return [key for (key,) in self._database.execute("SELECT key FROM rows INDEXED BY by_flag WHERE flagged")]

    def is_flagged(self, key: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM rows WHERE key = ? AND flagged", (key,)).fetchall())

    def count(self, scope: str = "", since: str = "") -> int:
        query = "SELECT count(*) FROM rows WHERE scope >= ? AND scope < ?"
        return int(self._database.execute(query, (scope + since, scope + _LAST)).fetchall()[0][0])

    def editing(self, key: str) -> asyncio.Lock:
        """Hold it from reading a record to writing it. It orders edits within this replica, not across them."""
        return self._editing.setdefault(key, asyncio.Lock())

    async def put(self, record: R) -> None:
        await self._reach(1 + await self._log.append(record.to_bytes(), key=record.key.encode()))

    async def delete(self, key: str) -> None:
        await self._reach(1 + await self._log.append(None, key=key.encode()))
