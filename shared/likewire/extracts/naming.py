"""Readable names for clusters: the words that most of a cluster's extracts hold and few others do."""

import numpy as np

from likewire.extracts.arrays import Ints, Matrix, best_columns, membership, rows_of
from likewire.extracts.collection import Collection

NAME_WORDS = 3
FEWEST_HOLDERS = 3  # a name goes into the model, which must not give away one document's words
TINY = 30  # documents; so few may have no word that three hold
_CANDIDATES = 40


def topic_labels(collection: Collection, extracts: Matrix, topics: Ints, parents: Ints) -> list[str]:
    """Each topic's `parent/name`. Words are joined by hyphens, so that a name can be a folder's.

    A parent takes a word from each of its largest topics: its own commonest words would speak for only one of them.
    """
    words = _marking_words(collection, extracts, topics)
    largest_first = np.argsort(-np.bincount(topics), kind="stable")
    parent_words: list[list[str]] = [[] for _ in range(parents.max() + 1)]
    for topic in largest_first:
        taken = parent_words[parents[topic]]
        taken += [word for word in words[topic] if word not in taken][:1]
    parent_names = _names(parent_words)
    return [f"{parent_names[parent]}/{name}" for parent, name in zip(parents, _names(words), strict=True)]


def _marking_words(collection: Collection, extracts: Matrix, clusters: Ints) -> list[list[str]]:
    scores = (membership(clusters).T @ extracts.sign()).tocsr()
    holders = scores.data
    sizes = np.bincount(clusters)[rows_of(scores)]
    # The share of the word's holders that are in the cluster, beyond the share of all documents that are.
    excess = (holders / extracts.getnnz(axis=0)[scores.indices] - sizes / len(clusters)).clip(0)
    plain = np.array([len(name) > 2 and name.isalpha() for name in collection.names])[scores.indices]
    enough = collection.spread[scores.indices] >= (FEWEST_HOLDERS if len(collection) > TINY else 1)
    # A text repeats the words of its subject, but not those of a signature or a form.
    repeated = (collection.frequency / collection.spread).clip(max=2)[scores.indices] - 0.7
    scores.data = holders * excess * repeated * np.where(plain, 1, 0.3) * enough
    scores.eliminate_zeros()
    return [_distinct(candidates) for candidates in collection.readable(best_columns(scores, _CANDIDATES))]


def _names(words: list[list[str]]) -> list[str]:
    names: list[str] = []
    for own in words:
        base = "-".join(own[:NAME_WORDS]) or "topic"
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
