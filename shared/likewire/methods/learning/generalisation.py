"""Generalisations by keyword co-occurrence: a keyword of an upper topic that often comes with one of a topic below.

Either method can use them. They are a sparse words x words matrix, whose row for a word holds its generalisations.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from likewire.methods.learning.selection import Ints, KeywordSelector
from likewire.methods.learning.topic_sets import related_sets

LEAST_RATE = 30  # percent of a word's documents that must hold its generalisation too: the paper's mcr
UPPER_KEYWORDS = 40  # a short list has the frequent words, and only those can reach that rate

Group = tuple[int, ...]


def label_groups(labels: Sequence[str]) -> list[Group]:
    """The topics under each upper topic that the labels' paths name. A root that holds them all is no topic."""
    below: dict[str, list[int]] = defaultdict(list)
    for topic, label in enumerate(labels):
        steps = label.split("/")
        for depth in range(1, len(steps) + 1):
            below["/".join(steps[:depth])].append(topic)
    return sorted({tuple(topics) for topics in below.values() if 1 < len(topics) < len(labels)})


def upper_topics(selector: KeywordSelector, topics: Ints, labels: Sequence[str]) -> list[Group]:
    """The hierarchy of the labels or, where they are flat, the topic sets."""
    return label_groups(labels) or related_sets(selector, topics, len(labels), UPPER_KEYWORDS)


def by_cooccurrence(
    selector: KeywordSelector, topics: Ints, keywords: Sequence[Ints], groups: Iterable[Group]
) -> sparse.csr_array:
    """`topics` gives each of the selector's documents its topic, and `keywords` each topic its words."""
    by_word = selector.presence.T.tocsr().astype(np.int32)
    pairs = []
    for group in groups:
        general = selector.select(np.isin(topics, group), UPPER_KEYWORDS).words
        special = np.unique(np.concatenate([keywords[topic] for topic in group]))
        together = (by_word[special] @ by_word[general].T).tocoo()
        often = 100 * together.data >= LEAST_RATE * selector.frequencies[special[together.row]]
        pairs.append(np.column_stack([special[together.row[often]], general[together.col[often]]]))
    return as_matrix(np.concatenate([np.zeros((0, 2), np.int64), *pairs]), by_word.shape[0])


def as_matrix(pairs: Ints, words: int) -> sparse.csr_array:
    """Rows of (word, generalisation) as a matrix. No word generalises itself."""
    special, general = np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0).T
    return sparse.csr_array((np.ones(len(special), bool), (special, general)), (words, words))
