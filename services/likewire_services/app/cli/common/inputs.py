"""Reading what a command is given. A bad file is named with its reason, and the rest go on."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from likewire.errors import InputError
from likewire.model import Model
from likewire.text.document import Document
from likewire.text.files import opening_of, read_all
from likewire_services.app.cli.common import terminal


def note_skipped(path: Path, error: InputError) -> None:
    terminal.note(f"skipped {path}: {error}")


def stream_documents(paths: Sequence[Path]) -> Iterator[Document]:
    """One document at a time, for commands that need not hold them all."""
    # A mistyped path must not end in success, nor in a profile of half the examples.
    if missing := [path for path in paths if not os.path.lexists(path)]:
        raise InputError(f"there is no file or folder {missing[0]}", code="unreadable_file")
    found = False
    for document in read_all(paths, note_skipped):
        found = True
        yield document
    if not found:
        raise InputError("found no readable document", code="no_documents")


def load_texts(paths: Sequence[Path] | None) -> list[str]:
    return [document.text for document in stream_documents(paths)] if paths else []


def load_corpus(paths: Iterable[Path]) -> list[Document]:
    from likewire.text.corpus import read_corpus

    documents = read_corpus(paths, note_skipped)
    if empty := [document for document in documents if not document.text]:
        first = f"{empty[0].id} in {empty[0].path}"
        terminal.note(f"skipped {len(empty):,} of {len(documents):,} rows for having no text, the first being {first}")
    if tagged := [document for document in documents if len(document.tags) > 1]:
        first = f"{tagged[0].id} in {tagged[0].path} gets {tagged[0].label!r}"
        terminal.note(f"a row with several tags gets the commonest as its label ({len(tagged):,} in all): {first}")
    return [document for document in documents if document.text]


def load_labelled(paths: Iterable[Path]) -> tuple[list[str], list[str]]:
    """The texts that have labels, and those labels."""
    documents = load_corpus(paths)
    labels = [document.label for document in documents if document.label]
    if not labels:
        raise InputError("the corpus has no labelled documents", code="no_labels")
    if len(labels) < len(documents):
        terminal.note(f"Left out {len(documents) - len(labels):,} documents that have no label.")
    return [document.text for document in documents if document.label], labels


def learning_options(
    levels: int | None, wordnet: Path | None, distance: int, also: list[Path] | None
) -> dict[str, Any]:
    """For `likewire.train`."""
    options: dict[str, Any] = {"levels": levels}
    if wordnet:
        from likewire.methods.learning.wordnet import WordNet

        options["wordnet"] = WordNet(wordnet, distance)
    if also:
        options["also"] = [document.text for document in load_corpus(also)]
    return options


def names_starter(path: Path) -> bool:
    return str(path) == "starter" and not path.is_file()


def load_model(path: Path | None, language: str | None = None) -> Model:
    """The model in a file, or the starter."""
    if path is None or names_starter(path):
        return Model.starter(language or "en")
    if language:
        raise InputError("--language has no effect on a model's file, which has its own")
    return Model.load(path)


def prepare_models(path: Path | None, languages: str | None) -> None:
    """Before a server starts, so that a fault or a build shows in the terminal, and not in some child's log."""
    from likewire.text.language import split_languages

    if path is not None:
        Model.load(path)
    for language in split_languages(languages):
        Model.starter(language)


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Before the long work, so that its result has somewhere to go, and destroys none of the command's inputs."""
    if path.is_file() and any(given.exists() and path.samefile(given) for given in inputs):
        raise InputError(f"that would overwrite {path}, which is an input: give another name", code="bad_output")
    if path.is_dir() or not path.parent.is_dir():
        why = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise InputError(f"can't write {path}: {why}", code="bad_output")


def shown(document: Document) -> str:
    """The path by which the user knows a document, and its id or number if the file holds several."""
    if document.path is None:
        return document.id
    if document.row and opening_of(document.id):
        return f"{document.path}#{document.row}"
    _, name, key = document.id.partition(f"{document.path.name}#")
    return f"{document.path}#{key}" if name else str(document.path)
