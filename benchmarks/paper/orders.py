"""The orders in which FTSC may add topics to a word's set. The paper compares them, and training uses the first."""

import numpy as np

from likewire.methods.learning.selection import Ints
from likewire.methods.learning.topic_sets import by_f_measure


def by_count(counts: Ints, sizes: Ints) -> Ints:
    return np.argsort(-counts, axis=1, kind="stable")


def by_recall(counts: Ints, sizes: Ints) -> Ints:
    return np.argsort(-counts / np.maximum(sizes, 1), axis=1, kind="stable")


def greedy(counts: Ints, sizes: Ints) -> Ints:
    """The paper's maxF: next comes the topic that gives the best F-measure together with those before it."""
    words = np.arange(len(counts))
    hits = np.zeros(len(counts), np.int64)
    total = counts.sum(axis=1)
    ranked = np.empty_like(counts)
    taken = np.zeros(counts.shape, bool)
    for place in range(len(sizes)):
        best = np.where(taken, -1, (hits[:, None] + counts) / (total[:, None] + sizes)).argmax(axis=1)
        ranked[:, place] = best
        taken[words, best] = True
        hits = hits + counts[words, best]
        total = total + sizes[best]
    return ranked


ORDERS = {"f": by_f_measure, "count": by_count, "recall": by_recall, "greedy": greedy}
