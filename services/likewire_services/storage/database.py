"""Opening a SQLite file whose format has a version."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from likewire.errors import InputError, LikewireError

_STORAGE_FAULTS = {
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_NOMEM,
}


def error_code(error: BaseException) -> int:
    """SQLite's primary result code, or 0 if the error is not SQLite's own."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_storage_fault(error: BaseException) -> bool:
    """Such an error says nothing about what the file holds."""
    return error_code(error) in _STORAGE_FAULTS


def storage_failure(path: Path | None, error: BaseException) -> LikewireError:
    message = f"{path} cannot be used: {error}. Check the disk's free space and the file's permissions, and start again"
    return LikewireError(message, code="storage_failed")


def open_database(path: Path | None, version: int, schema: str, *, durable: bool = False) -> sqlite3.Connection:
    """In memory if there is no path. Unless `durable`, a power cut may undo the last commits, but never half of one."""
    if path and not path.exists():
        path.touch(0o600)  # SQLite gives its other files the same mode
    try:
        database = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
        try:
            _prepare(database, path, version, schema, durable)
        except BaseException:
            database.close()  # Windows cannot delete a file that is open
            raise
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if is_storage_fault(error):
            raise storage_failure(path, error) from None
        raise InputError(f"{path} cannot be opened: {one_line(error)}", code="damaged_data") from None
    return database


def one_line(error: BaseException) -> str:
    """SQLite quotes a damaged schema, line breaks and all."""
    return " ".join(str(error).split())[:200]


def _prepare(database: sqlite3.Connection, path: Path | None, version: int, schema: str, durable: bool) -> None:
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found not in (0, version):
        code = "newer_format" if found > version else "older_format"
        raise InputError(f"{path} has format {found}; this likewire reads format {version}", code=code)
    if not found:
        database.execute("PRAGMA auto_vacuum = INCREMENTAL")
    database.executescript(
        f"""PRAGMA journal_mode = WAL; PRAGMA synchronous = {"FULL" if durable else "NORMAL"};
        PRAGMA secure_delete = ON; PRAGMA journal_size_limit = {64 << 20};"""
    )
    if not found:
        database.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT;")


def delete_database(path: Path) -> None:
    """It must be closed. The write-ahead file goes first, so that it never meets another database."""
    for ending in ("-wal", "-shm", ""):
        path.with_name(path.name + ending).unlink(missing_ok=True)


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def scrub(database: sqlite3.Connection) -> None:
    """Give back freed pages, and empty the write-ahead file, in which deleted rows would live on."""
    database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")
