"""Local and global statistics of each word in each document, and of the pairs that it forms.

A pair is two different words of one sentence, at most five words apart. "Local" counts within the document and
"global" over the collection. No feature changes when a document's sentences are shuffled, so none reveals position.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from likewire.extracts.arrays import (
    Floats,
    Ints,
    Matrix,
    counts_by,
    lookup,
    near_pairs,
    rows_of,
    share_of_most,
    summary,
)
from likewire.extracts.collection import Collection
from likewire.model_file.ragged import owners

REACH = 5
_BATCH_WORDS = 200_000


class _GlobalPairs(NamedTuple):
    occurrences: Callable[[Ints, Ints], Floats]
    holders: Callable[[Ints, Ints], Floats]  # documents
    totals: Floats  # for each word, the occurrences of all its pairs
    partners: Ints


def word_features(collection: Collection) -> Iterator[dict[str, Floats]]:
    """A row for each entry of `collection.counts`, in batches of whole documents so that memory stays bounded."""
    entry_at = collection.entries(collection.document_at, collection.words)
    word_starts = collection.word_starts
    bounds = [*np.unique(word_starts[:-1] // _BATCH_WORDS, return_index=True)[1], len(collection)]
    batches = [(first, last) for first, last in pairwise(bounds) if word_starts[last] > word_starts[first]]

    def local_pairs(first: int, last: int) -> tuple[Matrix, Ints]:
        """Entries by entries: how often the two words pair up in their document. And each entry's word."""
        places = slice(word_starts[first], word_starts[last])
        start, end = collection.counts.indptr[[first, last]]
        entries = entry_at[places] - start
        pairs = sp.csr_matrix((end - start, end - start), dtype=np.float32)
        for left, right in near_pairs(collection.sentence_at[places], REACH):
            differ = entries[left] != entries[right]
            pairs += counts_by(entries[left[differ]], entries[right[differ]], pairs.shape)
        return (pairs + pairs.T).tocsr(), collection.counts.indices[start:end]

    square = (len(collection.stems),) * 2
    occurrences = sp.csr_matrix(square, dtype=np.float32)
    holders = sp.csr_matrix(square, dtype=np.float32)
    for batch in batches:
        pairs, words = local_pairs(*batch)
        cells = (words[rows_of(pairs)], words[pairs.indices])
        occurrences += sp.csr_matrix((pairs.data, cells), square)
        holders += counts_by(*cells, square)

    totals = np.asarray(occurrences.sum(axis=1)).ravel()
    overall = _GlobalPairs(lookup(occurrences), lookup(holders), totals, np.diff(occurrences.indptr))
    for first, last in batches:
        single = _single_features(collection, first, last)
        yield single | _pair_features(collection, *local_pairs(first, last), overall, single)


def _single_features(collection: Collection, first: int, last: int) -> dict[str, Floats]:
    counts = collection.counts[first:last]
    documents = owners(counts.indptr)
    words = counts.indices
    tf = counts.data.astype(float)
    idf = collection.idf[words] / np.log(2 * len(collection) + 2)  # the same range for a collection of any size
    frequency = collection.frequency[words]
    return {
        "tf": np.log(tf),
        "idf": idf,
        "tf-idf": np.log1p(tf * idf),
        "tf of most": share_of_most(documents, tf),
        "tf-idf of most": share_of_most(documents, tf * idf),
        "local share": tf / frequency,
        "global frequency": np.log(frequency / len(collection.words)),
        "global spread": np.log(collection.spread[words] / len(collection)),
        "burstiness": np.log(frequency / collection.spread[words]),
        "document length": np.log(np.bincount(documents, tf)[documents]),
        "document words": np.log(np.bincount(documents)[documents]),
        "collection size": np.full(len(words), np.log(min(len(collection), 2000))),
    }


def _pair_features(
    collection: Collection, pairs: Matrix, words: Ints, overall: _GlobalPairs, single: dict[str, Floats]
) -> dict[str, Floats]:
    own = rows_of(pairs)
    other = pairs.indices
    tf = np.exp(single["tf"])
    frequency = collection.frequency[words]
    spread = collection.spread[words]
    everywhere = overall.occurrences(words[own], words[other])
    local = (pairs.data / np.sqrt(tf[own] * tf[other])).clip(max=1)
    common = (everywhere / np.sqrt(frequency[own] * frequency[other])).clip(max=1)
    measures = {
        "local pair": local,
        "global pair": np.sqrt(common),
        "pair spread": np.sqrt(overall.holders(words[own], words[other]) / np.sqrt(spread[own] * spread[other])),
        "pair count": np.log(pairs.data),
    }
    for weighting, weight in {"": 1, " by local": local, " by local rare": local * (1 - common)}.items():
        measures |= {f"partner {name}{weighting}": single[name][other] * weight for name in ("tf of most", "idf")}
    features = {
        f"{name} {statistic}": values
        for name, measure in measures.items()
        for statistic, values in zip(("mean", "max", "std"), summary(own, measure, len(words)), strict=True)
    }

    partners = np.diff(pairs.indptr)
    all_partners = overall.partners[words]
    here = pairs.data / np.bincount(own, pairs.data, len(words))[own]
    usually = everywhere / overall.totals[words[own]]
    return features | {
        "local partners": np.log1p(partners),
        "local partners each": partners / tf,
        "global partners each": all_partners / frequency,
        "partner divergence": np.bincount(own, here * np.log(here / usually), len(words)).astype(float),
    }
