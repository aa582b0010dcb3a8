"""The `weighted` method's keyword lists: the words that weigh most in each topic's documents."""

from bisect import bisect

import numpy as np
from scipy.sparse import csr_array

from likewire.methods.weighted.layout import WeightedLayout
from likewire.model_file.ragged import Array

LIST_SIZES = 4096, 8192  # shorter lists miss new subjects, and longer ones fill codes with words that little else has
GENERAL_SHARE = 0.5  # of a word's weight in all documents: it fills the lists of small topics


def choose_layout(topics: int, words: int, budget: int) -> WeightedLayout:
    """As many keywords as the shortest lists leave room for, from the longest lists that still fit that many."""
    shortest, longest = (min(size, words) for size in LIST_SIZES)
    layout = WeightedLayout.fullest(topics, shortest, budget)
    sizes = range(shortest, longest + 1)
    fitting = bisect(sizes, False, key=lambda size: WeightedLayout.fitting(topics, size, layout.slots, budget) is None)
    return WeightedLayout.fitting(topics, sizes[fitting - 1], layout.slots, budget) or layout


def list_parts(documents: csr_array, topics: Array, count: int, rarity: Array, size: int) -> dict[str, bytes]:
    members = csr_array((np.ones(len(topics), np.float32), (topics, np.arange(len(topics)))), (count, len(topics)))
    masses = members @ documents
    general = _shares(masses.sum(0) * rarity)
    parts = {}
    for topic in range(count):
        merits = (1 - GENERAL_SHARE) * _shares(masses[[topic]].toarray()[0] * rarity) + GENERAL_SHARE * general
        listed = np.zeros(len(rarity), bool)
        listed[np.argpartition(-merits, size - 1)[:size]] = True
        parts[f"list-{topic}"] = np.packbits(listed, bitorder="little").tobytes()
    return parts


def _shares(masses: Array) -> Array:
    shares: Array = masses / (masses.sum() + 1e-12)
    return shares
