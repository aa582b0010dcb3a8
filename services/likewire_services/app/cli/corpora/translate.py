"""likewire translate: a query a line in, a line of English keywords out."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from likewire.errors import InputError
from likewire.translation.translator import Translator, keywords, open_dictionary, usage_of_model
from likewire.translation.usage import Usage
from likewire.wikipedia.index import WikipediaIndex
from likewire_services.app.cli.common import flags, inputs, terminal

app = flags.new_app()


def _typed_lines() -> Iterator[str]:
    with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as lines:
        try:
            yield from lines
        except UnicodeError as error:
            raise InputError("the queries must be in UTF-8", code="bad_encoding") from error


@app.command(no_args_is_help=True)
def translate(
    language: Annotated[str, typer.Option("--from", help="The queries' language: de or hu.")],
    queries: Annotated[list[str] | None, typer.Argument(help="Without any, each line of standard input.")] = None,
    dictionary: Annotated[
        Path | None,
        typer.Option(envvar="LIKEWIRE_DICTIONARY", help="A FreeDict .index file. Default: the installed one."),
    ] = None,
    corpus: Annotated[
        list[Path] | None, typer.Option(help="English documents like those to be found. They need no labels.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="With no corpus, choose by this model's words. Default: the starter.")
    ] = None,
    wikipedia: Annotated[
        Path | None, typer.Option(envvar="LIKEWIRE_WIKIPEDIA", help="An index from `likewire wikipedia build`.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Translate German or Hungarian queries into English keywords."""
    if corpus and model:
        raise InputError("give --corpus or --model, not both")
    opened = open_dictionary(language, dictionary)
    with WikipediaIndex(wikipedia) if wikipedia else nullcontext() as index:
        if corpus:
            usage = Usage(document.text for document in inputs.load_corpus(corpus))
        else:
            usage = usage_of_model(inputs.load_model(model))
        translator = Translator(language, opened, usage, index)
        for query in queries or _typed_lines():
            slots = translator.slots(query)
            if as_json:
                choices = {
                    slot.source: {" ".join(each.words): round(each.weight, 3) for each in slot.candidates}
                    for slot in slots
                }
                terminal.say_json({"query": query.rstrip("\n"), "words": keywords(slots), "candidates": choices})
            else:
                terminal.say(" ".join(keywords(slots)))
