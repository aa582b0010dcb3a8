"""Ties documents together by the very rare words, n-grams and skip-grams that they share.

A feature is rare when two to five documents hold it. Two documents' link weighs the sum of their rare features,
and a feature weighs more the longer it is and the fewer documents hold it. Only each document's heaviest link counts.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from likewire.extracts.arrays import Flags, Floats, Ints, Matrix, counts_by, ranks_within
from likewire.extracts.collection import Collection
from likewire.model_file.ragged import owners, starts_of
from likewire.text.tokens import split_runs

RAREST = 2
COMMONEST = 5
# A shape is the places of a feature's words. Those with a gap are the skip-grams.
SHAPES = {(0,): 1.0, (0, 1): 1.0, (0, 2): 0.5, (0, 1, 2): 2.0, (0, 1, 3): 1.0, (0, 2, 3): 1.0}
# Long documents share some rare features by chance, so a link must also weigh a share of their mean length.
LIGHTEST = 6.0
LIGHTEST_SHARE = 0.15
OVERLAP = 4  # tokens that say one thing, where a script is cut into overlapping character n-grams
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Links:
    partners: Ints  # for each document, the other end of its heaviest link, or -1
    weights: Floats

    def groups(self, among: Flags | None = None) -> Ints:
        """A number for each document, the same for those that links join. `among` limits whose links count."""
        size = len(self.partners)
        linked = np.flatnonzero((self.partners >= 0) & (True if among is None else among))
        graph = counts_by(linked, self.partners[linked], (size, size))
        return np.asarray(connected_components(graph, directed=False)[1])


def link(collection: Collection) -> Links:
    """Each document's heaviest link, of those that weigh too much to be chance."""
    graph = sp.csr_matrix((len(collection), len(collection)))
    for shape, worth in SHAPES.items():
        held = _holders(collection, shape)[0]
        graph += held.T @ sp.diags(worth / (held.getnnz(axis=1) - 1.0)) @ held
    edges = graph.tocoo()
    lengths = np.diff(collection.word_starts)
    lightest = np.maximum(LIGHTEST, LIGHTEST_SHARE * np.sqrt(lengths[edges.row] * lengths[edges.col]))
    keep = (edges.row != edges.col) & (edges.data >= lightest * _repetition(collection))
    ends = edges.row[keep]
    others = edges.col[keep]
    weights = edges.data[keep]
    best = ranks_within(ends, weights, -others) == 0
    links = Links(np.full(len(collection), -1), np.zeros(len(collection)))
    links.partners[ends[best]] = others[best]
    links.weights[ends[best]] = weights[best]
    return links


def evidence(collection: Collection, links: Links, most: int = 3) -> list[list[str]]:
    """For each document, a few rare features that it shares with its partner, the weightiest kind first."""
    shown: list[list[str]] = [[] for _ in range(len(collection))]
    for shape in sorted(SHAPES, key=SHAPES.__getitem__, reverse=True):
        held, places = _holders(collection, shape)
        by_document = held.T.tocsr()
        wanting = np.flatnonzero((links.partners >= 0) & (np.array([len(own) for own in shown]) < most))
        shared = by_document[wanting].multiply(by_document[links.partners[wanting]]).tocsr()
        for document, features in zip(wanting, np.split(shared.indices, shared.indptr[1:-1]), strict=False):
            for place in np.sort(places[features])[:: len(shape)][: most - len(shown[document])]:
                span = collection.words[place : place + shape[-1] + 1]
                shown[document].append(" ".join(collection.names[w] if i in shape else "_" for i, w in enumerate(span)))
    return shown


def _repetition(collection: Collection) -> float:
    cut = np.array([len(split_runs([2 * name])) > 1 for name in collection.names])
    return float(1 + (OVERLAP - 1) * (cut @ collection.frequency) / max(1, len(collection.words)))


def _holders(collection: Collection, shape: tuple[int, ...]) -> tuple[Matrix, Ints]:
    """Rare features of one shape by the documents that hold them, and a place where each begins."""
    sentence_at = collection.sentence_at
    reach = shape[-1]
    places = np.flatnonzero(sentence_at[: max(0, len(sentence_at) - reach)] == sentence_at[reach:])
    keys = np.zeros(len(places), np.uint64)
    for offset in shape:  # a 64-bit hash stands for the words
        keys = (keys ^ (keys >> np.uint64(29))) * _MIXER + collection.words[places + offset].astype(np.uint64)
    order = np.argsort(keys)
    keys = keys[order]
    places = places[order]
    sizes = np.diff(np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])) if len(keys) else np.zeros(0, int)
    places = places[np.repeat(sizes >= RAREST, sizes)]
    sizes = sizes[sizes >= RAREST]
    starts = starts_of(sizes)
    held = counts_by(owners(starts), collection.document_at[places], (len(sizes), len(collection))).sign()
    rare = (held.getnnz(axis=1) >= RAREST) & (held.getnnz(axis=1) <= COMMONEST)
    return held[rare], np.minimum.reduceat(places, starts[:-1])[rare]
