"""Documents from files and folders.

A document's id is a hash of its file's place and then the file's name, as in `3f2a9c1d07be/notes.pdf`. So it is the
same from any working folder, files of one name differ, and publishing it does not disclose where the file lies.
A message of a mailbox, or a row of a table, adds `#` and a key of its own. A row with no id has a key made
from its content, which stays as other rows come and go.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from likewire import limits
from likewire.errors import InputError
from likewire.text.collection import read_collection
from likewire.text.document import Document, with_distinct_ids
from likewire.text.folders import Skipped, ending, opened, read_bytes, refuse, walk
from likewire.text.formats import kinds
from likewire.text.tables.columns import NoTextColumn, PartlyRead, documents_of

PathLike = str | os.PathLike[str]

_NAME_BYTES = 160  # leaves room in an id for the hash and a key
_KEY_BYTES = 64
_CONTENT_KEY = re.compile(r"#([0-9a-f]{8})\.[0-9a-f]{10}(?:~\d+)?\Z")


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
            yield titled(document, path)
    if not found:
        raise InputError("it holds no text", code="empty_file")


def titled(document: Document, path: Path) -> Document:
    title = limits.clip(" ".join(document.title.split()) or path.stem, limits.TITLE_BYTES.most)
    return replace(document, title=title, path=path)


def opening_of(id: str) -> str | None:
    """Of a row with no id of its own: the part of its key that stays while its title, or else its first words, do."""
    key = _CONTENT_KEY.search(id)
    return key[1] if key else None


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
    try:
        rows = read_collection(data, ending(path))
    except NoTextColumn:  # such a table is read whole
        rows = []
    except PartlyRead as fault:
        yield from _keyed(documents_of(fault.rows), name)
        raise
    yield from _keyed(rows, name) if rows else [Document(name, *kinds.read_content(data, ending(path)))]


def _keyed(rows: Iterable[Document], name: str) -> Iterator[Document]:
    return (
        replace(row, id=f"{name}#{short_key(row.id) or _content_key(row)}", title=row.title or row.id) for row in rows
    )


def _file_id(path: Path) -> str:
    place = os.fsencode(Path(os.path.realpath(path.parent), path.name))
    return f"{hashlib.sha256(place).hexdigest()[:12]}/{limits.clip(path.name, _NAME_BYTES)}"


def short_key(row_id: str) -> str:
    return row_id if len(row_id.encode()) <= _KEY_BYTES else _hash(row_id)[:16]


def _content_key(row: Document) -> str:
    words = row.text.split()
    opening = row.title.lower().split() or words[:5]
    return f"{_hash(' '.join(opening))[:8]}.{_hash(' '.join(words))[:10]}"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
