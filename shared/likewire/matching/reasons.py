"""Why codes matched, in words."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from likewire.matching import engine, records
from likewire.matching.matches import Matches
from likewire.matching.roster import Roster
from likewire.matching.scoring import look_up
from likewire.model.model import Model
from likewire.model.ragged import Array, gather, owners, starts_of
from likewire.model.resolved import ADDED, NO_TOPIC, Resolved

_PLAIN_SECONDS_A_MATCH = 30e-6


class Reason(NamedTuple):
    interest: str
    topics: list[str]  # the document's, best first
    keywords: list[str]  # those that the document shares with the interest, weightiest first
    added: list[str]  # shared ones that the document lacks, and that extension gave it


class Grounds(NamedTuple):
    """Reasons by the column, for those who have too many matches to make an object of each."""

    interests: list[str]
    words: Array  # each match has two runs of them, its keywords and then its added ones, each the weightiest first
    starts: Array  # of those runs


def find_grounds(model: Model, roster: Roster, resolved: Resolved, matches: Matches) -> Grounds:
    # First, as it fails for a column that is no longer in use, whose record must not be read.
    names = [roster.names[column][place] for column, place in _pairs(matches)]
    starts, places = gather(resolved.starts, matches.rows)
    words, added, match = resolved.words[places], resolved.marks[places] >= ADDED, owners(starts)
    weights, extends = _keyword_weights(model, roster, matches, starts, words)
    shared = (weights > 0) & (extends[match] | ~added)
    keys = np.sort(((2 * match + added) << 32 | (0xFFFF - weights) << 16 | words)[shared])
    return Grounds(names, keys & 0xFFFF, starts_of(np.bincount(keys >> 32, minlength=2 * len(matches))))


def as_reasons(model: Model, grounds: Grounds, topics: list[list[str]]) -> list[Reason]:
    readable = list(map(model.vocabulary.readable.__getitem__, grounds.words.tolist()))
    runs = [readable[start:end] for start, end in pairwise(grounds.starts.tolist())]
    return list(map(Reason, grounds.interests, topics, runs[::2], runs[1::2]))


def _pairs(matches: Matches) -> "zip[tuple[int, int]]":
    return zip(matches.columns.tolist(), matches.interests.tolist(), strict=True)


def _keyword_weights(
    model: Model, roster: Roster, matches: Matches, starts: Array, words: Array
) -> tuple[Array, Array]:
    """The weight of each match's words in its interest, and whether that interest counts added words."""
    if engine.use_compiled(len(matches) * _PLAIN_SECONDS_A_MATCH):
        from likewire.matching.compiled import search

        return search.keyword_weights(roster, matches, starts, words)
    weights, extends = [], []
    for (column, place), own in zip(_pairs(matches), np.split(words, starts[1:-1]), strict=True):
        interest = records.unpack(roster.records[column], model.codec.dimensions)[place]
        weights.append(look_up(interest.words, interest.word_weights, own))
        extends.append(interest.extend)
    return np.concatenate(weights), np.array(extends)


def topic_names(model: Model, resolved: Resolved, rows: Array) -> list[list[str]]:
    trusted = np.where(resolved.confidences[rows] > 0, resolved.topics[rows], NO_TOPIC)
    listed = list(zip(*trusted.T.tolist(), strict=True))
    named = {some: [model.topics[one] for one in dict.fromkeys(some) if one != NO_TOPIC] for some in set(listed)}
    return [named[some].copy() for some in listed]
