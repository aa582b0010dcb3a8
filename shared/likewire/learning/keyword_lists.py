"""The `weighted` method's keyword lists: the words that weigh most in each topic's documents."""

import numpy as np
from scipy.sparse import csr_array

from likewire.model.ragged import Array

LIST_SIZE = 8192
GENERAL_SHARE = 0.1  # of a word's weight in all documents: it fills the lists of small topics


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
