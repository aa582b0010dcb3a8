"""Learning from a partly labelled corpus: labels travel along rare-feature links."""

from collections.abc import Sequence

import numpy as np

from likewire.extracts.arrays import Ints, Matrix, membership, ranks_within, renumbered
from likewire.extracts.bayes import UNKNOWN, merged, weighted_extracts
from likewire.extracts.collection import Collection
from likewire.extracts.rare import Links, link
from likewire.methods.learning.classifier import ridge

SURE_SHARE = 1 / 3  # with more, wrong guesses cost more than right ones gain on corpora of many small topics


def follow_links(links: Links, topics: Ints) -> tuple[Ints, Ints]:
    """The topics once they have travelled along links, and groups that merge the linked documents still UNKNOWN.

    A known topic is never changed. Where several arrive at a document at once, the heaviest link wins.
    """
    topics = topics.copy()
    linked = np.flatnonzero(links.partners >= 0)
    sources = np.r_[linked, links.partners[linked]]
    ends = np.r_[links.partners[linked], linked]
    weights = np.tile(links.weights[linked], 2)
    while len(live := np.flatnonzero((topics[sources] != UNKNOWN) & (topics[ends] == UNKNOWN))):
        heaviest = live[ranks_within(ends[live], weights[live]) == 0]
        topics[ends[heaviest]] = topics[sources[heaviest]]
    return topics, links.groups(among=topics == UNKNOWN)


def spread_labels(texts: Sequence[str], labels: Sequence[str | None], language: str = "en") -> list[str | None]:
    """The given labels, and one for each unlabelled text that links tie to a labelled one or that clearly fits."""
    names = sorted({label for label in labels if label is not None})
    if not names:
        return list(labels)
    number = {name: place for place, name in enumerate(names)}
    given = np.array([UNKNOWN if label is None else number[label] for label in labels])
    collection = Collection.of(texts, language)
    topics, groups = follow_links(link(collection), given)
    if len(names) > 1:
        topics = _with_sure_guesses(weighted_extracts(collection), topics, groups)
    return [None if topic == UNKNOWN else names[topic] for topic in topics]


def _with_sure_guesses(extracts: Matrix, topics: Ints, groups: Ints) -> Ints:
    """Classifies each group that no label reached as one virtual document, and keeps the surest answers."""
    extracts = extracts[:, np.flatnonzero(extracts.getnnz(axis=0))]
    known = topics != UNKNOWN
    labelled = extracts[known]
    targets = membership(topics[known]).toarray()
    weights = ridge(labelled, labelled.T.tocsr(), targets - targets.mean(0))

    waiting = renumbered(groups[~known])
    scores = merged(extracts[~known], waiting) @ weights
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T
    guesses = scores.argmax(1)
    # Each topic takes its own surest share, or the topics that are easy to tell would swallow the rest.
    sure = (first > second) & (ranks_within(guesses, first - second) < SURE_SHARE * np.bincount(guesses)[guesses])
    topics = topics.copy()
    topics[~known] = np.where(sure, guesses, UNKNOWN)[waiting]
    return topics
