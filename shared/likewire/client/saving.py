"""Naming the file of a fetched document."""

import re
from itertools import count
from pathlib import Path
from typing import IO

_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(?:com|lpt)[0-9¹²³]", re.I)  # whatever ending follows


def create_file(folder: Path, name: str, ending: str) -> IO[bytes]:
    """The name is someone else's choice, so only its words are used, and it never replaces a file."""
    stem = "-".join(re.findall(r"\w+", name))[:50] or "document"
    if _WINDOWS_DEVICES.fullmatch(stem):
        stem += "_"
    for number in count(1):
        try:
            return (folder / f"{stem}{f'-{number}' if number > 1 else ''}{ending}").open("xb")
        except FileExistsError:
            continue
    raise AssertionError
