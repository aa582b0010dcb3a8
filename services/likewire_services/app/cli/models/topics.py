"""`likewire topics`: the active model's topics and their health, and changes to a corpus's."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from likewire.errors import InputError
from likewire.maintenance import relabel
from likewire.text.corpus import check_writable, write_corpus
from likewire.text.document import Document
from likewire_services.app.cli.common import connection, display, flags, inputs, terminal
from likewire_services.app.cli.common.tables import say_table

app = flags.new_app("List the topics, see whether trained ones still fit what is published, and change a corpus's.")

Corpus = Annotated[
    Path, typer.Argument(help="A folder with a subfolder for each topic, or a table. It is not changed.")
]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="The relabelled corpus: .jsonl, .csv or .tsv.")
]
DRIFTING = 3  # the exit status of `health --check`
_SHOWN_KEYWORDS = 8


@app.command("list")
def list_(url: connection.Url = None, token: connection.Token = None, as_json: flags.AsJson = False) -> None:
    """List the topics that the server has found in its codes, with their shares; or else a trained model's own."""
    with connection.connect(url, token) as client:
        if (model := client.model()).trained:
            topics = [{"name": name, "keywords": model.keywords(name, _SHOWN_KEYWORDS)} for name in model.topics]
            terminal.note(f"The topics of model {model.id}. `likewire topics health --all` gives their shares.")
        else:
            stream = client.describe_stream()
            topics = display.largest_topics(stream)
            terminal.note(f"The topics of stream {stream['id']}, from {display.counted(stream['codes'], 'code')}.")
    if not as_json:
        topics = [topic | {"keywords": ", ".join(topic["keywords"][:_SHOWN_KEYWORDS])} for topic in topics]
    display.table(topics, ["name", "keywords"] if model.trained else ["name", "share", "keywords"], as_json)


@app.command()
def health(
    model: Annotated[str, typer.Option(metavar="ID", help="A model on the server.")] = "current",
    window: Annotated[
        int | None, typer.Option(metavar="N", help="The most codes in each window.", show_default="5000")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Also list the topics that have not changed.")] = False,
    check: Annotated[bool, typer.Option("--check", help=f"Exit with {DRIFTING} if the model is drifting.")] = False,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Compare a trained model's newest codes with its oldest, and name the topics to split, merge or retrain."""
    query: dict[str, Any] = {"model": model} | ({} if window is None else {"window": window})
    with connection.connect(url, token) as client:
        found = client.request("GET", "/v1/topics/health", params=query).json()
    if as_json:
        terminal.say_json(found)
    else:
        _show_health(found, every)
    if check and found["status"] == "drifting":
        raise typer.Exit(DRIFTING)


def _show_health(found: dict[str, Any], every: bool) -> None:
    windows = f"{found['codes']:,} recent codes against {found['earlier_codes']:,} earlier ones"
    if found["status"] == "too_few_codes":
        terminal.say(f"Model {found['model']} has too few codes to judge: {windows}.")
        return
    terminal.say(f"Model {found['model']} is {found['status']}: signal {found['signal']:.2f} (drift is 1 or more)")
    terminal.say(f"{windows}; no topic or low confidence in {found['unsure']:.1%}, was {found['earlier_unsure']:.1%}")
    if listed := [topic for topic in found["topics"] if every or topic["advice"] or topic["volume"] != "steady"]:
        terminal.say()
        say_table(
            ("Topic", "Codes", "Share", "Was", "Volume", "Keyword shift", "Advice"),
            [
                (
                    *(topic["topic"], topic["codes"], topic["share"], topic["earlier_share"]),
                    *(topic["volume"], topic["keyword_shift"], _advice(topic)),
                )
                for topic in sorted(listed, key=lambda topic: -topic["signal"])
            ],
        )
    if max(found["unsure_signal"], found["surge_signal"]) >= 1:
        words = f" Rising keywords: {', '.join(found['rising'])}." if found["rising"] else ""
        terminal.say(f"\nA subject may have no topic.{words} Add documents on it to the corpus, and retrain.")


def _advice(topic: dict[str, Any]) -> str:
    if topic["advice"] == "merge":
        return f"merge with {topic['merge_with']}"
    return f"{topic['advice']} (rising: {', '.join(topic['rising'][:5]) or 'no one word'})" if topic["advice"] else ""


@app.command()
def separability(
    corpus: Corpus,
    among: Annotated[
        list[str] | None, typer.Option(metavar="TOPIC", help="Only this topic, and those under it. May be repeated.")
    ] = None,
    min_mp: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="Name the topics that keep each one under this mp.")
    ] = 0,
    language: Annotated[str, typer.Option(metavar="TAG")] = "en",
    as_json: flags.AsJson = False,
) -> None:
    """Estimate how precise each topic's keywords can be (its mp), the hardest topic first."""
    from likewire.methods.pks.training.separability import separability_of

    documents = inputs.load_corpus([corpus])
    labelled = [each for each in (relabel.under(documents, among) if among else documents) if each.label]
    found = separability_of([each.text for each in labelled], [str(each.label) for each in labelled], language, min_mp)
    if as_json:
        for one in found:
            terminal.say_json(one._asdict())
        return
    header = ["Topic", "Estimated mp", "Hardest against", "mp", *([f"For {min_mp}, merge or drop"] if min_mp else [])]
    rows = [(one.topic, one.estimated_mp, *next(iter(one.against.items())), ", ".join(one.obstacles)) for one in found]
    say_table(header, [row[: len(header)] for row in rows])


@app.command()
def split(
    corpus: Corpus,
    topic: str,
    output: Output,
    into: Annotated[int, typer.Option(min=2, metavar="N", help="How many subtopics to make.")] = 2,
    around: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Gather one subtopic around this word. May be repeated.")
    ] = None,
    language: Annotated[str, typer.Option(metavar="TAG")] = "en",
    as_json: flags.AsJson = False,
) -> None:
    """Cluster a topic's documents into subtopics, each named by its words."""
    _change(
        corpus, output, as_json, lambda found: relabel.split(found, topic, into, around=around or (), language=language)
    )


@app.command()
def merge(
    corpus: Corpus,
    topics: Annotated[list[str], typer.Argument(metavar="TOPIC...")],
    output: Output,
    into: Annotated[str | None, typer.Option(metavar="NAME", show_default="the first topic")] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Give one label to the documents of several topics, and of the topics under them."""
    _change(corpus, output, as_json, lambda found: relabel.merge(found, topics, topics[0] if into is None else into))


@app.command()
def rename(corpus: Corpus, old: str, new: str, output: Output, as_json: flags.AsJson = False) -> None:
    """Rename a topic, or move it under another. The topics under it move along."""
    _change(corpus, output, as_json, lambda found: relabel.rename(found, old, new))


def _change(corpus: Path, output: Path, as_json: bool, change: Callable[[list[Document]], list[Document]]) -> None:
    check_writable(output)
    if output.resolve().is_relative_to(corpus.resolve()):
        message = "write the result elsewhere: it would replace the corpus, or be read as part of it"
        raise InputError(message, code="bad_output")
    before = inputs.load_corpus([corpus])
    after = change(before)
    write_corpus(after, output)
    pairs = ((old.label or "", new.label or "") for old, new in zip(before, after, strict=True))
    moves = sorted(Counter(pair for pair in pairs if pair[0] != pair[1]).items())
    if as_json:
        for (old, new), count in moves:
            terminal.say_json({"from": old, "to": new, "documents": count})
    else:
        say_table(("From", "To", "Documents"), [(*pair, count) for pair, count in moves])
    terminal.note(f"Wrote {len(after):,} documents to {output}. To put it to use: likewire maintain {output}")
