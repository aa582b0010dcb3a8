"""Topic sets: groups of topics with a keyword list of their own, which tells a device whose lists are worth checking.

Each word nominates the set of topics that it selects best (FTSC, Algorithm 5.1). Nominees must meet the paper's four
conditions. Hundreds do, and every set kept is a list that each document is checked against, so only a cover is kept.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from likewire.methods.learning.selection import Floats, Ints, KeywordList, KeywordSelector, Mask, overlaps

Order = Callable[[Ints, Ints], Ints]  # from counts and sizes, the topics in the order that each word's set takes them

LEAST_RECALL = LEAST_PRECISION = 0.5
NOMINEES = 160  # each costs a run of PKS
LIST_FACTOR = 2  # no code holds a set's list, so it may be twice as long as its topics' lists together
_CELLS = 1 << 20  # words x topics worked on at once


@dataclass(frozen=True)
class TopicSet:
    topics: tuple[int, ...]
    keywords: KeywordList
    trigger_rate: float  # the share of all training documents that hold one of its keywords


def by_f_measure(counts: Ints, sizes: Ints) -> Ints:
    """The paper's order: by the F-measure with which the word selects each topic alone."""
    selected = counts.sum(axis=1, keepdims=True)
    return np.argsort(-counts / np.maximum(sizes + selected, 1), axis=1, kind="stable")


def easiest_sets(counts: Ints, sizes: Ints, order: Order = by_f_measure) -> tuple[Mask, Floats]:
    """FTSC: for each word, the topics that it selects with the highest F-measure, and that F-measure.

    `counts` is words x topics, in documents; `sizes` are the topics'.
    """
    selected = counts.sum(axis=1, keepdims=True)
    ranked = order(counts, sizes)
    f = 2 * np.take_along_axis(counts, ranked, axis=1).cumsum(axis=1) / (sizes[ranked].cumsum(axis=1) + selected)
    return np.argsort(ranked, axis=1) <= f.argmax(axis=1, keepdims=True), f.max(axis=1)


def find_topic_sets(
    selector: KeywordSelector, topics: Ints, count: int, capacity: int, order: Order = by_f_measure
) -> list[TopicSet]:
    """The big sets. A topic in none of them is a small set, whose list is its own."""
    nominees = _nominees(selector, topics, count, order)
    suitable = (_suitable(selector, topics, count, capacity, group) for group in nominees)
    chosen = _cover(list({found.topics: found for found in suitable if found}.values()))
    # Small Sets on Demand loses a small set's documents whenever they trigger a big set, so let that set adopt it.
    largest = 1.5 * count**0.5  # about the square root of the topics makes the fewest checks
    for topic in sorted(set(range(count)).difference(*(found.topics for found in chosen))):
        triggers = (overlaps(selector.presence[topics == topic], [found.keywords.words for found in chosen]) > 0).sum(0)
        for place in np.argsort(-triggers, kind="stable")[:2]:
            group = tuple(sorted((*chosen[place].topics, topic)))
            grown = _suitable(selector, topics, count, capacity, group) if len(group) <= largest else None
            if grown and grown.topics == group:
                chosen[place] = grown
                break
    return chosen


def related_sets(selector: KeywordSelector, topics: Ints, count: int, capacity: int) -> list[tuple[int, ...]]:
    """Sets that share the most words, and no topic: a hierarchy where labels have none.

    The sets of `find_topic_sets` will not do for that. They are chosen to save checks, and may join unrelated topics.
    """
    chosen: list[tuple[int, ...]] = []
    for group in _nominees(selector, topics, count, by_f_measure):
        free = all(set(group).isdisjoint(other) for other in chosen)
        if free and (found := _suitable(selector, topics, count, capacity, group)):
            chosen.append(found.topics)
    return chosen


def _cover(candidates: list[TopicSet]) -> list[TopicSet]:
    """Sets, those that save most first, for as long as one more saves checks."""
    chosen: list[TopicSet] = []
    covered: set[int] = set()

    def saving(candidate: TopicSet) -> float:
        # A set spares the check of its new topics, but costs its own, and its topics' whenever it is triggered.
        size = len(candidate.topics)
        return (len(set(candidate.topics) - covered) - 1 - size * candidate.trigger_rate) / size

    while candidates and saving(best := max(candidates, key=saving)) > 0:
        chosen.append(best)
        covered.update(best.topics)
    return chosen


def _nominees(selector: KeywordSelector, topics: Ints, count: int, order: Order) -> list[tuple[int, ...]]:
    """The sets that words nominate, those with the most and best words first."""
    counts = topic_counts(selector.presence, topics, count).T.tocsr()[selector.frequencies >= selector.floors[0]]
    sizes = np.bincount(topics, minlength=count)
    support: dict[tuple[int, ...], float] = defaultdict(float)
    step = max(1, _CELLS // count)
    for start in range(0, counts.shape[0], step):
        members, f = easiest_sets(counts[start : start + step].toarray(), sizes, order)
        size = members.sum(axis=1)
        for word in np.flatnonzero((size > 1) & (2 * size <= count)):
            support[tuple(np.flatnonzero(members[word]).tolist())] += f[word] ** 2
    return sorted(support, key=lambda group: (-support[group], group))[:NOMINEES]


def _suitable(
    selector: KeywordSelector, topics: Ints, count: int, capacity: int, group: tuple[int, ...]
) -> TopicSet | None:
    """The set without the topics that its list misses, if what remains meets the four conditions."""
    sizes = np.bincount(topics, minlength=count)
    while 1 < len(group) <= count // 2:
        keywords = selector.select(np.isin(topics, group), LIST_FACTOR * capacity * len(group))
        triggered = overlaps(selector.presence, [keywords.words])[:, 0] > 0
        recalled = np.bincount(topics[triggered], minlength=count) >= LEAST_RECALL * sizes
        if recalled[list(group)].all():
            precise = keywords.precision >= LEAST_PRECISION
            return TopicSet(group, keywords, float(triggered.mean())) if precise else None
        group = tuple(topic for topic in group if recalled[topic])
    return None


def topic_counts(presence: sparse.csr_array, topics: Ints, count: int) -> sparse.csr_array:
    """Topics x words: how many of the topic's documents hold the word."""
    documents = np.arange(len(topics))
    return sparse.csr_array((np.ones(len(topics), np.int64), (topics, documents)), (count, len(topics))) @ presence
