"""Extracts of single words, ranked by a network from their local and global statistics."""

import numpy as np

from likewire.extracts.arrays import Floats, Ints, best_columns
from likewire.extracts.collection import Collection
from likewire.extracts.network import Network, shipped
from likewire.extracts.word_features import word_features

FEWEST_FOR_CATEGORY = 50  # documents; fewer cannot show which words mark a category


def word_scores(collection: Collection, network: Network | None = None) -> Floats:
    """For each entry of `collection.counts`. By default, from the shipped network that suits the collection's size."""
    network = network or shipped("words", "category" if len(collection) >= FEWEST_FOR_CATEGORY else "lead")
    return np.concatenate([np.zeros(0), *map(network.scores, word_features(collection))])


def word_extracts(collection: Collection, size: int = 5, network: Network | None = None) -> list[Ints]:
    """At most `size` words for each document, best first."""
    return best_columns(collection.table(word_scores(collection, network)), size)
