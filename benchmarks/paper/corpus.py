"""A corpus with all that the experiments share, each made once."""

from collections import Counter
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

import likewire
from benchmarks.unlabelled.measures import load
from likewire.methods.learning.selection import LOWEST_FLOOR, KeywordSelector, numbered
from likewire.methods.pks.layout import capacity
from likewire.methods.pks.training.bags import StemPresence

CORPORA = ("20newsgroups", "ohsumed", "reuters21578")
BUDGET = 20
CAPACITY = capacity(BUDGET)
FEWEST = 20  # training documents; the paper also drops RCV1's smallest topics


class Plot(NamedTuple):
    title: str
    charts: list


class PreparedCorpus:
    def __init__(self, name: str) -> None:
        training = load(name, "train")
        sizes = Counter(training[1])

        def large_topics(texts, labels):
            kept = [place for place, label in enumerate(labels) if sizes[label] >= FEWEST]
            return [texts[place] for place in kept], [labels[place] for place in kept]

        self.train_texts, self.train_labels = large_topics(*training)
        self.texts, self.labels = large_topics(*load(name, "test"))
        self.names, self.train_topics = numbered(self.train_labels)
        self.topics = np.array([self.names.index(label) for label in self.labels])

    @cached_property
    def model(self):
        return likewire.train(self.train_texts, self.train_labels, BUDGET, method="pks")

    @cached_property
    def codes(self):
        return self.model.encode_many(self.texts)

    @cached_property
    def bags(self):
        return StemPresence.of(self.train_texts, "en").common(LOWEST_FLOOR)

    @cached_property
    def presence(self):
        """Of the test documents."""
        return StemPresence.of(self.texts, "en").columns(self.bags.stems)

    @cached_property
    def selector(self):
        return KeywordSelector(self.bags.presence, LOWEST_FLOOR)

    @cached_property
    def lists(self):
        return [self.selector.select(self.train_topics == topic, CAPACITY) for topic in range(len(self.names))]

    def quality(self, found) -> list[float]:
        """Precision, recall and F as means over topics. `found` has a topic, or -1, for each test document."""
        return np.mean([quality(found == topic, self.topics == topic) for topic in np.unique(self.topics)], 0).tolist()


prepared = cache(PreparedCorpus)


def quality(selected, wanted) -> list[float]:
    hits = np.sum(selected & wanted)
    given = np.sum(selected)
    true = np.sum(wanted)
    return [float(hits / max(given, 1)), float(hits / max(true, 1)), float(2 * hits / max(given + true, 1))]


def together(figures, digits: int = 2) -> str:
    return " / ".join("–" if np.isnan(figure) else f"{figure:.{digits}f}" for figure in figures)
