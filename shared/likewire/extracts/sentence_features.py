"""Three groups of features for each sentence: its words' weights, its likeness to the others, and its coherent group.

A *coherent group* is a set of sentences of which every two share a word. Distances between sentences are measured
round a ring, so no feature changes when the sentences are rotated: none tells the first from any other.
"""

from itertools import pairwise

import numpy as np

from likewire.extracts.arrays import Flags, Floats, Ints, share_of_most, summary
from likewire.extracts.collection import Collection

BLOCK = 150  # a document with more sentences is compared in parts, so that cost stays linear
_STATISTICS = ("mean", "max", "std")


def sentence_features(collection: Collection) -> dict[str, Floats]:
    """A row for each of the collection's sentences, which must number one or more."""
    blocks = [
        _comparisons(collection, first, last)
        for start, end in pairwise(collection.document_starts.tolist())
        for first, last in pairwise(np.linspace(start, end, -((start - end) // BLOCK) + 1).round().astype(int))
    ]
    features = _weights(collection) | {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    features["likeness collection"] = _reach_in_collection(collection)
    scaled = {f"{name} of most": share_of_most(collection.document_of, own.clip(0)) for name, own in features.items()}
    sizes = {
        "weight collection size": np.full(len(collection.sentences), np.log(min(len(collection), 2000))),
        "likeness sentences": np.log(np.diff(collection.document_starts)[collection.document_of]),
    }
    return {name: np.arcsinh(values) for name, values in features.items()} | scaled | sizes


def coherent_groups(shares: Flags, order: Ints) -> Flags:
    """Row x marks the largest group found that holds sentence x. One is grown from each, greedily, in the given order.

    `shares` tells which two different sentences share a word. Finding the very largest group is NP-hard.
    """
    members = np.eye(len(shares), dtype=bool)
    open_to = shares.copy()
    for sentence in order:
        joins = np.flatnonzero(open_to[:, sentence])
        members[joins, sentence] = True
        open_to[joins] &= shares[sentence]
    members = members[order]
    return np.asarray(members[(members * members.sum(1, keepdims=True)).argmax(0)])


def _weights(collection: Collection) -> dict[str, Floats]:
    tf = collection.counts.data[collection.entries(collection.document_at, collection.words)]
    idf = collection.idf[collection.words] / np.log(2 * len(collection) + 2)
    features = {"weight size": np.diff(collection.sentence_starts).astype(float)}
    for name, values in {"tf": tf, "idf": idf, "tf-idf": tf * idf}.items():
        found = summary(collection.sentence_at, values, len(collection.sentences))
        features |= {f"weight {name} {statistic}": own for statistic, own in zip(_STATISTICS, found, strict=True)}
    return features


def _reach_in_collection(collection: Collection) -> Floats:
    """The share of all sentences that have a word in common with each, were words independent."""
    held = collection.sentence_words
    return np.asarray(-np.expm1(held @ np.log1p(-held.getnnz(axis=0) / (held.shape[0] + 1))))


def _comparisons(collection: Collection, first: int, last: int) -> dict[str, Floats]:
    starts = collection.sentence_starts[first : last + 1]
    count = last - first
    sentence = collection.sentence_at[starts[0] : starts[-1]] - first
    sizes = np.diff(starts)
    words = collection.words[starts[0] : starts[-1]]
    _, column, uses = np.unique(words, return_inverse=True, return_counts=True)
    repeated = uses[column] > 1  # only these can be shared
    cells = (sentence[repeated], (np.cumsum(uses > 1) - 1)[column[repeated]])
    place = np.full((count, (uses > 1).sum()), np.inf)  # where in the sentence the word first stands, from 0 to 1
    np.minimum.at(place, cells, ((np.arange(starts[0], starts[-1]) - starts[sentence]) / sizes[sentence])[repeated])
    held = np.isfinite(place).astype(float)
    place = np.nan_to_num(place, posinf=0)

    common = held @ held.T * (1 - np.eye(count))
    shares = common > 0
    each = common.clip(1)
    squares = place**2 @ held.T
    shift = np.sqrt((squares + squares.T - 2 * place @ place.T).clip(0) / each)
    rarity = np.log(sizes)[:, None] - held * np.log((held.sum(0) - 1).clip(1)) @ held.T / each

    # Ties go by a sum over the sentence's words, never by its place.
    members = coherent_groups(shares, np.lexsort((np.bincount(sentence, np.sqrt(words)), -shares.sum(1))))
    fellows = members & shares
    apart = abs(np.arange(count)[:, None] - np.arange(count))
    return {
        "likeness neighbours": shares.sum(1) / count,
        "likeness shared words": held @ (held.sum(0) > 1) / sizes,
        "likeness total": common.sum(1) / count,
        **_over(shares, common, "likeness common"),
        **_over(shares, shift, "likeness shift"),
        **_over(shares, rarity, "likeness rarity"),
        "group size": members.sum(1) / count,
        "group memberships": members.sum(0) / count,
        **_over(fellows, common, "group common"),
        **_over(fellows, np.minimum(apart, count - apart) / count, "group distance"),
    }


def _over(chosen: Flags, values: Floats, name: str) -> dict[str, Floats]:
    """Each row's statistics over its chosen cells; zeros where none is chosen."""
    cells = chosen.sum(1).clip(1)
    mean = (values * chosen).sum(1) / cells
    deviation = np.sqrt(((values - mean[:, None]) ** 2 * chosen).sum(1) / cells)
    return {f"{name} mean": mean, f"{name} max": (values * chosen).max(1), f"{name} std": deviation}
