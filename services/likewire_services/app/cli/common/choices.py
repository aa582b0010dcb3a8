"""The options with which a command's user shapes a profile."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from likewire.matching.options import MOST_STRICTNESS, checked_strictness
from likewire.text.language import split_languages
from likewire_services.app.cli.common import inputs

Strictness = Annotated[
    Literal["many", "balanced", "strict"] | None,
    typer.Option(help="How alike a document must be.", show_default="as before, or balanced"),
]
Threshold = Annotated[
    float | None,
    typer.Option(
        min=-MOST_STRICTNESS,
        max=MOST_STRICTNESS,
        metavar="N",
        help="The least score, where balanced is 0. Under a pks model, the keywords in common.",
    ),
]
Unlike = Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Examples of what you do not want.")]
Keywords = Annotated[list[str] | None, typer.Option(metavar="WORD", help="Add a keyword to the profile.")]
Require = Annotated[
    list[str] | None, typer.Option(metavar="WORD", help="Only documents whose code or title has it. May be repeated.")
]
Forbid = Annotated[
    list[str] | None, typer.Option(metavar="WORD", help="No document whose code or title has it. May be repeated.")
]
Languages = Annotated[
    str | None,
    typer.Option(
        metavar="TAGS", help="Only documents in these, such as de,en; or all.", show_default="as before, or all"
    ),
]
NONE_PASSES = "No document passes the rules. They see only the words of its code and its title."


def given(
    strictness: str | None,
    threshold: float | None,
    unlike: list[Path] | None = None,
    languages: str | None = None,
    **others: object,
) -> dict[str, Any]:
    """Those that were given, as `Model.profile` takes them."""
    if threshold is not None and strictness:
        raise typer.BadParameter("give --strictness or --threshold, not both")
    options = {
        "strictness": strictness if threshold is None else checked_strictness(threshold),
        "unlike": inputs.load_texts(unlike) or None,
        "languages": None if languages is None else [tag for tag in split_languages(languages) if tag != "all"],
        **others,
    }
    return {name: value for name, value in options.items() if value is not None}
