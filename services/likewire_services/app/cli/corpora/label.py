"""likewire label: Wikipedia's categories as labels for a collection that has none."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from likewire.errors import InputError
from likewire.text.corpus import check_writable, write_corpus
from likewire.wikipedia.categories import Categoriser
from likewire.wikipedia.index import WikipediaIndex
from likewire.wikipedia.labels import RANKED, choose_labels, rank_categories
from likewire_services.app.cli.common import flags, inputs, parsing, terminal

app = flags.new_app()


@app.command(no_args_is_help=True)
def label(
    context: typer.Context,
    corpus: Annotated[list[Path], typer.Argument(help="Files, folders or tables of documents.")],
    wikipedia: Annotated[
        Path, typer.Option(envvar="LIKEWIRE_WIKIPEDIA", help="An index from `likewire wikipedia build`.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a corpus for `likewire train` (.jsonl or .csv).")
    ] = None,
    topics: Annotated[int, typer.Option(min=1, help="The most distinct labels to give.")] = 100,
    categories: Annotated[int, typer.Option(min=1, help="How many of each document's categories to print.")] = 5,
    as_json: flags.AsJson = False,
) -> None:
    """Give each document its Wikipedia categories, and one of them as a label to train on."""
    if output and not as_json:
        parsing.refuse(context, "--categories", "with --output, unless --json prints them")
    if output and output.resolve() in [path.resolve() for path in (*corpus, wikipedia)]:
        raise InputError(f"the labelled corpus would overwrite {output}", code="bad_output")
    if output:
        check_writable(output)
    with WikipediaIndex(wikipedia) as index:
        categoriser = Categoriser(index)
        documents = inputs.load_corpus(corpus)
        with terminal.showing_progress() as progress:
            rankings = rank_categories(documents, categoriser, max(categories, RANKED), progress)
    labels = choose_labels([ranking[:RANKED] for ranking in rankings], topics)
    if not any(labels):
        raise InputError(f"no document holds a title from {wikipedia}. Are they in one language?", code="no_categories")

    if output:
        write_corpus([replace(each, label=name) for each, name in zip(documents, labels, strict=True)], output)
    for document, name, ranking in zip(documents, labels, rankings, strict=True):
        best = ranking[:categories]
        if as_json:
            scored = [{"category": category, "score": float(f"{score:.4g}")} for category, score in best]
            terminal.say_json({"id": document.id, "label": name, "categories": scored})
        elif not output:
            terminal.say(f"{document.id}\t{name or '-'}\t{'; '.join(category for category, _ in best)}")
    given = list(filter(None, labels))
    summary = f"Labelled {len(given):,} of {len(labels):,} documents with {len(set(given)):,} topics"
    terminal.note(f"{summary}, in {output}" if output else f"{summary}. With -o FILE they are saved for training")
