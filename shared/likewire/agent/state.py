"""The SQLite files in which a device remembers things. Only their owner may read them."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from likewire.errors import InputError, check_version
from likewire.locks import acquire_lock

VERSION = 1
_ELSEWHERE = "move it away, or set LIKEWIRE_STATE to another folder"

# Paths are blobs, since a file's name need not be valid Unicode.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS outbox (
    id TEXT PRIMARY KEY, place BLOB NOT NULL, part BLOB NOT NULL, digest TEXT NOT NULL, status TEXT NOT NULL,
    model TEXT, code BLOB, title TEXT, url TEXT, preview TEXT, disclosed INTEGER NOT NULL, UNIQUE (place, part)
);
CREATE INDEX IF NOT EXISTS waiting ON outbox (status) WHERE status != 'sent';
CREATE TABLE IF NOT EXISTS files (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, basis TEXT NOT NULL, digest TEXT NOT NULL, device TEXT NOT NULL,
    modified REAL NOT NULL, missing_since REAL, examples TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS notifications (
    id TEXT NOT NULL, reader TEXT NOT NULL, revision INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (id, reader)
);
PRAGMA user_version = {VERSION};
COMMIT;
"""


def fingerprint(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:32]


def to_blob(text: object) -> bytes:
    return str(text).encode(errors="surrogatepass")


def from_blob(blob: bytes) -> str:
    return blob.decode(errors="surrogatepass")


class State:
    def __init__(self, path: Path, *, scratch: bool = False) -> None:
        """With `scratch`, a copy in memory: nothing done to it is kept."""
        if not scratch:
            _make_private(path)
        self.db = sqlite3.connect(":memory:" if scratch else path, timeout=30, check_same_thread=False)
        try:
            if scratch and path.exists():
                with closing(sqlite3.connect(path)) as kept:
                    kept.backup(self.db)
            (version,) = self.db.execute("PRAGMA user_version").fetchone()
            check_version(str(path), version, VERSION)
            tables = {name for (name,) in self.db.execute("SELECT name FROM sqlite_master")}
            if tables and not tables >= {"settings", "outbox"}:
                raise InputError(f"{path} is another program's database: {_ELSEWHERE}", code="damaged_state")
            self.db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;" + _SCHEMA)
        except sqlite3.DatabaseError as error:
            raise InputError(f"cannot use {path}: {error}", code="damaged_state") from None

    def close(self) -> None:
        self.db.close()

    def get(self, name: str) -> str | None:
        row = self.db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return row[0] if row else None

    def set(self, name: str, value: str | None) -> None:
        with self.db:
            if self.get(name) == value:
                return
            self.db.execute("DELETE FROM settings WHERE name = ?", [name])
            if value is not None:
                self.db.execute("INSERT INTO settings VALUES (?, ?)", [name, value])


@contextmanager
def only_one(path: Path, refusal: str) -> Iterator[None]:
    try:
        lock = acquire_lock(path)
    except TimeoutError:
        raise InputError(refusal, code="already_running") from None
    except sqlite3.Error:
        raise InputError(f"{path} is not likewire's lock: {_ELSEWHERE}", code="damaged_state") from None
    with closing(lock):
        yield


def _make_private(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not path.exists():
        path.touch(mode=0o600)
