"""Thesis 3: five-word extracts from salient pairs, against the full text and the top five by tf-idf."""

from collections.abc import Iterator

import numpy as np

from benchmarks.unlabelled.measures import Table, bayes_accuracy, cluster_quality, load
from likewire.extracts.arrays import best_columns
from likewire.extracts.collection import Collection
from likewire.extracts.pairs import pair_extracts

SIZE = 5
CORPORA = ("reuters21578", "20newsgroups", "ohsumed")


def run() -> Iterator[Table]:
    yield Table(
        f"Thesis 3: {SIZE}-word extracts",
        ["Corpus", "Documents as", "Smaller by", "Naive Bayes accuracy", "Entropy", "Purity"],
        [row for corpus in CORPORA for row in _rows(corpus)],
    )


def _rows(corpus: str) -> Iterator[list[object]]:
    (training, training_labels) = load(corpus, "train")
    (test, labels) = load(corpus, "test")
    collection = Collection.of(training + test)  # extracting reads no label
    forms = {
        "full text": np.split(collection.words, collection.word_starts[1:-1]),
        "top by tf-idf": best_columns(collection.table(collection.tf_idf), SIZE),
        "`pairs`": pair_extracts(collection, SIZE),
    }
    for name, extracts in forms.items():
        bags = collection.readable(extracts)
        known = bags[: len(training)]
        unknown = bags[len(training) :]
        yield [
            corpus,
            name,
            f"{1 - sum(map(len, bags)) / len(collection.words):.0%}",
            bayes_accuracy(known, training_labels, unknown, labels),
            *cluster_quality(unknown, labels, min(20, len(set(labels)))),
        ]
