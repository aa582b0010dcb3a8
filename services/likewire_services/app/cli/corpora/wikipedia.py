"""likewire wikipedia: the index that `label` and `translate` read."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from likewire.errors import InputError
from likewire.wikipedia.build import build_index
from likewire.wikipedia.dump import dump_language, read_dump
from likewire.wikipedia.facts import FactKind
from likewire.wikipedia.index import WikipediaIndex
from likewire.wikipedia.tables import read_table
from likewire_services.app.cli.common import flags, terminal

app = flags.new_app("Build an index of Wikipedia's titles, redirects, categories and links.")


@app.command(no_args_is_help=True)
def build(
    output: Annotated[Path, typer.Option("--output", "-o", help="The index file to write.")],
    dumps: Annotated[list[Path] | None, typer.Argument(help="Wikimedia XML dumps, packed or not.")] = None,
    categories: Annotated[list[Path] | None, typer.Option(help="A table of title and category.")] = None,
    links: Annotated[list[Path] | None, typer.Option(help="A table of title and linked title.")] = None,
    redirects: Annotated[list[Path] | None, typer.Option(help="A table of redirect and target.")] = None,
    language: Annotated[
        str | None, typer.Option(help="The language of the titles.", show_default="the first dump's, else en")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Index XML dumps, tables (CSV or TSV), or both. Memory stays bounded, whatever their size."""
    tables = ((FactKind.CATEGORY, categories), (FactKind.LINK, links), (FactKind.REDIRECT, redirects))
    sources = [(path, read_dump(path)) for path in dumps or ()]
    sources += [(path, read_table(path, kind)) for kind, paths in tables for path in paths or ()]
    if not sources:
        raise InputError("give an XML dump, or tables as --categories and --links")
    for path, _ in sources:  # before hours go into the ones ahead of it
        if not path.is_file():
            raise InputError(f"{path} is not a file", code="not_found")
        if output.exists() and output.samefile(path):
            raise InputError(f"the index would overwrite {path}", code="bad_output")
    language = language or (dump_language(dumps[0]) if dumps else "en")
    with terminal.showing_progress() as progress:
        build_index(chain.from_iterable(facts for _, facts in sources), output, language, progress)
    with WikipediaIndex(output) as index:
        counts = index.counts()
    if as_json:
        terminal.say_json(counts)
    else:
        terminal.say(f"Wrote {output}: " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))


@app.command(no_args_is_help=True)
def show(
    index: Annotated[Path, typer.Argument(help="An index file.")], title: str, as_json: flags.AsJson = False
) -> None:
    """Show what the index holds of one article."""
    with WikipediaIndex(index) as opened:
        articles = [opened.article(number) for number in sorted(opened.articles_named([title]))]
    if not articles:
        raise InputError(f"{index} has no article or redirect called {title!r}", code="not_found")
    for article in articles:
        if as_json:
            terminal.say_json(article._asdict())
        else:
            terminal.say(article.title)
            for part in ("redirects", "categories", "links"):
                terminal.say(f"  {part}: {'; '.join(getattr(article, part)) or 'none'}")
