"""`likewire rank`: local files in order of likeness to some examples, with no server."""

from pathlib import Path
from typing import Annotated, Any

import typer

from likewire.errors import InputError
from likewire.explaining import explained
from likewire.matching.rules import listed_titles
from likewire.search.ranking import rank_codes
from likewire.text.language import coverage_warning
from likewire_services.app.cli.common import choices, flags, inputs, terminal
from likewire_services.app.cli.common.tables import say_table

_SHOWN_KEYWORDS = 6


def rank(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="The files and folders to rank.")],
    like: Annotated[list[Path], typer.Option(metavar="PATH", help="Examples of what is wanted. May be repeated.")],
    unlike: Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Examples of what is not.")] = None,
    require: choices.Require = None,
    forbid: choices.Forbid = None,
    model_file: flags.ModelFile = None,
    language: flags.StarterLanguage = None,
    strictness: Annotated[
        str | None, typer.Option(help="many, balanced or strict: what counts as a match.", show_default="balanced")
    ] = None,
    threshold: choices.Threshold = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Show only the best N.")] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Rank files by likeness to the examples, best first, and mark those that would raise an alert."""
    chosen = choices.given(strictness, threshold, require=require, forbid=forbid)
    model = inputs.load_model(model_file, language)
    liked = list(inputs.stream_documents(like))
    unliked = list(inputs.stream_documents(unlike)) if unlike else []
    terminal.warn(coverage_warning(model, [example.text for example in liked]))
    recipe = model.profile([each.text for each in liked], unlike=[each.text for each in unliked], **chosen)

    examples = {example.id for example in liked + unliked}
    found: list[dict[str, Any]] = []
    codes = []
    with terminal.showing_progress() as progress:
        for document in inputs.stream_documents(paths):
            if document.id not in examples:
                codes.append(model.encode(document.text))
                names = {"id": document.id, "path": inputs.shown(document), "title": document.title}
                found.append(names | explained(model, codes[-1], document.text))
                progress("Reading documents", len(codes), 0)
    if not codes:
        raise InputError("there is nothing to rank but the examples themselves", code="no_documents")

    ranked = rank_codes(model, recipe, codes, top, listed_titles([each["title"] for each in found], len(codes)))
    if not ranked:
        terminal.note(choices.NONE_PASSES)
        return
    if as_json:
        for each in ranked:
            interest = each.reason.interest if each.match else None
            verdict = {"score": each.score, "match": each.match, "interest": interest, "topics": each.reason.topics}
            terminal.say_json(found[each.place] | verdict)
        return
    rows = []
    for each in ranked:
        keywords = ", ".join(found[each.place]["keywords"][:_SHOWN_KEYWORDS])
        rows.append((each.score, "yes" if each.match else "", found[each.place]["path"], keywords))
    say_table(("Score", "Match", "Document", "Keywords"), rows)
