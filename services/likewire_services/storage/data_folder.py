"""A server's data folder: private to its owner, used by one server at a time, and where local clients look."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from pydantic import SecretStr

from likewire.atomic import atomic_write
from likewire.client.local import URL_FILE
from likewire.errors import InputError
from likewire.locks import acquire_lock
from likewire_services.storage.database import storage_failure

KEY_FILE = "secrets-key"
SHORTEST_SECRET = 32


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    path = folder / "lock"
    try:
        if path.is_file() and path.stat().st_size:
            os.truncate(path, 0)  # only junk is ever in it; a new file would not carry a running server's lock
        lock = acquire_lock(path, timeout=1)
    except TimeoutError:
        raise InputError(f"another server is using {folder}; give this one its own --data", code="busy") from None
    except (OSError, sqlite3.Error) as error:
        raise storage_failure(path, error) from None
    with closing(lock):
        yield


def write_private(path: Path, text: str) -> None:
    try:
        with atomic_write(path, mode=0o600, fsync=True, draft=f"{path.name}.new") as draft:
            draft.write_text(text + "\n", "utf-8")
    except OSError as error:
        raise storage_failure(path, error) from None


def read_secret(path: Path) -> str:
    secret = path.read_text("utf-8-sig", "replace").strip()
    if len(secret) < SHORTEST_SECRET or not secret.isprintable() or "\N{REPLACEMENT CHARACTER}" in secret:
        raise InputError(
            f"{path} is damaged: it should hold one line of {SHORTEST_SECRET} characters or more", code="damaged_data"
        )
    return secret


def stored_secret(path: Path, prefix: str) -> SecretStr:
    """It is made at first use."""
    if not path.exists():
        write_private(path, prefix + secrets.token_urlsafe(32))
    return SecretStr(read_secret(path))


def local_url(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def announced(folder: Path, url: str) -> Iterator[None]:
    write_private(folder / URL_FILE, url)
    try:
        yield
    finally:
        with suppress(FileNotFoundError, PermissionError):  # Windows refuses while a client is reading it
            (folder / URL_FILE).unlink()
