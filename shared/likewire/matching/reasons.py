"""Why codes matched, in words."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from likewire.matching import engine, records
from likewire.matching.matches import Matches
from likewire.matching.roster import Roster
from likewire.matching.scoring import look_up
from likewire.model.ragged import Array, distinct, gather, owners, starts_of
from likewire.model.resolved import ADDED, NO_TOPIC, Resolved
from likewire.model.stream import STRENGTH_SCALE, Stream

_PLAIN_SECONDS_A_MATCH = 30e-6
_NEAR_SHARE = 0.35  # a word that is only near the interest is named if it has this share of the nearest one's nearness
_WORD_BITS, _WEIGHT_BITS = 17, 18


class Reason(NamedTuple):
    interest: str
    topics: list[str]  # the document's, best first
    keywords: list[str]  # those of the document that count for the interest, weightiest first
    added: list[str]  # shared ones that the document lacks, and that extension gave it


class Grounds(NamedTuple):
    """Reasons by the column, for those who have too many matches to make an object of each."""

    interests: list[str]
    spellings: list[str]
    words: Array  # places in those. Each match has two runs, its keywords and then its added ones, the weightiest first
    starts: Array  # of those runs


class Weighed(NamedTuple):
    weights: Array  # that each match's interest gives each of its words
    nearness: Array  # the product of each word's vector with the interest's
    extends: Array  # whether each match's interest counts added words


def find_grounds(stream: Stream, roster: Roster, resolved: Resolved, matches: Matches) -> Grounds:
    # First, as it fails for a column that is no longer in use, whose record must not be read.
    names = [roster.names[column][place] for column, place in _pairs(matches)]
    starts, places = gather(resolved.starts, matches.rows)
    words, added, match = resolved.words[places], resolved.marks[places] >= ADDED, owners(starts)
    known, known_rows = distinct(words)
    vectors = stream.keyword_vectors(known)
    weights, nearness, extends = _weigh(stream, roster, matches, starts, words, vectors, known_rows)
    shown = (weights > 0) & (extends[match] | ~added)
    if vectors.shape[1]:
        nearest = np.maximum.reduceat(np.append(nearness, 0), starts[:-1])
        weights = weights + nearness // STRENGTH_SCALE
        shown = shown | (nearness >= _NEAR_SHARE * nearest[match]) & (weights > 0)

    vocabulary = stream.model.vocabulary
    spellings = [vocabulary.readable[word] for word in known.tolist()]
    if roster.spellings or vectors.shape[1]:
        shown &= _respell(roster, matches.columns[match], words, words < vocabulary.listed, spellings, known_rows)
    lightness = (1 << _WEIGHT_BITS - 1) - weights
    keys = ((2 * match + added) << _WEIGHT_BITS | lightness) << _WORD_BITS | words
    order = np.flatnonzero(shown)[np.argsort(keys[shown])]
    runs = np.bincount((2 * match + added)[shown], minlength=2 * len(matches))
    return Grounds(names, spellings, known_rows[order], starts_of(runs))


def _respell(roster: Roster, columns: Array, words: Array, listed: Array, spellings: list[str], rows: Array) -> Array:
    """Whether each word can be shown. One that its profile spells is added to `spellings`, and `rows` point to it."""
    own = (roster.spellings.get(column, ()) for column in distinct(columns)[0].tolist())
    readable = listed.copy()
    for at in np.flatnonzero(np.isin(words, [word for some in own for word in some])).tolist():
        if (spelling := roster.spellings.get(int(columns[at]), {}).get(int(words[at]))) is not None:
            readable[at] = bool(spelling)
            rows[at] = len(spellings)
            spellings.append(spelling)
    return readable


def as_reasons(grounds: Grounds, topics: list[list[str]]) -> list[Reason]:
    readable = list(map(grounds.spellings.__getitem__, grounds.words.tolist()))
    runs = [readable[start:end] for start, end in pairwise(grounds.starts.tolist())]
    return list(map(Reason, grounds.interests, topics, runs[::2], runs[1::2]))


def _pairs(matches: Matches) -> "zip[tuple[int, int]]":
    return zip(matches.columns.tolist(), matches.interests.tolist(), strict=True)


def _weigh(
    stream: Stream, roster: Roster, matches: Matches, starts: Array, words: Array, vectors: Array, vector_rows: Array
) -> Weighed:
    if engine.use_compiled(len(matches) * _PLAIN_SECONDS_A_MATCH):
        from likewire.matching.compiled import search

        return Weighed(*search.keyword_weights(roster, matches, starts, words, vectors, vector_rows))
    weights, nearness, extends = [], [], []
    for (column, place), (start, end) in zip(_pairs(matches), pairwise(starts.tolist()), strict=True):
        interest = records.unpack(roster.records[column], stream.dimensions)[place]
        weights.append(look_up(interest.words, interest.word_weights, words[start:end]))
        nearness.append(vectors[vector_rows[start:end]] @ interest.vector[: vectors.shape[1]].astype(np.int64))
        extends.append(interest.extend)
    return Weighed(np.concatenate(weights), np.concatenate(nearness), np.array(extends))


def topic_names(stream: Stream, resolved: Resolved, rows: Array) -> list[list[str]]:
    trusted = np.where(resolved.confidences[rows] > 0, resolved.topics[rows], NO_TOPIC)
    listed = list(zip(*trusted.T.tolist(), strict=True))
    names = stream.topic_names
    named = {some: [names[one] for one in dict.fromkeys(some) if one != NO_TOPIC] for some in set(listed)}
    return [named[some].copy() for some in listed]
