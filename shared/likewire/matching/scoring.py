"""The plain scorer: one interest against many codes, just as `likewire.matching.interest` defines it.

It is the reference. Any faster matcher must give exactly its matches, levels and scores.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewire.matching.interest import Interest
from likewire.model_file.codec import Features
from likewire.model_file.ragged import Array, row_sums
from likewire.model_file.resolved import ADDED, LEVEL_BITS, NO_TOPIC, Resolved

NOTHING_KNOWN = -1e6  # the score of a code with no topic at all


class Verdicts(NamedTuple):
    """For each code: its score, the level at which it matches (0 if it does not), and the interest that decides."""

    scores: Array
    levels: Array
    interests: Array


def look_up(keys: Array, values: Array, wanted: Array, default: int = 0) -> Array:
    """The value of each wanted key. `keys` rise."""
    if not len(keys):
        return np.full(wanted.shape, default, np.int64)
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], default).astype(np.int64)


def judge(interest: Interest, resolved: Resolved, features: Features) -> tuple[Array, Array]:
    """Each code's score and level. Exactly the matching codes score the interest's `offset` or more."""
    topic_weights = look_up(interest.topics, interest.topic_weights, resolved.topics, interest.other_topics_weight)
    base = (topic_weights * resolved.confidences).sum(1) + _products(features.vectors, interest.vector)
    present = resolved.marks < ADDED
    word_levels = (resolved.marks & LEVEL_BITS) + 1
    word_points = look_up(interest.words, interest.word_weights, resolved.words) * features.strengths
    word_points *= present | interest.extend

    known = (resolved.topics != NO_TOPIC).any(1)
    scores = np.full(len(resolved), NOTHING_KNOWN)
    levels = np.zeros(len(resolved), np.int64)
    searching = known.copy()
    for level, threshold in enumerate(interest.thresholds, 1):
        margins = (base + row_sums(resolved.starts, word_points * (word_levels <= level)) - threshold) * interest.unit
        allowed = np.isin(resolved.topics[:, level - 1], interest.allowed)
        eligible = searching & (allowed | (not interest.gated))
        matched = eligible & (margins >= 0)
        ranked = np.where(eligible, margins, _below_zero(margins))
        scores = np.where(known & (levels == 0), np.maximum(scores, ranked), scores)
        levels[matched] = level
        searching &= ~matched
        if interest.exclusion:
            own_keywords = row_sums(resolved.starts, present & (word_levels == level))
            searching &= allowed | (own_keywords < interest.exclusion)
    return scores + interest.offset, levels


def judge_all(interests: Sequence[Interest], resolved: Resolved, features: Features) -> Verdicts:
    """A matching interest beats one that does not match; then the higher score wins; then the earlier interest."""
    best = Verdicts(np.full(len(resolved), -np.inf), *np.zeros((2, len(resolved)), np.int64))
    for place, interest in enumerate(interests):
        scores, levels = judge(interest, resolved, features)
        better = np.where((levels > 0) == (best.levels > 0), scores > best.scores, levels > 0)
        best.scores[better] = scores[better]
        best.levels[better] = levels[better]
        best.interests[better] = place
    return best


def _products(vectors: Array, vector: Array) -> Array:
    """In float32, which is faster than numpy's whole numbers, and exact: no sum reaches 2**24."""
    products: Array = (vectors.astype(np.float32) @ vector.astype(np.float32)).astype(np.int64)
    return products


def overruled(verdicts: Verdicts, rows: Array, right: Array, offset: float) -> Verdicts:
    """With those rows matching or not as their marks say. `offset` is the least score of a match."""
    scores = verdicts.scores.copy()
    levels = verdicts.levels.copy()
    scores[rows] = np.where(right, np.maximum(scores[rows], offset), np.minimum(scores[rows], offset - 1))
    levels[rows] = np.maximum(levels[rows], 1) * right
    return Verdicts(scores, levels, verdicts.interests)


def _below_zero(margins: Array) -> Array:
    """Scores for codes that may not match: in the same order, and unchanged below -1."""
    return np.where(margins < -1, margins, -1 / (2 + np.maximum(margins, -1)))
