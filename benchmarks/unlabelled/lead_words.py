"""Thesis 1: a network ranks words, towards the lead sentence and towards the document's category."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from benchmarks.unlabelled.lead import best, precision_and_recall, stories
from benchmarks.unlabelled.measures import Table, cluster_quality
from likewire.extracts.arrays import best_columns, rows_of
from likewire.extracts.network import Network
from likewire.extracts.training import WORD_LAYERS, category_marks, joined, lead_words
from likewire.extracts.word_features import word_features
from likewire.extracts.words import word_scores

CATEGORIES = 15

TRADITIONAL = ("tf", "idf", "tf-idf", "tf of most", "tf-idf of most")


def run() -> Iterator[Table]:
    (training, training_labels) = stories("train")
    (test, labels) = stories("test")
    known = joined(word_features(training))
    unknown = joined(word_features(test))

    def rankings(target: str, values: np.ndarray) -> dict[str, np.ndarray]:
        plain = Network.fit("words", {name: known[name] for name in TRADITIONAL}, values, WORD_LAYERS)
        return {
            "tf-idf, no network": test.tf_idf,
            "Network, tf-idf features": plain.scores(unknown),
            "Network, all features": Network.fit("words", known, values, WORD_LAYERS).scores(unknown),
            "As shipped (trained on Wikipedia)": word_scores(test, target=target),
        }

    documents = rows_of(test.counts)
    wanted = lead_words(test)
    sizes = (5, 10, 20)
    yield Table(
        f"Thesis 1: precision / recall of the lead sentence's words, {len(test):,} Reuters test stories",
        ["Ranking", *(f"{size} words" for size in sizes)],
        [
            [name, *(precision_and_recall(best(documents, scores, size), wanted) for size in sizes)]
            for name, scores in rankings("lead", lead_words(training).astype(float)).items()
        ],
    )

    largest = [label for label, _ in Counter(training_labels).most_common(CATEGORIES)]
    members = np.flatnonzero(np.isin(labels, largest))
    sizes = (3, 5, 10, 25)

    def quality(scores: np.ndarray, size: int) -> str:
        bags = test.readable(best_columns(test.table(scores)[members], size))
        return "{:.3f} / {:.3f}".format(*cluster_quality(bags, labels[members], CATEGORIES))

    yield Table(
        f"Thesis 1: cluster entropy / purity, {len(members):,} test stories of the {CATEGORIES} largest categories",
        ["Ranking", *(f"{size} words" for size in sizes)],
        [
            [name, *(quality(scores, size) for size in sizes)]
            for name, scores in rankings("category", category_marks(training, training_labels)).items()
        ],
    )
