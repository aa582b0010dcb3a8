"""Opening a SQLite file whose format has a version."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from likewire.errors import InputError


def open_database(path: Path | None, version: int, schema: str, *, durable: bool = False) -> sqlite3.Connection:
    """In memory if there is no path. Unless `durable`, a power cut may undo the last commits, but never half of one."""
    if path and not path.exists():
        path.touch(0o600)  # SQLite gives its other files the same mode
    database = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
    try:
        (found,) = database.execute("PRAGMA user_version").fetchone()
        if found not in (0, version):
            raise InputError(f"{path} has format {found}; this likewire reads format {version}", code="newer_format")
        if not found:
            database.execute("PRAGMA auto_vacuum = INCREMENTAL")
        database.executescript(
            f"""PRAGMA journal_mode = WAL; PRAGMA synchronous = {"FULL" if durable else "NORMAL"};
            PRAGMA secure_delete = ON; PRAGMA journal_size_limit = {64 << 20};"""
        )
        if not found:
            database.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT;")
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} cannot be opened: {error}", code="damaged_data") from None
    return database


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def scrub(database: sqlite3.Connection) -> None:
    """Give back freed pages, and empty the write-ahead file, in which deleted rows would live on."""
    database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")
