"""Where a server on this machine keeps what its clients need."""

import os
from pathlib import Path

from likewire.errors import InputError
from likewire.user_folders import user_folder

DEFAULT_PORT = 8742
TOKEN_FILE = "operator-token"
URL_FILE = "url"


def default_data_folder() -> Path:
    return Path(os.environ.get("LIKEWIRE_DATA") or user_folder("data"))


def state_folder() -> Path:
    """What a client must remember between runs: what it has published, and how far it has read."""
    return Path(os.environ.get("LIKEWIRE_STATE") or user_folder("state"))


def locate(url: str | None = None, token: str | None = None) -> tuple[str, str]:
    """The server and token to use: those given, else the environment's, else those of a server on this machine.

    The local operator token is never sent to any address but the one that its server wrote beside it.
    """
    data = default_data_folder()
    local_url = _read(data / URL_FILE).rstrip("/")
    url = (url or os.environ.get("LIKEWIRE_URL") or local_url or f"http://127.0.0.1:{DEFAULT_PORT}").rstrip("/")
    if not url.startswith(("http://", "https://")):
        raise InputError(
            f"the server's address must begin with http:// or https://, unlike {url!r}", code="invalid_url"
        )
    token = (
        token or os.environ.get("LIKEWIRE_TOKEN") or (_read(data / TOKEN_FILE) if url == local_url else "")
    ).strip()
    if not token:
        raise InputError(
            f"there is no token for {url}: set LIKEWIRE_TOKEN, or start a server here with `likewire serve` "
            "(if it has its own --data folder, set LIKEWIRE_DATA to that)",
            code="no_token",
        )
    if not (token.isascii() and token.isprintable()):
        raise InputError("the token holds characters that no token has", code="invalid_token")
    return url, token


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8").strip()
    except (OSError, UnicodeError):
        return ""
