"""Weighted extracts, and a naive Bayes classifier over them that no document can vote for itself in."""

import numpy as np
from sklearn.preprocessing import normalize

from likewire.extracts.arrays import Floats, Ints, Matrix, membership, ranks_within, rows_of
from likewire.extracts.collection import Collection

EXTRACT_WORDS = 200
OPENING = {8: 3, 24: 1}  # a title or opening tells the topic: so many first words count this much more
SMOOTHING = 0.03
UNKNOWN = -1


def weighted_extracts(collection: Collection) -> Matrix:
    """Documents by words: the weightiest by tf-idf of the words that other documents hold too, at length 1."""
    place = np.arange(len(collection.words)) - collection.word_starts[collection.document_at]
    worth = np.sum([np.ones(len(place)), *(more * (place < first) for first, more in OPENING.items())], axis=0)
    tf = np.bincount(collection.entries(collection.document_at, collection.words), worth)
    shared = collection.spread >= (3 if len(collection) > 1000 else 2)
    weights = (1 + np.log(tf)) * (collection.idf * shared)[collection.counts.indices]
    kept = ranks_within(rows_of(collection.counts), weights) < EXTRACT_WORDS
    extracts = collection.table((weights * kept).astype(np.float32))
    extracts.eliminate_zeros()
    return unit_rows(extracts)


def unit_rows(rows: Matrix) -> Matrix:
    return normalize(rows) if min(rows.shape) else rows


def merged(extracts: Matrix, groups: Ints) -> Matrix:
    """One virtual document for each group."""
    return unit_rows((membership(groups).T @ extracts).tocsr())


def likelihoods(extracts: Matrix, topics: Ints) -> Floats:
    """Each document's log-likelihood in each topic, learnt from the others whose topic is not UNKNOWN."""
    known = np.flatnonzero(topics != UNKNOWN)
    labelled = extracts[known]
    own = topics[known]
    mass = (labelled.T @ membership(own)).toarray()
    totals = mass.sum(0) + SMOOTHING * np.count_nonzero(extracts.getnnz(axis=0))
    lengths = np.asarray(extracts.sum(axis=1))
    scores = extracts @ np.log(mass + SMOOTHING) - lengths * np.log(totals)

    rows = rows_of(labelled)
    sizes = lengths[known, 0]
    without = (mass[labelled.indices, own[rows]] - labelled.data).clip(0) + SMOOTHING
    scores[known, own] = np.bincount(rows, labelled.data * np.log(without), len(known))
    scores[known, own] -= sizes * np.log(totals[own] - sizes)
    return np.asarray(scores)
