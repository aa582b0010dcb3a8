"""A lock on a file, which ends with its process, however that ends."""

from pathlib import Path

from filelock import ReadWriteLock


def acquire_lock(path: Path, timeout: float = 0) -> ReadWriteLock:
    """Held until it is closed. `TimeoutError` if another holds it; `sqlite3.Error` or `ValueError` if it is no lock.

    This is SQLite's lock, which every release of likewire takes. filelock's `FileLock` would not see it.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = ReadWriteLock(path, is_singleton=False)
    lock.acquire_write(timeout)
    return lock
