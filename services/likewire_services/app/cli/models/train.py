"""`likewire train`: a model from a corpus."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from likewire.errors import InputError
from likewire.model import Model
from likewire.text.document import Document
from likewire.text.language import is_wrongly_english
from likewire_services.app.cli.common import flags, inputs, parsing, terminal

_FEW_DOCUMENTS = 5
_MOST_SHOWN = 10


def train(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="CORPUS...",
            help="A folder with a subfolder for each topic; a table; or web feeds, by address or in an OPML file.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write the model.")],
    budget: Annotated[int, typer.Option(metavar="BYTES", help="The most bytes in a code; 11 fits any LoRaWAN.")] = 20,
    language: Annotated[str | None, typer.Option(metavar="TAG", help="Such as de or zh.", show_default="en")] = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="weighted or pks.", show_default="weighted")
    ] = None,
    levels: flags.Levels = None,
    min_mp: Annotated[
        float, typer.Option(metavar="P", help="For pks: the least precision of a keyword, such as 0.8.")
    ] = 0,
    topics_per_code: Annotated[
        int, typer.Option(metavar="N", help="For pks: name up to N topics in a code, in place of cascade levels.")
    ] = 1,
    wordnet: flags.WordNetFolder = None,
    wordnet_distance: flags.WordNetDistance = 1,
    also: flags.Also = None,
    parent: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The model that this replaces, and takes its language from.")
    ] = None,
    from_counts: Annotated[
        bool, typer.Option("--from-counts", help="The paths are sites' files from `likewire counts`. Makes pks.")
    ] = False,
    as_json: flags.AsJson = False,
) -> None:
    """Train a model. Documents with no label get one from those like them; with no labels, topics are discovered."""
    if not wordnet:
        parsing.refuse(context, "--wordnet-distance", "without --wordnet")
    corpus = [Path(source) for source in sources if "://" not in source]
    inputs.check_output(output, [*corpus, *(also or ())])
    earlier = inputs.load_model(parent) if parent else None
    summary: dict[str, Any] = {}
    if from_counts:
        from likewire.training.from_counts import train_from_counts

        if method not in (None, "pks") or levels not in (None, 1) or wordnet or also or language:
            message = "counts give a pks model of one level in their own language"
            raise InputError(f"{message}: only --budget, --parent, --min-mp and --topics-per-code apply")
        model = train_from_counts(corpus, budget, earlier, min_mp=min_mp, topics_per_code=topics_per_code)
        model.save(output)
    else:
        options = inputs.learning_options(levels, wordnet, wordnet_distance, also)
        options |= {
            "budget": budget,
            "method": method or "weighted",
            "min_mp": min_mp,
            "topics_per_code": topics_per_code,
        }
        language = language or (earlier.language if earlier else "en")
        model, summary = _train_on(sources, output, earlier, language=language, **options)
    if min_mp and (bare := [topic for topic in model.topics if not model.keywords(topic)]):
        terminal.warn(f"no word has a precision of {min_mp} for these topics, so they have no keywords: {_some(bare)}.")
    _show(model, output, summary, as_json)
    if not as_json and not from_counts:
        terminal.say(_in_words(summary["held_out"]))


def _load(sources: list[str]) -> list[Document]:
    from likewire.webfeeds.sources import feed_corpus, names_feeds

    feeds = [source for source in sources if names_feeds(source)]
    paths = [Path(source) for source in sources if source not in feeds]
    documents = inputs.load_corpus(paths) if paths else []
    if feeds:
        entries = asyncio.run(feed_corpus(feeds, lambda error: terminal.note(f"skipped {error}")))
        if not entries:
            raise InputError("the web feeds gave no entry", code="no_documents")
        documents += entries
    return documents


def _train_on(sources: list[str], output: Path, parent: Model | None, **options: Any) -> tuple[Model, dict[str, Any]]:
    documents = _load(sources)
    texts = [document.text for document in documents]
    labels = [document.label for document in documents]
    sizes = Counter(filter(None, labels))
    _describe(len(texts), sizes)
    if is_wrongly_english(texts, options["language"]):
        terminal.warn("this does not read like English. If it is not, give --language, such as de or zh.")

    from likewire.maintenance.trial import trial
    from likewire.methods.pks.training.separability import inseparable
    from likewire.training.train import train as train_model

    with terminal.showing_progress() as progress:
        model = train_model(texts, labels, parent=parent, progress=progress, **options)
        model.save(output)
        progress("Trying a copy on held-out documents", 0, 0)
        held_out = trial(texts, labels, partial(train_model, **options))
        confusions = []
        if sizes:
            progress("Comparing the topics", 0, 0)
            confusions = inseparable(texts, labels, model.language)
    for confusion in confusions[:_MOST_SHOWN]:
        terminal.note(str(confusion))
    if confusions:
        more = f"Nor can {len(confusions) - _MOST_SHOWN} more pairs. " if len(confusions) > _MOST_SHOWN else ""
        terminal.note(f"{more}Relabel such a pair, or join it with `likewire topics merge`.")
    summary = {"documents": len(texts), "labelled": sizes.total(), "discovered": not sizes, "held_out": held_out}
    return model, summary | {"inseparable": [list(confusion.topics) for confusion in confusions]}


def _describe(documents: int, sizes: Counter[str]) -> None:
    if not sizes:
        terminal.note(f"Read {documents:,} documents with no labels, so their topics will be discovered.")
        terminal.note("To correct the topics before training on them, use `likewire discover`.")
        return
    terminal.note(f"Read {documents:,} documents in {len(sizes):,} {'topic' if len(sizes) == 1 else 'topics'}.")
    if unlabelled := documents - sizes.total():
        terminal.note(f"{unlabelled:,} are unlabelled: learning from those too, through the labelled ones like them.")
    if small := sorted(topic for topic, size in sizes.items() if size < _FEW_DOCUMENTS):
        terminal.note(f"Topics with under {_FEW_DOCUMENTS} documents will seldom be recognised: {_some(small)}.")


def _show(model: Model, output: Path, summary: dict[str, Any], as_json: bool) -> None:
    size = output.stat().st_size
    if as_json:
        facts = {name: getattr(model, name) for name in ("id", "method", "language", "budget", "levels", "parent")}
        terminal.say_json(facts | {"path": str(output), "bytes": size, "topics": list(model.topics)} | summary)
        return
    if summary.get("discovered"):
        terminal.say(f"Discovered {len(model.topics)} topics:")
        terminal.say("\n".join(f"  {topic}" for topic in model.topics))
    terminal.say(
        f"Wrote {output}: model {model.id}, {model.method}, {len(model.topics):,} topics, "
        f"codes of at most {model.budget} bytes, {size / 1e6:.2f} MB"
    )


def _in_words(held_out: dict[str, Any] | None) -> str:
    if held_out is None:
        return "Its alerts were not measured: the corpus is too small to hold any documents out."
    own = held_out["model"]
    if "precision" in own:
        found = (
            "With five examples, {precision:.0%} of a subscriber's alerts were right, and {recall:.0%} of the wanted"
        )
        found += " documents came."
        starter = " The starter model got {precision:.0%} and {recall:.0%}."
    else:
        found = "With too few labels to judge alerts by, each was cut in two: {halves_found:.0%} of the first halves"
        found += " found their own second half."
        starter = " The starter model got {halves_found:.0%}."
    tried = "A copy trained on {learned:,} documents was tried on {documents:,} held-out ones. ".format(**held_out)
    return tried + found.format(**own) + (starter.format(**held_out["starter"]) if "starter" in held_out else "")


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_SHOWN:,} more" if len(names) > _MOST_SHOWN else ""
    return ", ".join(names[:_MOST_SHOWN]) + more
