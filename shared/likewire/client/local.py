"""Where a server on this machine keeps what its clients need."""

import os
from pathlib import Path

DEFAULT_PORT = 8742
TOKEN_FILE = "operator-token"
URL_FILE = "url"


def default_data_folder() -> Path:
    if folder := os.environ.get("LIKEWIRE_DATA"):
        return Path(folder)
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "likewire"
