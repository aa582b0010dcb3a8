"""Finds a two-level hierarchy of named topics in a collection that has no labels.

Linked documents are merged, their extracts are reduced to a hundred dimensions, and each is tied to its nearest
neighbours. That graph's communities are the topics, so the collection decides their number. Naive Bayes then moves
the documents that fit another topic better, and topics with like words get one parent.
"""

import warnings
from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from likewire.errors import InputError
from likewire.extracts.arrays import Floats, Ints, Matrix, membership, renumbered
from likewire.extracts.bayes import UNKNOWN, likelihoods, merged, unit_rows, weighted_extracts
from likewire.extracts.collection import Collection
from likewire.extracts.communities import Joins, communities, fragments, neighbour_graph
from likewire.extracts.naming import topic_labels
from likewire.extracts.rare import link
from likewire.progress import Progress, silent

UNSORTED = "unsorted/unsorted"  # for a document that shares no word with the rest
DIMENSIONS = 100
NEIGHBOURS = 15
SEEDS = 200
REFINEMENTS = 3
MOST_POINTS = 20_000  # finding neighbours is quadratic, so a larger collection is sampled and the rest classified
FEWEST_POINTS = 4
FEWEST_MERGED = 50  # with fewer virtual documents than this, there is too little left to cluster
_STEP = "Discovering topics"


def discover(texts: Sequence[str], language: str = "en", progress: Progress = silent) -> list[str]:
    """A label such as `hockey-baseball/hockey-playoffs-nhl` for each text. The same texts give the same labels."""
    collection = Collection.of(texts, language, progress)
    progress(_STEP, 0, 3)
    extracts = weighted_extracts(collection)
    usable = np.flatnonzero(extracts.getnnz(axis=1))
    extracts = extracts[usable]
    groups = _groups(extracts, link(collection).groups()[usable])

    progress(_STEP, 1, 3)
    extracts = merged(extracts, groups)
    topics, parents = cluster(extracts)
    progress(_STEP, 2, 3)
    names = topic_labels(collection, extracts, topics, parents)
    labels = [UNSORTED] * len(texts)
    for document, topic in zip(usable, topics[groups], strict=True):
        labels[document] = names[topic]
    progress(_STEP, 3, 3)
    return labels


def cluster(extracts: Matrix) -> tuple[Ints, Ints]:
    """Each row's topic, and each topic's parent."""
    sample = np.sort(np.random.default_rng(0).permutation(extracts.shape[0])[:MOST_POINTS])
    sampled = extracts[sample]
    points = _points(sampled)
    graph = neighbour_graph(points, int(np.clip(len(points) ** 0.5 - 1, 1, NEIGHBOURS)))
    found = communities(graph, _seeds(points, graph))
    for _ in range(REFINEMENTS):
        kept = ~fragments(graph, found)
        refined = renumbered(likelihoods(sampled, found)[:, kept].argmax(1))
        found = refined if refined.any() else found
    joins = Joins.of(graph, found)
    found = joins.stages[joins.at_widest_gap()][found]

    topics = np.full(extracts.shape[0], UNKNOWN)
    topics[sample] = found
    if len(sample) < len(topics):
        topics = np.where(topics == UNKNOWN, likelihoods(extracts, topics).argmax(1), topics)
    return topics, _parents(sampled, found)


def _groups(extracts: Matrix, linked: Ints) -> Ints:
    """Copies are merged, and so are linked documents if that leaves enough to cluster."""
    copies = renumbered(extracts @ np.random.default_rng(0).random(extracts.shape[1]))
    if (count := len(set(copies))) < FEWEST_POINTS:
        message = f"finding topics takes {FEWEST_POINTS} different documents that share words, and there are {count}"
        raise InputError(message, code="small_corpus")
    ties = sp.hstack([membership(copies), membership(linked)])
    groups = renumbered(connected_components(sp.bmat([[None, ties], [ties.T, None]]))[1][: len(copies)])
    return groups if groups.max() >= FEWEST_MERGED else copies


def _parents(extracts: Matrix, topics: Ints) -> Ints:
    """Topics whose words differ from the collection's in the same way share a parent."""
    centres = unit_rows(merged(extracts.sign(), topics).sqrt()).toarray()
    centres = unit_rows(centres - centres.mean(0))
    return np.asarray(cut_tree(linkage(centres, "ward"), max(2, round(1.3 * len(centres) ** 0.5))).ravel())


def _points(extracts: Matrix) -> Floats:
    """Latent semantic analysis, so that documents on one subject lie close though they use different words."""
    used = extracts[:, np.flatnonzero(extracts.getnnz(axis=0))]
    dimensions = min(int(np.clip(used.shape[0] // 8, 8, DIMENSIONS)), *used.shape)
    left, strengths, _ = randomized_svd(used, dimensions, n_iter=4, random_state=0)
    return np.asarray(unit_rows(left * strengths))


def _seeds(points: Floats, graph: Matrix) -> Ints:
    """Many small clusters of the points, each first drawn towards its neighbours."""
    if len(points) <= SEEDS:
        return np.arange(len(points))
    smoothed = unit_rows(unit_rows(graph @ points) + 0.5 * points)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it warns of equal points
        means = KMeans(min(SEEDS, len(points) // 8), n_init=1, max_iter=10, random_state=0)
        return np.asarray(means.fit_predict(smoothed))
