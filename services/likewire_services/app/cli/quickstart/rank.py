"""`likewire rank`: local files in order of likeness to some examples, with no server."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from likewire.errors import InputError
from likewire.profile import Profile
from likewire_services.app.cli.common import flags, inputs, terminal
from likewire_services.app.cli.common.coverage import warn_if_foreign
from likewire_services.app.cli.common.explaining import explained
from likewire_services.app.cli.common.tables import say_table

app = flags.new_app()

_SHOWN_KEYWORDS = 6


@app.command()
def rank(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="The files and folders to rank.")],
    like: Annotated[list[Path], typer.Option(metavar="PATH", help="Examples of what is wanted. May be repeated.")],
    unlike: Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Examples of what is not.")] = None,
    model_file: flags.ModelFile = None,
    strictness: Annotated[str, typer.Option(help="many, balanced or strict: what counts as a match.")] = "balanced",
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Show only the best N.")] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Rank files by likeness to the examples, best first, and mark those that would raise an alert."""
    model = inputs.load_model(model_file)
    liked = inputs.load_documents(like)
    unliked = inputs.load_documents(unlike) if unlike else []
    warn_if_foreign(model, [example.text for example in liked])
    recipe = model.profile([each.text for each in liked], unlike=[each.text for each in unliked], strictness=strictness)

    examples = {example.id for example in liked + unliked}
    found = []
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

    stream = model.stream(codes)
    profile = Profile.from_dict(recipe.to_dict(), model, stream)
    verdicts = profile.judge(stream.resolve(codes))
    rows = []
    for place in np.argsort(-verdicts.scores, kind="stable")[:top].tolist():
        score = round(float(verdicts.scores[place]), 4)
        match = bool(verdicts.levels[place])
        keywords = found[place]["keywords"]
        if as_json:
            interest = profile.interests[verdicts.interests[place]].name if match else None
            topics = model.explain(codes[place], stream).topics
            terminal.say_json(found[place] | {"score": score, "match": match, "interest": interest, "topics": topics})
        rows.append((score, "yes" if match else "", found[place]["path"], ", ".join(keywords[:_SHOWN_KEYWORDS])))
    if not as_json:
        say_table(("Score", "Match", "Document", "Keywords"), rows)
