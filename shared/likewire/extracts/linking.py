"""Learning from a partly labelled corpus: labels travel along rare-feature links."""

from collections.abc import Sequence

import numpy as np

from likewire.extracts.arrays import Ints, ranks_within
from likewire.extracts.bayes import UNKNOWN, likelihoods, merged, weighted_extracts
from likewire.extracts.collection import Collection
from likewire.extracts.rare import Links, link

SURE_SHARES = (0.2, 0.4, 0.6, 0.8)  # of the documents that wait, the share to label in each round


def follow_links(links: Links, topics: Ints) -> tuple[Ints, Ints]:
    """The topics once they have travelled along links, and groups that merge the linked documents still UNKNOWN.

    A known topic is never changed. Where several arrive at a document at once, the heaviest link wins.
    """
    topics, linked = topics.copy(), np.flatnonzero(links.partners >= 0)
    sources, ends = np.r_[linked, links.partners[linked]], np.r_[links.partners[linked], linked]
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
    collection = Collection.of(texts, language)
    topics = spread(collection, np.array([UNKNOWN if label is None else number[label] for label in labels]))
    return [None if topic == UNKNOWN else names[topic] for topic in topics]


def spread(collection: Collection, given: Ints) -> Ints:
    linked, groups = follow_links(link(collection), given)
    extracts = merged(weighted_extracts(collection), groups)
    known = np.full(extracts.shape[0], UNKNOWN)
    known[groups] = linked
    waiting = np.flatnonzero((known == UNKNOWN) & (extracts.getnnz(axis=1) > 0))
    topics = known
    for share in SURE_SHARES if len(waiting) and known.max() > 0 else ():
        scores = likelihoods(extracts, topics)[waiting]
        second, first = np.partition(scores, -2, axis=1)[:, -2:].T
        guesses = scores.argmax(1)
        # Each topic takes its surest share, or the topics that are easy to tell would swallow the rest.
        sure = ranks_within(guesses, first - second) < share * np.bincount(guesses)[guesses]
        topics = known.copy()
        topics[waiting[sure]] = guesses[sure]
    return topics[groups]
