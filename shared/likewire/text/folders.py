"""Finding the files under a folder, and opening one without waiting on a pipe or unpacking a bomb."""

import gzip
import os
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from likewire import limits
from likewire.errors import InputError
from likewire.text.formats import damaged
from likewire.text.litter import without_litter

Skipped = Callable[[Path, InputError], None]


def refuse(path: Path, error: InputError) -> None:
    """The `skipped` of a caller that wants nothing skipped."""
    raise InputError(f"{path}: {error}", code=error.code) from error


def walk(
    folder: Path,
    skipped: Skipped = refuse,
    *,
    follow_links: bool = True,
    passed_over: Callable[[set[Path]], None] | None = None,
) -> Iterator[Path]:
    """The regular files under a folder that are no litter, in order of name. No folder is entered twice."""
    root = Path(os.path.realpath(folder))
    entered = {root, *root.parents}
    pending = [folder]
    while pending:
        path = pending.pop()
        try:
            linked = path is not folder and path.is_symlink()
            if linked and not follow_links:
                continue
            mode = path.stat().st_mode
            if stat.S_ISREG(mode):
                yield path
            elif stat.S_ISDIR(mode):
                real = Path(os.path.realpath(path))
                if path is folder or not (real in entered or (linked and real.is_relative_to(root))):
                    entered.add(real)
                    entries = list(path.iterdir())
                    kept = without_litter(entries)
                    if passed_over and len(kept) < len(entries):
                        passed_over(set(entries).difference(kept))
                    pending += sorted(kept, reverse=True)
        except OSError as error:
            skipped(path, _unreadable(error))


def ending(path: Path) -> str:
    """In lower case, and the one before a .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A regular file's bytes, unpacked if it is gzipped."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError("it is a pipe, a device or a folder, not a file", code="unreadable_file")
        with path.open("rb") as stream:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if stream.peek().startswith(b"\x1f\x8b") else stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged("its gzip packing is cut short or corrupt") from error
    except OSError as error:
        raise _unreadable(error) from error


def read_bytes(stream: IO[bytes], limit: limits.Limit) -> bytes:
    limit.check(os.fstat(stream.fileno()).st_size)
    pieces = []
    size = 0
    while piece := stream.read(limits.MIB):
        size += len(piece)
        limit.check(size)
        pieces.append(piece)
    return b"".join(pieces)


def _unreadable(error: OSError) -> InputError:
    return InputError((error.strerror or str(error)).lower(), code="unreadable_file")
