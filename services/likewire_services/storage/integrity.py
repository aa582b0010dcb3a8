"""Finding damage in SQLite files, which have no checksums of their own.

A row ends in a CRC-32 of its other columns, which is checked whenever the row is read. That cannot show a row that
a damaged tree hides, so a file is also checked whole when it is opened.
"""

import asyncio
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import msgpack
import structlog

from likewire.errors import InputError, Unavailable
from likewire_services.storage.database import (
    delete_database,
    error_code,
    is_storage_fault,
    one_line,
    open_database,
    storage_failure,
)

log = structlog.get_logger()


class Mismatch(Exception):
    """What was read is not what was written. A `DamageMonitor` adds the file's name."""


class DamagedLog(Unavailable):
    def __init__(self, path: Path | None, reason: str) -> None:
        super().__init__(
            f"{path} is damaged ({reason}). Put back a copy of it, or restore a backup into a new data folder"
        )


class DamagedCopy(Unavailable):
    """Of any file that derives from a log. The next start makes it again."""

    def __init__(self, path: Path | None, reason: str) -> None:
        super().__init__(f"{path} is damaged ({reason}), and will be rebuilt from the log")


def checksum(values: Sequence[object]) -> int:
    return zlib.crc32(msgpack.packb(values))


def with_checksum(*values: object) -> tuple[object, ...]:
    return (*values, checksum(values))


def checked(row: Sequence[Any]) -> Sequence[Any]:
    """The row without its checksum."""
    values = row[:-1]
    if checksum(values) != row[-1]:
        raise Mismatch("a row fails its checksum")
    return values


class DamageMonitor:
    """Use a file within `with monitor:`. Whoever meets damage gets an error, and `run` then ends the process."""

    def __init__(self, path: Path | None, kind: type[DamagedLog | DamagedCopy]) -> None:
        self._path = path
        self._kind = kind
        self._reason = ""
        self._found = asyncio.Event()

    def __enter__(self) -> None:
        if self._reason:
            raise self._kind(self._path, self._reason)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None:
            return
        if isinstance(error, Mismatch) or error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            self._reason = one_line(error)
            self._found.set()
            raise self._kind(self._path, self._reason) from None
        if is_storage_fault(error):
            raise storage_failure(self._path, error) from None

    async def run(self) -> None:
        await self._found.wait()
        raise self._kind(self._path, self._reason)


@contextmanager
def verifying() -> Iterator[None]:
    """For reading a file that is not yet trusted, where damage can take the form of any error."""
    try:
        yield
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if is_storage_fault(error):
            raise
        raise Mismatch(error) from None


def check_structure(database: sqlite3.Connection) -> None:
    [(verdict,)] = database.execute("PRAGMA integrity_check(1)").fetchall()
    if verdict != "ok":
        raise Mismatch(verdict)


def verify(database: sqlite3.Connection, schema: str, tables: Iterable[str]) -> None:
    """Check the schema, the trees, and every row of these tables."""
    layout = "SELECT type, name, tbl_name, sql FROM sqlite_master"
    with closing(sqlite3.connect(":memory:")) as model:
        expected = set(model.executescript(schema).execute(layout))
    with verifying():
        if not expected <= set(database.execute(layout)):
            raise Mismatch("its schema is wrong")
        check_structure(database)
        for table in tables:
            database.execute(f"DELETE FROM {table} WHERE 0")  # one bit of the header can make the file read-only
            with closing(database.execute(f"SELECT * FROM {table}")) as rows:
                for row in rows:
                    checked(row)


def open_derived(
    path: Path | None, version: int, schema: str, check: Callable[[sqlite3.Connection], None]
) -> sqlite3.Connection:
    """Open a file that derives from a log. One that is damaged, or of another format, is replaced by an empty one."""
    if path is None or not path.exists():
        return open_database(path, version, schema)
    try:
        with ExitStack() as opened, verifying():
            database = opened.enter_context(closing(open_database(path, version, schema)))
            check(database)
            opened.pop_all()
    except (InputError, Mismatch) as error:
        log.warning("rebuilding from the log", file=str(path), reason=one_line(error))
        delete_database(path)
        return open_database(path, version, schema)
    return database
