"""Corpora: documents with labels, from folders and tables. Any or all of the labels may be missing."""

import csv
import gzip
import io
import json
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from likewire import limits
from likewire.atomic import atomic_write
from likewire.errors import InputError
from likewire.text.collection import TABLE_ENDINGS, WORKBOOK_ENDINGS, read_collection
from likewire.text.decoding import decode
from likewire.text.document import Document, with_distinct_ids
from likewire.text.files import PathLike, read_file
from likewire.text.folders import Skipped, ending, opened, read_bytes, refuse, walk
from likewire.text.tables.columns import NoTextColumn, documents_of, numbered
from likewire.text.tables.separated import guard
from likewire.text.tables.text_tables import table_rows

_COLUMNS = ("id", "label", "title", "text")
_TABLE_ENDINGS = TABLE_ENDINGS | WORKBOOK_ENDINGS


def read_corpus(paths: PathLike | Iterable[PathLike], skipped: Skipped = refuse) -> list[Document]:
    """A bad file inside a folder goes to `skipped`. A bad table or a missing path always raises InputError:
    a model trained on what is left of a corpus would be wrong with no sign of it."""
    documents: list[Document] = []
    given = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    for path in {os.path.realpath(path): path for path in given}.values():
        documents += _read_folder(path, skipped) if path.is_dir() else _read_named_file(path, skipped)
    if not any(document.text for document in documents):
        raise InputError(f"found no document with any text in {', '.join(map(str, given))}", code="no_documents")
    spellings = _spellings(document.label for document in documents)
    return list(with_distinct_ids(replace(each, label=spellings.get(each.label)) for each in documents))


def write_corpus(documents: Iterable[Document], path: PathLike) -> None:
    """As JSON Lines, CSV or TSV by the ending, gzipped after a .gz. The file is replaced whole or not at all."""
    path = Path(path)
    check_writable(path)
    rows = [(each.id, each.label, each.title, each.text) for each in documents]
    if ending(path) in (".csv", ".tsv"):
        table = io.StringIO()
        table.write("\ufeff")  # without which Excel takes UTF-8 for a local code page
        writer = csv.writer(table, delimiter="," if ending(path) == ".csv" else "\t", quoting=csv.QUOTE_ALL)
        writer.writerows([_COLUMNS, *([guard(cell or "") for cell in row] for row in rows)])
        text = table.getvalue()
    else:
        text = "".join(json.dumps(dict(zip(_COLUMNS, row, strict=True)), ensure_ascii=False) + "\n" for row in rows)
    data = text.encode(errors="replace")
    with atomic_write(path) as draft:
        draft.write_bytes(gzip.compress(data, 6, mtime=0) if path.suffix.lower() == ".gz" else data)
        if path.exists():
            draft.chmod(path.stat().st_mode)


def check_writable(path: Path) -> None:
    """For a command to call before its long work, not after."""
    if ending(path) not in (".jsonl", ".ndjson", ".csv", ".tsv"):
        raise InputError(f"{path}: a corpus is written as .jsonl, .csv or .tsv, with .gz or without", code="bad_output")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}", code="bad_output")


def clean_label(label: str) -> str:
    """With no stray spaces or empty levels, and accents composed (macOS decomposes them in folder names)."""
    levels = (" ".join(level.split()) for level in unicodedata.normalize("NFC", label).split("/"))
    return "/".join(filter(None, levels))


def _read_named_file(path: Path, skipped: Skipped) -> list[Document]:
    table = ending(path) in _TABLE_ENDINGS
    try:
        return _read_table(path) if table else _table_in_disguise(path) or list(read_file(path, _readable(path.name)))
    except InputError as error:
        (refuse if table or not path.exists() else skipped)(path, error)
        return []


def _read_table(path: Path) -> list[Document]:
    with opened(path) as stream:
        rows = read_collection(read_bytes(stream, limits.CORPUS_BYTES), ending(path), for_labels=True)
    return [replace(row, path=path) for row in numbered(rows)]


def _table_in_disguise(path: Path) -> list[Document]:
    """Excel saves tab-separated tables as .txt, and an export may have no ending."""
    if ending(path) not in ("", ".txt"):
        return []
    try:
        with opened(path) as stream:
            rows = documents_of(table_rows(decode(read_bytes(stream, limits.FILE_BYTES)), for_labels=True))
    except InputError:
        return []
    return [replace(row, path=path) for row in numbered(rows)] if any(row.label for row in rows) else []


def _read_folder(folder: Path, skipped: Skipped) -> Iterator[Document]:
    for file in walk(folder, skipped):
        place = file.relative_to(folder)
        topic = _readable("/".join(place.parent.parts))
        try:
            documents = _rows_if_any(file) or list(read_file(file, _readable(place.as_posix())))
        except InputError as error:
            (refuse if ending(file) in _TABLE_ENDINGS and not topic else skipped)(file, error)
        else:
            yield from (replace(document, label=document.label or topic) for document in documents)


def _rows_if_any(file: Path) -> list[Document]:
    try:
        return _read_table(file) if ending(file) in _TABLE_ENDINGS else []
    except NoTextColumn:
        return []


def _readable(name: str) -> str:
    """A file's name may hold bytes that are no text."""
    return os.fsencode(name).decode(errors="replace")


def _spellings(labels: Iterable[str | None]) -> dict[str | None, str]:
    """Labels that differ only in letter case are one topic, spelt at each level as it most often is."""
    counts = Counter(filter(None, labels))
    levels = {label: clean_label(label).split("/") for label in counts}
    uses: Counter[tuple[str, str]] = Counter()
    for label, path in levels.items():
        for key, level in zip(_folded_prefixes(path), path, strict=True):
            uses[key, level] += counts[label]
    commonest = dict(reversed([spelling for spelling, _ in uses.most_common()]))
    return {
        label: "/".join(commonest[key] for key in _folded_prefixes(path)) for label, path in levels.items() if path[0]
    }


def _folded_prefixes(path: Sequence[str]) -> list[str]:
    return ["/".join(path[: depth + 1]).lower() for depth in range(len(path))]
