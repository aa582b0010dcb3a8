"""likewire extract: each document's key words or key sentence."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from likewire.errors import InputError
from likewire.text.document import Document
from likewire_services.app.cli.common import inputs, parsing, terminal

Method = Literal["pairs", "words", "sentences"]
_UNUSED_FLAGS = {"pairs": "--sentences --target", "words": "--sentences", "sentences": "--words --target"}


def extract(
    context: typer.Context,
    corpus: Annotated[list[Path], typer.Argument(help="Folders, documents, or CSV, TSV or JSONL tables.")],
    method: Annotated[Method, typer.Option(help="Salient word pairs, or a network for words or sentences.")] = "pairs",
    words: Annotated[int, typer.Option(min=1, help="The most words in an extract.")] = 5,
    sentences: Annotated[int, typer.Option(min=1, help="The most sentences in an extract.")] = 1,
    target: Annotated[
        Literal["category", "lead"] | None,
        typer.Option(
            help="For `words`: words that mark the category, or those of a lead sentence.",
            show_default="category, if the corpus is large enough or has labels to train on",
        ),
    ] = None,
    language: Annotated[str, typer.Option(help="The documents' language, as en or de.")] = "en",
    network: Annotated[Path | None, typer.Option(help="Use this network, not the shipped one.")] = None,
    train: Annotated[Path | None, typer.Option(help="Train a network on the corpus and write it here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The output is JSON with or without this.")] = False,
) -> None:
    """Print each document's key words or key sentences, as a line of JSON."""
    if method == "pairs" and (network or train):
        raise typer.BadParameter("`pairs` has no network; choose --method words or --method sentences")
    if network and train:
        raise typer.BadParameter("--train makes a new network, so it cannot go with --network")
    parsing.refuse(context, _UNUSED_FLAGS[method], f"with --method {method}")
    if network:
        parsing.refuse(context, "--target", "with --network, which has learnt its own")
    if train:
        parsing.refuse(context, "--words --sentences --json", "with --train, which prints no extracts")
        inputs.check_output(train, corpus)
        _check_replaceable(train, method)
        _train(inputs.load_corpus(corpus), method, target, language, train)
        return

    from likewire.extracts.collection import Collection
    from likewire.extracts.network import Network
    from likewire.extracts.pairs import pair_extracts
    from likewire.extracts.sentences import sentence_extracts
    from likewire.extracts.words import word_extracts

    own = Network.load(network, method) if network else None
    documents = inputs.load_corpus(corpus)
    with terminal.showing_progress() as progress:
        collection = Collection.of([document.text for document in documents], language, progress)
        progress("Choosing extracts", 0, 0)
        if method == "sentences":
            extracts = sentence_extracts(collection, sentences, own)
        elif method == "words":
            extracts = collection.readable(word_extracts(collection, words, own, target))
        else:
            extracts = collection.readable(pair_extracts(collection, words))
    for document, found in zip(documents, extracts, strict=True):
        terminal.say_json({"id": document.id, "sentences" if method == "sentences" else "words": found})


def _check_replaceable(path: Path, method: Method) -> None:
    """`--train FILE` is easily taken to name the training corpus, which must not be written over."""
    from likewire.extracts.network import Network

    try:
        if path.is_file() and path.stat().st_size:
            Network.load(path, method)
    except InputError:
        message = f"--train names the network to write, and {path} is already something else: give another name"
        raise InputError(message, code="bad_output") from None


def _train(documents: list[Document], method: Method, target: str | None, language: str, path: Path) -> None:
    from likewire.extracts.training import train_sentences, train_words, word_training_set

    texts = [document.text for document in documents]
    with terminal.showing_progress() as progress:
        if method == "sentences":
            network = train_sentences(texts, language, progress)
        else:
            texts, labels = word_training_set(documents, target)
            network = train_words(texts, labels, language, progress)
    network.save(path)
    terminal.note(f"wrote {path}: a network for {method}, trained on {len(texts):,} documents")
