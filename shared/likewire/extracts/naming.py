"""Readable names for clusters: the words that most of a cluster's extracts hold and few others do."""

import numpy as np

from likewire.extracts.arrays import Ints, Matrix, best_columns, membership, rows_of
from likewire.extracts.collection import Collection

FEWEST_HOLDERS = 3  # a name goes into the model, which must not give away one document's words
TINY = 30  # documents; so few may have no word that three hold
_CANDIDATES = 40


def cluster_names(collection: Collection, extracts: Matrix, clusters: Ints, words: int) -> list[str]:
    """A different name for each cluster, of up to `words` words joined by hyphens, so that it can name a folder."""
    scores = (membership(clusters).T @ extracts.sign()).tocsr()
    holders, sizes = scores.data, np.bincount(clusters)[rows_of(scores)]
    # The share of the word's holders that are in the cluster, beyond the share of all documents that are.
    excess = (holders / extracts.getnnz(axis=0)[scores.indices] - sizes / len(clusters)).clip(0)
    plain = np.array([len(name) > 2 and name.isalpha() for name in collection.names])[scores.indices]
    enough = collection.spread[scores.indices] >= (FEWEST_HOLDERS if len(collection) > TINY else 1)
    # A text repeats the words of its subject, but not those of a signature or a form.
    repeated = (collection.frequency / collection.spread).clip(max=2)[scores.indices] - 0.7
    scores.data = holders * excess * repeated * np.where(plain, 1, 0.3) * enough
    scores.eliminate_zeros()

    names: list[str] = []
    for candidates in collection.readable(best_columns(scores, _CANDIDATES)):
        base = "-".join(_distinct(candidates)[:words]) or "topic"
        numbered = (f"{base}-{number}" for number in range(2, len(names) + 2))
        names.append(next(name for name in (base, *numbered) if name not in names))
    return names


def _distinct(candidates: list[str]) -> list[str]:
    """Without the words that an earlier one holds or is part of, as "armenian" after "armenia"."""
    kept: list[str] = []
    for word in sorted(candidates, key=lambda word: len(word) == 1):  # a lone ideograph says less than a pair
        if not any(word in other or other in word for other in kept):
            kept.append(word)
    return kept
