"""Where a user's own files are kept."""

import os
from pathlib import Path
from typing import Literal

from platformdirs.unix import Unix


def user_folder(kind: Literal["data", "state", "cache"]) -> Path:
    """In the XDG layout on every system, macOS and Windows too, since that is where users have their files."""
    # platformdirs ignores a variable that does not begin with a slash, as none does on Windows.
    base = os.environ.get(f"XDG_{kind.upper()}_HOME") or getattr(Unix(), f"user_{kind}_dir")
    return Path(base, "likewire")


def cache_folder() -> Path:
    """Downloaded and built models, which can be had again."""
    return Path(os.environ.get("LIKEWIRE_CACHE") or user_folder("cache"))
