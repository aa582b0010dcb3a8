"""What marks teach an interest, under any method.

It is a kernel logistic regression on how the marks differ from what the interest expected. So a mark moves the codes
that are near it most, and all others a little, and the result is again an interest.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from likewire.matching.interest import MOST_TOPICS, Interest, rounded, widened
from likewire.matching.scoring import judge_all
from likewire.model_file.codec import Features
from likewire.model_file.ragged import Array, owners
from likewire.model_file.resolved import ADDED, NO_TOPIC, Resolved
from likewire.model_file.stream import Stream

# Prior variances of a mark's effect in log-odds: on codes with its vector, with its words, and on all codes.
BY_VECTOR = 32.0
BY_WORDS = 24.0
EVERYWHERE = 1.0
EDGE = {"many": -2.0, "balanced": -0.6, "strict": 1.0}  # the log-odds that marks steer a score of 0 towards
MOST_LEARNED = 200  # the newest marks of each interest
_STEPS = 12


def corrected(
    interests: Sequence[Interest], stream: Stream, marked: Resolved, right: Array | None, strictness: str | float
) -> list[Interest]:
    """Each mark teaches the interest that it is most like. With no `right`, the codes are unlike examples."""
    features = stream.features(marked)
    scale = stream.log_odds
    edge = EDGE[strictness] if isinstance(strictness, str) else EDGE["balanced"] + scale * strictness
    ungated = [replace(interest, gated=False, exclusion=0, offset=0.0) for interest in interests]
    verdicts = judge_all(ungated, marked, features)
    result = list(interests)
    known = (marked.topics != NO_TOPIC).any(1)
    for place in np.unique(verdicts.interests[known]).tolist():
        rows = np.flatnonzero(known & (verdicts.interests == place))[-MOST_LEARNED:]
        # Scores are whole points, so the edge between a match and none lies half a point below the threshold.
        expected = scale * (verdicts.scores[rows] + interests[place].unit / 2) + edge
        evidence = marked.take(rows), features.take(marked, rows), expected, None if right is None else right[rows]
        result[place] = _corrected(interests[place], *evidence, scale)
    return result


def _corrected(
    interest: Interest, marked: Resolved, features: Features, expected: Array, right: Array | None, scale: float
) -> Interest:
    words, columns = np.unique(marked.words, return_inverse=True)
    wording = np.zeros((len(marked), len(words)))
    wording[owners(marked.starts), columns] = features.strengths * (marked.marks < ADDED)
    vectors = features.vectors.astype(np.float64)
    by_words = BY_WORDS * len(marked) / max((wording**2).sum(), 1)
    by_vector = BY_VECTOR * len(marked) / max((vectors**2).sum(), 1)
    everywhere = 0 if right is None else EVERYWHERE
    if right is not None and interest.vector.any():
        # A right mark that points away from the interest adds to it, and must take nothing from it.
        own = interest.vector.astype(np.float64)
        vectors -= np.rint(np.outer(np.minimum(vectors @ own, 0) * right / (own @ own), own))
    kernel = by_words * (wording @ wording.T) + by_vector * (vectors @ vectors.T) + everywhere
    right = np.zeros(len(marked), bool) if right is None else right
    pulls = _pulls(kernel, expected, right) / scale

    every, weights = widened(interest.words, interest.word_weights * interest.unit, words)
    weights[every.searchsorted(words)] += by_words * (pulls @ wording)
    allowed = list(dict.fromkeys([*interest.allowed.tolist(), *marked.topics[right, 0].tolist()]))[:MOST_TOPICS]
    return rounded(
        replace(interest, allowed=np.array(sorted(set(allowed) - {NO_TOPIC}), np.int16)),
        words=every,
        word_weights=weights,
        vector=interest.vector * interest.unit + by_vector * (pulls @ vectors),
        thresholds=[(points - 0.5) * interest.unit - everywhere * pulls.sum() for points in interest.thresholds],
    )


def _pulls(kernel: Array, expected: Array, right: Array) -> Array:
    """Damped Newton steps. The result is rounded, which takes out what linear algebra libraries differ by."""
    pulls = np.zeros(len(right))
    for _ in range(_STEPS):
        shifts = kernel @ pulls
        chances = (1 + np.tanh((expected + shifts) / 2)) / 2
        curvature = chances * (1 - chances) + 0.02
        aim = np.linalg.solve(kernel + np.diag(1 / curvature), shifts + (right - chances) / curvature)
        pulls += 0.7 * (aim - pulls)
    snapped: Array = np.rint(pulls * 1024) / 1024
    return snapped
