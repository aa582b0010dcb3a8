"""Extracts of single words, ranked by a network from their local and global statistics."""

import numpy as np

from likewire.extracts.arrays import Floats, Ints, best_columns
from likewire.extracts.collection import Collection
from likewire.extracts.network import Network, shipped
from likewire.extracts.word_features import word_features

FEWEST_FOR_CATEGORY = 50  # documents; fewer cannot show which words mark a category
# Away from the encyclopedia that it learnt on, the shipped category network overrates common words. With this much
# of the logarithm of tf-idf added, it beat either alone on the training splits of news, posts and abstracts.
TF_IDF_WEIGHT = 1.5


def word_scores(collection: Collection, network: Network | None = None, target: str | None = None) -> Floats:
    """For each entry of `collection.counts`: by `network`, or else the shipped one for `lead` or `category`."""
    if network is not None:
        return np.concatenate([np.zeros(0), *map(network.scores, word_features(collection))])
    target = target or ("category" if len(collection) >= FEWEST_FOR_CATEGORY else "lead")
    scores = word_scores(collection, shipped("words", target))
    if target == "category":
        counts = collection.counts
        scores += TF_IDF_WEIGHT * np.log((1 + np.log(counts.data)) * collection.idf[counts.indices])
    return scores


def word_extracts(
    collection: Collection, size: int = 5, network: Network | None = None, target: str | None = None
) -> list[Ints]:
    """At most `size` words for each document, best first."""
    return best_columns(collection.table(word_scores(collection, network, target)), size)
