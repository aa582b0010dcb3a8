"""Prints the quality of the weighted method's alerts on the test splits, beside the minimums that it must keep.

Exits with status 1 if any figure misses its minimum.
"""

import argparse
from collections.abc import Iterator
from functools import cache

import likewire
from benchmarks import quality_profiles
from benchmarks.tasks import measure_tasks
from benchmarks.unlabelled.measures import Table, load
from likewire.evaluation.alerts import measure
from likewire.evaluation.tasks import Labelled

NEWS = "20newsgroups"
WIKI = "wikipedia-schools"
# For a corpus and its budget, examples and language: each task's least average precision, precision and recall.
MINIMUMS = {
    (NEWS, 20, 5, "en"): {
        "topic": (0.86, 0.90, 0.48),
        "narrow": (0.73, 0.76, 0.48),
        "unseen": (0.62, 0.74, 0.30),
        "stranger": (0.81, 0.85, 0.50),
        "mixed": (0.87, 0.92, 0.30),
    },
    (NEWS, 11, 5, "en"): {"topic": (0.85, 0.90, 0.48)},
    (NEWS, 20, 1, "en"): {"topic": (0.72, 0.76, 0.40)},
    (WIKI, 20, 5, "en"): {"topic": (0.68, 0.74, 0.46), "narrow": (0.61, 0.63, 0.48), "unseen": (0.50, 0.58, 0.30)},
    ("ohsumed", 20, 5, "en"): {"topic": (0.58, 0.72, 0.29)},
    ("sib200-zho", 20, 5, "zh"): {"topic": (0.83, 0.88, 0.47)},
}
# For the start of the labels that a model is trained on, and a foreign corpus: the most alerts in 10,000 documents.
MOST_FOREIGN = {("", "reuters21578"): 30, ("rec", "reuters21578"): 60, ("rec", "ohsumed"): 60}


@cache
def trained(texts: tuple[str, ...], labels: tuple[str, ...], budget: int = 20, language: str = "en") -> likewire.Model:
    return likewire.train(texts, labels, budget=budget, language=language)


def alerts() -> Iterator[Table]:
    rows = []
    for (corpus, budget, examples, language), tasks in MINIMUMS.items():

        def train(texts, labels, budget=budget, language=language):
            return trained(tuple(texts), tuple(labels), budget, language)

        splits = Labelled(*load(corpus, "train")), Labelled(*load(corpus, "test"))
        for task, measured in measure_tasks(train, *splits, list(tasks), examples=examples).items():
            figures = list(zip(measured.mean[:3], tasks[task], strict=True))
            cells = [f"{figure:.3f} ({least:.2f})" for figure, least in figures]
            rows.append([corpus, budget, examples, task, *cells, all(figure >= least for figure, least in figures)])
    header = ["Corpus", "Bytes", "Examples", "Task", "Average precision", "Precision", "Recall", "Met"]
    yield Table("Alerts, with each minimum in brackets", header, rows)


def foreign() -> Iterator[Table]:
    rows = []
    for (start, corpus), most in MOST_FOREIGN.items():
        training, test = (
            tuple(zip(*(row for row in zip(*load(NEWS, split), strict=True) if row[1].startswith(start)), strict=True))
            for split in ("train", "test")
        )
        model = trained(*training, 20, "en")
        rate = measure(model, *test, foreign=load(corpus, "test")[0]).mean.foreign
        rows.append([f"{len(model.topics)} newsgroups", corpus, f"{rate:.1f}", most, rate <= most])
    yield Table("Alerts in 10,000 foreign documents", ["Model", "Foreign text", "Alerts", "At most", "Met"], rows)


SECTIONS = {"alerts": alerts, "foreign": foreign, **quality_profiles.SECTIONS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    met = True
    for name in parser.parse_args().only:
        for table in SECTIONS[name]():
            print(table, end="\n\n", flush=True)
            met &= table.header[-1] != "Met" or all(row[-1] for row in table.rows)
    raise SystemExit(not met)


if __name__ == "__main__":
    main()
