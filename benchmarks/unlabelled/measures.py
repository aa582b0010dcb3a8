"""What the experiments share: the data, a table of figures, a classifier and a clustering."""

import gzip
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics.cluster import contingency_matrix
from sklearn.naive_bayes import MultinomialNB

DATA = Path(os.environ.get("LIKEWIRE_TEST_DATA", ""))
SMOOTHING = 0.1
CLUSTERINGS = 3

Bag = Sequence[str]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def __str__(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        cells = ([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines)
        return "\n".join([self.title, "", *(f"| {' | '.join(line)} |" for line in cells)])


def load(corpus: str, split: str) -> tuple[list[str], list[str]]:
    """Texts and labels, shuffled, because some files are sorted by label."""
    with gzip.open(DATA / "corpora" / corpus / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    np.random.default_rng(0).shuffle(rows)
    return [row["text"] for row in rows], [row["label"] for row in rows]


def bayes_accuracy(
    train_bags: Sequence[Bag], train_labels: Sequence[str], test_bags: Sequence[Bag], test_labels: Sequence[str]
) -> float:
    counter = CountVectorizer(analyzer=list)
    bayes = MultinomialNB(alpha=SMOOTHING).fit(counter.fit_transform(train_bags), train_labels)
    return float(bayes.score(counter.transform(test_bags), test_labels))


def cluster_quality(bags: Sequence[Bag], labels: Sequence[str], k: int) -> tuple[float, float]:
    """Entropy and purity of `k` clusters by repeated bisection on cosines, as means over a few seeds."""
    points = TfidfVectorizer(analyzer=list, sublinear_tf=True, dtype=np.float32).fit_transform(bags)
    entropy, purity = np.mean([entropy_and_purity(labels, bisect(points, k, seed)) for seed in range(CLUSTERINGS)], 0)
    return float(entropy), float(purity)


def entropy_and_purity(labels: Sequence[str], clusters: Sequence[object]) -> tuple[float, float]:
    """Both weigh each cluster by its size. Entropy runs from 0 (best) to 1."""
    table = contingency_matrix(labels, clusters)
    shares = table / table.sum(0)
    entropy = -(table * np.log(shares, where=table > 0, out=np.zeros(table.shape))).sum() / np.log(len(table))
    return float(entropy / table.sum()), float(table.max(0).sum() / table.sum())


def bisect(points, k: int, seed: int) -> np.ndarray:
    """Halve the largest cluster until there are `k`, each time by the best of a few runs of spherical 2-means."""
    rng = np.random.default_rng(seed)
    clusters = np.zeros(points.shape[0], int)
    for new in range(1, k):
        members = np.flatnonzero(clusters == np.bincount(clusters).argmax())
        own = points[members]
        _, sides = max((_halve(own, rng) for _ in range(3)), key=lambda run: run[0])
        clusters[members[sides == 1]] = new
    return clusters


def _halve(points, rng: np.random.Generator) -> tuple[float, np.ndarray]:
    """The summed lengths of the halves' sums (the criterion I2), and each point's half."""
    sides = rng.integers(2, size=points.shape[0])
    for _ in range(12):
        sums = points.T @ np.eye(2, dtype=np.float32)[sides]
        lengths = np.linalg.norm(sums, axis=0) + 1e-9
        # A point does not vote for itself, or sparse points would never leave their first half.
        sides = ((points @ sums - np.eye(2)[sides]) / lengths).argmax(1)
    return float(lengths.sum()), sides
