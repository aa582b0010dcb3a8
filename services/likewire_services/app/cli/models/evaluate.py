"""`likewire evaluate`: how good a model's alerts are on a labelled corpus."""

from pathlib import Path
from typing import Annotated, Any

import typer

from likewire.evaluation.alerts import SUBSCRIBERS, EncodedCorpus, Figures, Measurement
from likewire.evaluation.summary import summary_of
from likewire.evaluation.tasks import measure_model
from likewire.training import provenance
from likewire_services.app.cli.common import choices, flags, inputs, terminal
from likewire_services.app.cli.common.tables import say_table

_WANTS = {
    "topic": "one of the model's topics",
    "narrow": "part of a topic",
    "unseen": "a subject that has no topic",
    "stranger": "a topic, among subjects that have none",
    "mixed": "three subjects",
}
_FIGURES = ("Average precision", "Alert precision", "Alert recall")


def evaluate(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL", help="A model file, or the word starter.")],
    corpus: flags.Corpus,
    language: flags.StarterLanguage = None,
    examples: Annotated[int, typer.Option(min=1, metavar="N", help="The examples that a subscriber gives.")] = 5,
    strictness: Annotated[str | None, typer.Option(help="many, balanced or strict.", show_default="balanced")] = None,
    threshold: choices.Threshold = None,
    subscribers: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="For each task.")] = SUBSCRIBERS,
    foreign: Annotated[
        list[Path] | None, typer.Option(metavar="CORPUS", help="Documents on other subjects, which no one wants.")
    ] = None,
    by_topic: Annotated[bool, typer.Option("--by-topic", help="Also show each topic's figures.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page of charts, as HTML.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the subscribers' examples.")] = 0,
    as_json: flags.AsJson = False,
) -> None:
    """Simulate subscribers on labelled documents that the model was not trained on, and measure their alerts."""
    chosen = choices.given(strictness, threshold)
    if report:
        inputs.check_output(report, [model_file, *corpus, *(foreign or ())])
    model = inputs.load_model(model_file, language)
    texts, labels = inputs.load_labelled(corpus)
    if share := provenance.share_seen(model, provenance.text_hashes(texts)):
        terminal.note(f"The model was trained on about {share:.0%} of these documents, so the figures flatter it.")
    foreign_texts = [document.text for document in inputs.load_corpus(foreign)] if foreign else []

    with terminal.showing_progress() as progress:
        progress("Encoding", 0, 0)
        trial = EncodedCorpus(model, texts, labels, foreign_texts)
        tasks = measure_model(trial, examples=examples, subscribers=subscribers, seed=seed, progress=progress, **chosen)
        if report:
            from likewire.evaluation.report import report as report_page

            report.write_text(report_page(model, texts, labels, progress), "utf-8")
    summary = summary_of(trial, tasks)
    if as_json:
        terminal.say_json(summary)
    else:
        _show(summary, tasks, by_topic, _WANTS if model.trained else _WANTS | {"unseen": "one subject"})
    if report:
        terminal.note(f"Wrote {report}")


def _show(summary: dict[str, Any], tasks: dict[str, Measurement], by_topic: bool, wants: dict[str, str]) -> None:
    terminal.say(
        f"Model {summary['model']} on {summary['documents']:,} documents with {len(summary['topics']):,} labels, "
        f"{summary['mean_code_bytes']:.1f} bytes a code\n"
    )
    rows: list[list[str | float]] = [[task, wants[task], *_cells(measured.mean)] for task, measured in tasks.items()]
    say_table(("Task", "The subscriber wants", *_FIGURES, "Foreign alerts in 10,000")[: len(rows[0])], rows)
    if first := summary["first_topic"]:
        figures = "precision {precision:.3f}, recall {recall:.3f}, F {f_measure:.3f}".format(**first)
        terminal.say(f"\nA code's first topic, as means over topics: {figures}")
    if by_topic:
        terminal.say()
        measured = {topic: each for topic, each in summary["topics"].items() if each["alerts"]}
        say_table(
            ("Label", "Task", "Documents", *_FIGURES),
            [(topic, row["task"], row["documents"], *Figures(**row["alerts"])[:3]) for topic, row in measured.items()],
        )


def _cells(figures: Figures) -> list[float]:
    cells = [figures.average_precision, figures.precision, figures.recall]
    if figures.foreign is not None:
        cells.append(round(figures.foreign))
    return cells
