"""The Typer app and the options that commands share. Kept apart, since `encode` must start without Typer."""

from pathlib import Path
from typing import Annotated

import typer

from likewire_services.app.cli.common import parsing

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one value a line.")]
Corpus = Annotated[
    list[Path],
    typer.Argument(
        metavar="CORPUS...", help="A folder with a subfolder for each topic, or a CSV, TSV or JSON Lines file."
    ),
]
ModelFile = Annotated[
    Path | None, typer.Option("--model", "-m", metavar="FILE", help="A model file.", show_default="the starter model")
]
StarterLanguage = Annotated[
    str | None, typer.Option("--language", metavar="TAG", help="The starter model's language.", show_default="en")
]
SpaceLanguages = Annotated[
    list[str] | None,
    typer.Option("--language", metavar="TAG", help="One to take, such as de. May be repeated.", show_default="en"),
]
TextLanguage = Annotated[
    str | None, typer.Option("--language", metavar="TAG", help="The texts' language.", show_default="detected")
]
Levels = Annotated[int | None, typer.Option(metavar="N", help="The most cascade levels to train.")]
WordNetFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="Learn generalisations from WordNet.")]
WordNetDistance = Annotated[int, typer.Option(metavar="N", help="The most steps up WordNet's hierarchy.")]
Also = Annotated[
    list[Path] | None, typer.Option(metavar="CORPUS", help="More text to learn words from; labels are ignored.")
]


def new_app(about: str | None = None) -> typer.Typer:
    """An app with one command is that command; with several, it is a group."""
    return parsing.App(
        cls=parsing.CommandGroup,
        help=about,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # an error is then one line, which a log can hold
        context_settings={"help_option_names": ["--help", "-h"]},
    )
