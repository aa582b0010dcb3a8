"""Replacing a file in one step: a reader gets the old content or the new, never a part of either."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: Path, *, mode: int = 0o666, fsync: bool = False, draft: str | None = None) -> Iterator[Path]:
    """An empty file beside `path`, which takes its place if the block ends well. Close it before that.

    The umask narrows `mode`. A folder's only writer can name the `draft`, so that crashes leave no pile of them.
    """
    temporary = path.with_name(draft or f".likewire-{os.urandom(8).hex()}.part")
    temporary.unlink(missing_ok=True)
    temporary.touch(mode, exist_ok=False)
    try:
        yield temporary
        if fsync:
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
