"""Documents from files and folders."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from likewire.errors import InputError
from likewire.text.document import Document

PathLike = str | os.PathLike[str]
Skipped = Callable[[Path, InputError], None]


def refuse(path: Path, error: InputError) -> None:
    raise InputError(f"{path}: {error}", code=error.code) from error


def read(path: PathLike) -> Iterator[Document]:
    return read_all([path], refuse)


def read_all(paths: Iterable[PathLike], skipped: Skipped) -> Iterator[Document]:
    for path in map(Path, paths):
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                yield Document(str(file), file.stem, file.read_text(errors="replace"))
