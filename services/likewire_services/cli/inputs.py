"""Reading what a command is given. A bad file is named with its reason, and the rest go on."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from likewire.errors import InputError
from likewire.text.document import Document
from likewire.text.files import read_all
from likewire_services.cli import terminal

if TYPE_CHECKING:
    from likewire.model.model import Model

Corpus = Annotated[
    list[Path],
    typer.Argument(
        metavar="CORPUS...", help="A folder with a subfolder for each topic, or a CSV, TSV or JSON Lines file."
    ),
]
ModelFile = Annotated[
    Path | None, typer.Option("--model", "-m", metavar="FILE", help="A model file.", show_default="the starter model")
]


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

    documents = read_corpus(paths, note_skipped)
    if empty := [document for document in documents if not document.text]:
        first = f"{empty[0].id} in {empty[0].path}"
        terminal.note(f"skipped {len(empty):,} of {len(documents):,} rows for having no text, the first being {first}")
    return [document for document in documents if document.text]


def load_model(path: Path | None) -> "Model":
    """The model in a file, or the starter."""
    from likewire.model.model import Model

    return Model.starter() if path is None else Model.load(path)


def check_output(path: Path) -> None:
    """Before the long work, so that its result has somewhere to go."""
    if path.is_dir() or not path.parent.is_dir():
        why = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise InputError(f"can't write {path}: {why}", code="bad_output")


def shown(document: Document) -> str:
    """The path by which the user knows a document, and its key if the file holds several."""
    if document.path is None:
        return document.id
    _, name, key = document.id.partition(f"{document.path.name}#")
    return f"{document.path}#{key}" if name else str(document.path)
