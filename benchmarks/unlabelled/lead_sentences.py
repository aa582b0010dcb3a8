"""Thesis 2: a network picks the lead sentence, with one group of features added at a time."""

from collections.abc import Iterator

import numpy as np

from benchmarks.unlabelled.lead import best, highest, precision_and_recall, stories
from benchmarks.unlabelled.measures import Table
from likewire.extracts.network import Network, shipped
from likewire.extracts.sentence_features import sentence_features
from likewire.extracts.training import SENTENCE_LAYERS, lead_sentences, lead_words

ROWS = ("Network, tf-idf features", "+ likeness to other sentences", "+ coherent groups")

GROUPS = ("weight", "likeness", "group")  # each feature's name starts with one of these


def run() -> Iterator[Table]:
    training = stories("train")[0]
    test = stories("test")[0]
    known = sentence_features(training)
    unknown = sentence_features(test)
    rankings = {"A sentence by lot": np.zeros(len(test.sentences))}
    for groups, row in enumerate(ROWS, 1):
        features = {name: values for name, values in known.items() if name.startswith(GROUPS[:groups])}
        network = Network.fit("sentences", features, lead_sentences(training).astype(float), SENTENCE_LAYERS)
        rankings[row] = network.scores(unknown)
    rankings["As shipped (trained on Wikipedia)"] = shipped("sentences", "lead").scores(unknown)

    leads = lead_sentences(test)
    wanted = lead_words(test)
    entry_at = test.entries(test.document_at, test.words)

    def figures(scores: np.ndarray) -> list[str]:
        chosen = best(test.document_of, scores, 1)
        words = np.bincount(entry_at, chosen[test.sentence_at]) > 0
        return [
            precision_and_recall(chosen, leads),
            precision_and_recall(highest(scores, 2 * len(test)), leads),
            precision_and_recall(words, wanted),
        ]

    yield Table(
        f"Thesis 2: precision / recall, {len(test):,} Reuters test stories of {len(test.sentences):,} sentences",
        ["Ranking", "Lead, one sentence a story", "Lead, one threshold for all", "Lead's words, one sentence"],
        [[name, *figures(scores)] for name, scores in rankings.items()],
    )
