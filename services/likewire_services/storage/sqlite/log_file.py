"""The layout of `logs.sqlite`, and opening it: checked whole, and converted if an earlier release wrote it."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import structlog

from likewire.atomic import atomic_write
from likewire.errors import InputError
from likewire_services.storage.database import delete_database, open_database, storage_failure, transaction
from likewire_services.storage.integrity import Mismatch, check_structure, verify, verifying, with_checksum

log = structlog.get_logger()

Convert = Callable[[str, bytes], bytes]  # from a log's name and a record's value to the value to store

LOG_FILE = "logs.sqlite"
FORMAT = 2
_SCHEMA = """
CREATE TABLE install (identity BLOB NOT NULL, partitions INTEGER NOT NULL, checksum INTEGER);
CREATE TABLE records (log TEXT, partition INTEGER, offset INTEGER, at INTEGER, key BLOB, value BLOB, checksum INTEGER);
CREATE UNIQUE INDEX by_offset ON records (log, partition, offset, at);
CREATE TABLE latest (log TEXT, key BLOB, offset INTEGER, checksum INTEGER, PRIMARY KEY (log, key)) WITHOUT ROWID;
CREATE TABLE marks (
    name TEXT, partition INTEGER, offset INTEGER, checksum INTEGER, PRIMARY KEY (name, partition)) WITHOUT ROWID
"""
_TABLES = ("install", "records", "latest", "marks")
_SMALLEST_DATABASE = 512


def is_absent(path: Path) -> bool:
    """Judged without SQLite, which would take a cut file for a new one, and delete its write-ahead file."""
    return not path.exists() or path.stat().st_size < _SMALLEST_DATABASE


def connect(path: Path, *, durable: bool = False) -> sqlite3.Connection:
    return open_database(path, FORMAT, _SCHEMA, durable=durable)


def open_checked(path: Path, convert: Convert | None) -> sqlite3.Connection:
    if path.exists() and not os.access(path, os.W_OK):  # or it would be taken for damaged
        raise storage_failure(path, PermissionError("it is read-only"))
    write_ahead = path.with_name(f"{path.name}-wal")
    if is_absent(path) and write_ahead.exists() and write_ahead.stat().st_size:
        raise Mismatch(f"it is missing or empty, though {write_ahead.name} is not")
    try:
        database = connect(path, durable=True)
    except InputError as error:
        if error.code == "damaged_data":
            raise Mismatch("SQLite cannot open it") from None
        if error.code != "older_format":
            raise
        _convert_format_1(path, convert)
        database = connect(path, durable=True)
    try:
        verify(database, _SCHEMA, _TABLES)
    except BaseException:
        database.close()
        raise
    return database


def _convert_format_1(path: Path, convert: Convert | None) -> None:
    """Into a new file, so that a failure changes nothing, and no byte of a converted record stays behind."""
    log.info("converting to the present format", file=str(path))
    name = f"{path.name}.new"
    delete_database(path.with_name(name))  # with the write-ahead file that a crash may have left
    with (
        atomic_write(path, mode=0o600, draft=name) as draft,
        closing(open_database(path, 1, "")) as old,
        closing(connect(draft, durable=True)) as new,
        verifying(),
    ):
        check_structure(old)
        new.execute("PRAGMA journal_mode = DELETE")  # or all of it would be written twice
        with transaction(new):
            for table in _TABLES:
                _copy_rows(old, new, table, convert if table == "records" else None)
        old.execute("PRAGMA journal_mode = DELETE")  # its write-ahead file must not outlive it


def _copy_rows(old: sqlite3.Connection, new: sqlite3.Connection, table: str, convert: Convert | None) -> None:
    with closing(old.execute(f"SELECT * FROM {table}")) as rows:
        insert = f"INSERT INTO {table} VALUES ({'?, ' * len(rows.description)}?)"
        for *columns, last in rows:
            value = convert(columns[0], last) if convert and last else last
            new.execute(insert, with_checksum(*columns, value))
