"""Documents from files and folders.

A document's id is a hash of its file's place and then the file's name, as in `3f2a9c1d07be/notes.pdf`. So it is the
same from any working folder, files of one name differ, and publishing it does not disclose where the file lies.
A message of a mailbox, or a row of a table, adds `#` and a key of its own.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from likewire import limits
from likewire.errors import InputError
from likewire.text.document import Document, with_distinct_ids
from likewire.text.folders import Skipped, ending, opened, read_bytes, refuse, walk
from likewire.text.formats import kinds

__all__ = ["TABLE_ENDINGS", "PathLike", "Skipped", "read", "read_all", "read_file", "refuse", "walk"]

PathLike = str | os.PathLike[str]
TABLE_ENDINGS = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json"}

_NAME_BYTES = 160  # leaves room in an id for the hash and a key
_KEY_BYTES = 64


def read(path: PathLike) -> Iterator[Document]:
    """The documents of a file, or of all files under a folder. Raises InputError at one that can't be read."""
    return read_all([path], refuse)


def read_all(paths: Iterable[PathLike], skipped: Skipped) -> Iterator[Document]:
    """Each file is read once, however often it is named. One that can't be read goes to `skipped`."""
    done = set()
    for path in map(Path, paths):
        for file in walk(path, skipped) if os.path.isdir(path) else [path]:  # noqa: PTH112 (never raises)
            if (name := _file_id(file)) not in done:
                done.add(name)
                try:
                    yield from read_file(file, name)
                except InputError as error:
                    skipped(file, error)


def read_file(path: Path, name: str | None = None) -> Iterator[Document]:
    """The documents of one file, with ids made from `name`. An InputError gives the reason without the path."""
    found = False
    for document in with_distinct_ids(_documents(path, _file_id(path) if name is None else name)):
        limits.TEXT_CHARACTERS.check(len(document.text))
        if document.text and not document.text.isspace():
            found = True
            title = _cut(" ".join(document.title.split()) or path.stem, limits.TITLE_BYTES.most)
            yield replace(document, title=title, path=path)
    if not found:
        raise InputError("it holds no text", code="empty_file")


def _documents(path: Path, name: str) -> Iterator[Document]:
    with opened(path) as stream:
        if not (head := stream.read(1024)):
            return
        stream.seek(0)
        if kinds.is_mailbox(head, ending(path)):
            from likewire.text.formats.mail import read_mailbox

            yield from (Document(f"{name}#{key}", *content) for key, content in read_mailbox(stream))
            return
        data = read_bytes(stream, limits.FILE_BYTES)
    if ending(path) in TABLE_ENDINGS and (rows := _rows(data)):
        yield from (replace(row, id=f"{name}#{_key(row.id)}", title=row.title or row.id) for row in rows)
    else:
        yield Document(name, *kinds.read_content(data, ending(path)))


def _rows(data: bytes) -> list[Document]:
    """A table with no column of text has none, and is read whole as one document."""
    from likewire.text.tables import NoTextColumn, read_table

    try:
        return read_table(data, for_labels=False)
    except NoTextColumn:
        return []


def _file_id(path: Path) -> str:
    place = os.fsencode(Path(os.path.realpath(path.parent), path.name))
    return f"{hashlib.sha256(place).hexdigest()[:12]}/{_cut(path.name, _NAME_BYTES)}"


def _key(row_id: str) -> str:
    return row_id if len(row_id.encode()) <= _KEY_BYTES else hashlib.sha256(row_id.encode()).hexdigest()[:16]


def _cut(text: str, most_bytes: int) -> str:
    return text.encode(errors="replace")[:most_bytes].decode(errors="ignore")
