"""A lock on a file, which ends with its process, however that ends."""

import sqlite3
from pathlib import Path


def acquire_lock(path: Path, timeout: float = 0) -> sqlite3.Connection:
    """Held until it is closed. `TimeoutError` if another holds it, and `sqlite3.Error` if the file is no lock.

    It is SQLite's, which every release of likewire takes. filelock's form of that needs hard links in a shared folder.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)
    try:
        lock.executescript("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise TimeoutError(f"{path} is locked") from None
        raise
    return lock
