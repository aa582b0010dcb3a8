"""Why codes matched, in words."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from likewire.matching import engine, records
from likewire.matching.matches import Matches
from likewire.matching.scorer_table import ScorerTable
from likewire.matching.scoring import look_up
from likewire.model_file.ragged import Array, gather, owners, starts_of
from likewire.model_file.resolved import ADDED, NO_TOPIC, Resolved
from likewire.model_file.stream import STRENGTH_SCALE, Stream
from likewire.model_file.vocabulary import Vocabulary

T = TypeVar("T")
_NEAR_SHARE = 0.35  # a word that is only near the interest is named if it has this share of the nearest one's nearness
_WORD_BITS = 17
_WEIGHT_BITS = 18


class Reason(NamedTuple):
    interest: str
    topics: list[str]  # the document's, best first
    keywords: list[str]  # those of the document that count for the interest, weightiest first
    added: list[str]  # shared ones that the document lacks, and that extension gave it


class ReasonColumns(NamedTuple):
    """Reasons by the column, for those who have too many matches to make an object of each."""

    interests: list[str]
    spellings: list[str]
    words: Array  # places in those. Each match has two runs, its keywords and then its added ones, the weightiest first
    starts: Array  # of those runs


class KeywordWeights(NamedTuple):
    weights: Array  # that each match's interest gives each of its words
    nearness: Array  # the product of each word's vector with the interest's, if words have vectors
    extends: Array  # whether each match's interest counts added words


def find_reasons(stream: Stream, scorers: ScorerTable, resolved: Resolved, matches: Matches) -> ReasonColumns:
    # First, as it fails for a column that is no longer in use, whose record must not be read.
    names = [scorers.names[column][place] for column, place in _pairs(matches)]
    starts, places = gather(resolved.starts, matches.rows)
    words = resolved.words[places]
    added = resolved.marks[places] >= ADDED
    match = owners(starts)
    vocabulary = stream.model.vocabulary
    known = vector_rows = np.zeros(0, np.int64)
    if stream.relates_words:
        known, vector_rows = np.unique(words, return_inverse=True)
    vectors = stream.keyword_vectors(known)
    weights, nearness, extends = _weigh(stream, scorers, matches, starts, words, vectors, vector_rows)
    shown = (weights > 0) & (extends[match] | ~added)
    if stream.relates_words:
        nearest = np.maximum.reduceat(np.append(nearness, 0), starts[:-1])
        weights = weights + nearness // STRENGTH_SCALE
        shown = shown | (nearness >= _NEAR_SHARE * nearest[match]) & (weights > 0)

    lightness = (1 << _WEIGHT_BITS - 1) - weights
    keys = np.sort((((2 * match + added) << _WEIGHT_BITS | lightness) << _WORD_BITS | words).compress(shown))
    runs = keys >> _WEIGHT_BITS + _WORD_BITS
    words = keys & (1 << _WORD_BITS) - 1
    spellings = vocabulary.readable
    if stream.relates_words:
        spellings, words = _spelled(vocabulary, scorers, matches.columns, runs >> 1, words)
        runs = runs[words >= 0]
        words = words[words >= 0]
    return ReasonColumns(names, spellings, words, starts_of(np.bincount(runs, minlength=2 * len(matches))))


def _spelled(
    vocabulary: Vocabulary, scorers: ScorerTable, columns: Array, match: Array, words: Array
) -> tuple[list[str], Array]:
    """Spellings, and each word's place in them as its match's profile spells it, or -1 if it cannot be shown."""
    known, places = np.unique(words, return_inverse=True)
    spellings = list(map(vocabulary.readable.__getitem__, known.tolist()))
    hashed = words >= vocabulary.listed
    places[hashed] = -1
    respelling = np.fromiter(map(scorers.respelling.__contains__, columns.tolist()), bool, len(columns))
    asked = np.flatnonzero(hashed | respelling[match])
    for at, column, word in zip(asked.tolist(), columns[match[asked]].tolist(), words[asked].tolist(), strict=True):
        if (spelling := scorers.spellings.get(column, {}).get(word)) is not None:
            places[at] = len(spellings) if spelling else -1
            spellings.append(spelling)
    return spellings, places


def as_reasons(reason_columns: ReasonColumns, topics: list[tuple[str, ...]]) -> list[Reason]:
    readable = list(map(reason_columns.spellings.__getitem__, reason_columns.words.tolist()))
    runs = [readable[start:end] for start, end in pairwise(reason_columns.starts.tolist())]
    return list(map(Reason, reason_columns.interests, map(list, topics), runs[::2], runs[1::2]))


def _pairs(matches: Matches) -> "zip[tuple[int, int]]":
    return zip(matches.columns.tolist(), matches.interests.tolist(), strict=True)


def _weigh(
    stream: Stream,
    scorers: ScorerTable,
    matches: Matches,
    starts: Array,
    words: Array,
    vectors: Array,
    vector_rows: Array,
) -> KeywordWeights:
    if engine.use_compiled(reasons=len(matches)):
        from likewire.matching.compiled import search

        return KeywordWeights(*search.keyword_weights(scorers, matches, starts, words, vectors, vector_rows))
    weights = []
    extends = []
    nearness = np.empty(len(vector_rows), np.int64)
    for (column, place), (start, end) in zip(_pairs(matches), pairwise(starts.tolist()), strict=True):
        interest = records.unpack(scorers.records[column], stream.dimensions)[place]
        weights.append(look_up(interest.words, interest.word_weights, words[start:end]))
        if len(vectors):
            nearness[start:end] = vectors[vector_rows[start:end]] @ interest.vector[: vectors.shape[1]].astype(int)
        extends.append(interest.extend)
    return KeywordWeights(np.concatenate(weights), nearness, np.array(extends))


def topic_names(stream: Stream, resolved: Resolved, rows: Array, form: Callable[[list[str]], T]) -> list[T]:
    """Each row's, in a form that rows with the same topics share."""
    trusted = np.where(resolved.confidences[rows] > 0, resolved.topics[rows], NO_TOPIC)
    listed = list(zip(*trusted.T.tolist(), strict=True))
    names = stream.topic_names
    named = {some: form([names[one] for one in dict.fromkeys(some) if one != NO_TOPIC]) for some in set(listed)}
    return list(map(named.__getitem__, listed))
