"""Reading what a command is given. A bad file is named with its reason, and the rest go on."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from likewire.errors import InputError
from likewire.text.document import Document
from likewire.text.files import read_all
from likewire_services.cli import terminal

if TYPE_CHECKING:
    from likewire.model.model import Model


def note_skipped(path: Path, error: InputError) -> None:
    terminal.note(f"skipped {path}: {error}")


def stream_documents(paths: Iterable[Path]) -> Iterator[Document]:
    """One document at a time, for commands that need not hold them all."""
    found = False
    for document in read_all(paths, note_skipped):
        found = True
        yield document
    if not found:
        raise InputError("found no readable document", code="no_documents")


def load_documents(paths: Iterable[Path]) -> list[Document]:
    return list(stream_documents(paths))


def load_corpus(paths: Iterable[Path]) -> list[Document]:
    from likewire.text.corpus import read_corpus

    return read_corpus(paths, note_skipped)


def load_model(path: Path | None) -> "Model":
    """The model in a file, or the starter."""
    from likewire.model.model import Model

    return Model.starter() if path is None else Model.load(path)
