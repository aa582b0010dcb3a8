"""likewire discover: the topics of a collection that has no labels."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from likewire.errors import InputError
from likewire.text.corpus import check_writable, write_corpus
from likewire_services.app.cli.common import flags, inputs, terminal

USUAL_OUTPUT = Path("discovered.jsonl")


def discover(
    corpus: Annotated[list[Path], typer.Argument(help="Folders, documents, or CSV, TSV or JSONL tables.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The labelled corpus: .jsonl, .csv or .tsv.", show_default=str(USUAL_OUTPUT)
        ),
    ] = None,
    language: Annotated[str, typer.Option(help="The documents' language, as en or de.")] = "en",
    as_json: flags.AsJson = False,
) -> None:
    """Sort documents into a two-level hierarchy of named topics, and write them as a corpus to correct and train on."""
    from likewire.extracts.discover import discover as find_topics

    if output is None and USUAL_OUTPUT.exists():  # it may hold a person's corrections
        raise InputError(f"{USUAL_OUTPUT} exists; name it with -o to replace it", code="bad_output")
    output = output or USUAL_OUTPUT
    check_writable(output)
    inputs.check_output(output, corpus)

    documents = inputs.load_corpus(corpus)
    if labelled := sum(document.label is not None for document in documents):
        terminal.note(f"ignoring the labels that {labelled:,} of the {len(documents):,} documents have")
    with terminal.showing_progress() as progress:
        labels = find_topics([document.text for document in documents], language, progress)
    write_corpus((replace(document, label=label) for document, label in zip(documents, labels, strict=True)), output)

    sizes = Counter(labels)
    if as_json:
        for label, size in sorted(sizes.items()):
            terminal.say_json({"topic": label, "documents": size})
    else:
        _show_tree(sizes)
    terminal.note(f"wrote {len(documents):,} documents in {len(sizes)} topics to {output}")
    terminal.note(f"correct any labels there, then: likewire train {output} -o MODEL")


def _show_tree(sizes: Counter[str]) -> None:
    parents = Counter(label.partition("/")[0] for label in sizes.elements())
    for parent, total in parents.most_common():
        terminal.say(f"{total:>7,}  {parent}")
        for label, size in sizes.most_common():
            if label.startswith(f"{parent}/"):
                terminal.say(f"{size:>7,}    {label.partition('/')[2]}")
