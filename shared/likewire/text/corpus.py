"""Corpora."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path

from likewire.text.document import Document
from likewire.text.files import PathLike, Skipped, read_all, refuse


def read_corpus(paths: Iterable[PathLike], skipped: Skipped = refuse) -> list[Document]:
    documents = []
    for path in map(Path, paths):
        if ".jsonl" not in path.name:
            documents += read_all([path], skipped)
            continue
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for number, row in enumerate(map(json.loads, data.splitlines()), 1):
            documents.append(Document(str(row.get("id", number)), row.get("title", ""), row["text"], row.get("label")))
    return documents


def write_corpus(documents: Iterable[Document], path: PathLike) -> None:
    rows = ({"id": each.id, "label": each.label, "title": each.title, "text": each.text} for each in documents)
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
