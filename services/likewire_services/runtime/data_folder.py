"""A server's data folder: private to its owner, used by one server at a time, and where local clients look."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic import SecretStr

from likewire.client.local import TOKEN_FILE, URL_FILE
from likewire.errors import InputError
from likewire_services.runtime.settings import Settings


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with the process, however that dies."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "lock", timeout=1, isolation_level=None)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise InputError(f"another server is using {folder}; give this one its own --data", code="busy") from None
        yield


def write_private(path: Path, text: str) -> None:
    draft = path.with_name(f"{path.name}.new")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text + "\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def with_operator_token(settings: Settings) -> Settings:
    """The token that was set, else the folder's own, which is made at first use."""
    if settings.operator_token is not None:
        return settings
    path = settings.data / TOKEN_FILE
    if not path.exists():
        write_private(path, f"lw_{secrets.token_urlsafe(32)}")
    return settings.model_copy(update={"operator_token": SecretStr(path.read_text().strip())})


def local_url(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def announced(folder: Path, url: str) -> Iterator[None]:
    write_private(folder / URL_FILE, url)
    try:
        yield
    finally:
        (folder / URL_FILE).unlink(missing_ok=True)
