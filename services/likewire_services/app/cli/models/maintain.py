"""`likewire maintain`: retrain, compare, push, and activate only if no worse. It keeps no state of its own."""

from pathlib import Path
from typing import Annotated, Any

import typer

from likewire.evaluation.alerts import SUBSCRIBERS
from likewire.evaluation.tasks import Labelled
from likewire.maintenance.activation import objections_to, operator_objections
from likewire.maintenance.comparison import TOLERANCE
from likewire.maintenance.renewal import RenewalResult, is_current, renew
from likewire.model import Model
from likewire_services.app.cli.common import connection, flags, inputs, parsing, terminal
from likewire_services.app.cli.common.tables import say_table

_TIMEOUT_SECONDS = 120  # no one is waiting, and the server may be restarting
_BASES = {
    "given": "the held-out documents given",
    "unseen": "documents that neither model trained on",
    "stand-in": "held-out documents, with both models retrained without them",
    "favours-old": "documents that the old model may have trained on, which favours it (--held-out avoids that)",
}


def maintain(
    context: typer.Context,
    corpus: flags.Corpus,
    held_out: Annotated[
        list[Path] | None, typer.Option(metavar="CORPUS", help="Labelled documents to compare the models on.")
    ] = None,
    tolerance: Annotated[
        float, typer.Option(min=0, max=1, help="A fall in a figure that still counts as no worse.")
    ] = TOLERANCE,
    drop_topics: Annotated[
        bool, typer.Option("--drop-topics", help="Activate even if some of the old model's topics are gone.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Train and compare, and change nothing.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Also save the model of this corpus.")
    ] = None,
    subscribers: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="To simulate.")] = SUBSCRIBERS,
    levels: flags.Levels = None,
    wordnet: flags.WordNetFolder = None,
    wordnet_distance: flags.WordNetDistance = 1,
    also: flags.Also = None,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Retrain the active model on a corpus, push the result, and activate it if it is no worse. Made for cron."""
    if not wordnet:
        parsing.refuse(context, "--wordnet-distance", "without --wordnet")
    if output:
        inputs.check_output(output, [*corpus, *(held_out or ()), *(also or ())])
    documents = inputs.load_corpus(corpus)
    texts = [document.text for document in documents]
    labels = [document.label for document in documents]
    with connection.connect(url, token, _TIMEOUT_SECONDS) as client:
        old = client.model()
        options = inputs.learning_options(levels, wordnet, wordnet_distance, also)
        if is_current(old, texts, labels, **options):
            if output:
                old.save(output)
            _show({"outcome": "unchanged", "active": old.id}, as_json)
            return
        given = Labelled(*inputs.load_labelled(held_out)) if held_out else None
        with terminal.showing_progress() as progress:
            renewal = renew(old, texts, labels, held_out=given, subscribers=subscribers, progress=progress, **options)
        if output:
            renewal.model.save(output)
        objections = objections_to(old, renewal, tolerance, drop_topics)
        if dry_run:
            outcome = "dry_run"
        else:
            pushed = client.push_model(renewal.model)
            objections += operator_objections(old.id, pushed, client.describe_model()["id"])
            if not objections:
                client.activate_model(renewal.model.id)
            outcome = "pushed" if objections else "activated"
        active = client.describe_model()["id"]
    _show({"outcome": outcome, "active": active, "objections": objections} | _facts(old, renewal), as_json)


def _facts(old: Model, renewal: RenewalResult) -> dict[str, Any]:
    comparison = renewal.comparison
    figures = {"old": comparison.old, "new": comparison.new, "existing_subscriptions": comparison.carried}
    return {
        "old": old.id,
        "new": renewal.model.id,
        "basis": renewal.basis,
        "held_out": comparison.documents,
        "topics_judged": comparison.topics,
        "figures": {name: each.to_dict() for name, each in figures.items()},
    }


def _show(result: dict[str, Any], as_json: bool) -> None:
    if as_json:
        terminal.say_json(result)
        return
    if result["outcome"] == "unchanged":
        terminal.say(f"Nothing to do: the active model {result['active']} was made from this corpus.")
        return
    terminal.say(f"Compared on {_BASES[result['basis']]}: {result['held_out']:,} in {result['topics_judged']} topics")
    rows = [(name.replace("_", " "), *figures.values()) for name, figures in result["figures"].items()]
    say_table(("", "Average precision", "Alert precision", "Alert recall"), rows)
    new = result["new"]
    objections = "".join(f"\n  {objection}" for objection in result["objections"])
    if result["outcome"] == "activated":
        terminal.say(f"Activated {new}. To roll back: likewire model activate {result['old']}")
    elif result["outcome"] == "pushed":
        terminal.say(f"Pushed {new}, but did not activate it:{objections}")
        terminal.say(f"To use it anyway: likewire model activate {new}")
    else:
        terminal.say(f"Would not activate {new}:{objections}" if objections else f"Would activate {new}.")
