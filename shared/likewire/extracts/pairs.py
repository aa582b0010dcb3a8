"""Extracts from word pairs of surprising frequency, in four steps.

1. A pair is *salient* when its words share sentences far more, or far less, often than chance would have it.
2. A document's words are ranked by tf-idf times the number of its salient pairs that they take part in.
3. Words that few documents rank, or that rank low on average, are dropped.
4. So are words that nearly always come with one other word, as "thomas" with "edison".
"""

import numpy as np

from likewire.extracts.arrays import (
    Flags,
    Floats,
    Ints,
    best_columns,
    counts_by,
    lookup,
    near_pairs,
    ranks_within,
    rows_of,
)
from likewire.extracts.collection import Collection

SURPRISE = 1.2
EMPTY_RANKS = 2  # between the words that have salient pairs and those that have none
FEWEST_DOCUMENTS = 3
LOWEST_MEAN_RANK = 0.8  # as a share of the ranks kept in step 2
COMPANY = 0.85
LONGEST_SENTENCE = 60  # words; a longer one, such as a table, counts as several, so that cost stays linear


def pair_extracts(collection: Collection, size: int = 5) -> list[Ints]:
    """At most `size` words for each document, best first."""
    documents = rows_of(collection.counts)
    words = collection.counts.indices
    ranks = word_ranks(collection)
    ranked = ranks < 2 * size
    kept = ranked & significant(words[ranked], ranks[ranked], 2 * size, len(collection.stems))[words]
    kept[kept] = ranks_within(documents[kept], -ranks[kept]) < size
    kept &= ~replaceable(documents[kept], words[kept], collection.counts.shape)[words]
    # The filters serve the collection; a document that they would leave with nothing keeps its own best words.
    kept |= np.bincount(documents[kept], minlength=len(collection))[documents] == 0
    scores = collection.table(kept / (ranks + 1))
    scores.eliminate_zeros()
    return best_columns(scores, size)


def is_salient(together: Floats, first: Floats, second: Floats, sentences: int) -> Flags:
    """Step 1, from the numbers of sentences that hold both words, each word, and any."""
    expected = first * second / sentences**2
    observed = together / sentences
    return np.asarray(abs(expected - observed) >= SURPRISE * (expected + observed) / 2)


def salient_pairs(collection: Collection) -> Floats:
    """For each entry of `counts`, the salient pairs that the word forms in the document's sentences."""
    within = np.arange(len(collection.words)) - collection.sentence_starts[collection.sentence_at]
    begins = within % LONGEST_SENTENCE == 0
    held = counts_by(np.cumsum(begins) - 1, collection.words, (begins.sum(), len(collection.stems))).sign()
    together = (held.T @ held).tocsr()
    alone = held.getnnz(axis=0).astype(float)
    together.data = is_salient(together.data, alone[rows_of(together)], alone[together.indices], held.shape[0])
    sentences = rows_of(held)
    words = held.indices
    formed = np.zeros(held.nnz)
    salient_at = lookup(together)
    for left, right in near_pairs(sentences, LONGEST_SENTENCE):
        salient = salient_at(words[left], words[right])
        formed[left] += salient
        formed[right] += salient
    entries = collection.entries(collection.document_at[begins][sentences], words)
    return np.bincount(entries, formed, collection.counts.nnz).astype(float)


def word_ranks(collection: Collection) -> Ints:
    """Step 2: for each entry of `counts`, the word's rank in the document, from 0."""
    pairs = salient_pairs(collection)
    ranks = ranks_within(rows_of(collection.counts), collection.tf_idf * pairs, collection.tf_idf)
    return np.where(pairs > 0, ranks, ranks + EMPTY_RANKS)


def significant(words: Ints, ranks: Ints, ranks_kept: int, vocabulary: int) -> Flags:
    """Step 3, for each word of the vocabulary, from every document's ranked words."""
    documents = np.bincount(words, minlength=vocabulary)
    mean_rank = np.bincount(words, ranks, vocabulary) / documents.clip(1)
    return np.asarray((documents >= FEWEST_DOCUMENTS) & (mean_rank < LOWEST_MEAN_RANK * ranks_kept))


def replaceable(documents: Ints, words: Ints, shape: tuple[int, int]) -> Flags:
    """Step 4, for each word of the vocabulary. Of two words that always come together, one stays."""
    extracts = counts_by(documents, words, shape)
    together = (extracts.T @ extracts).tocoo()
    alone = extracts.getnnz(axis=0)
    word = together.row
    other = together.col
    yields = (alone[other] > alone[word]) | ((alone[other] == alone[word]) & (other < word))
    found = np.zeros(shape[1], bool)
    found[word[yields & (together.data >= COMPANY * alone[word]) & (alone[word] >= FEWEST_DOCUMENTS)]] = True
    return found
