"""A match's score, interest and level. No log holds them, but the replica that found it tells its listeners."""

import numpy as np

from likewire.matching.matches import Matches
from likewire.messages.matches import MATCH, MatchArray
from likewire.model_file.ragged import Array

VERDICT = np.dtype([("score", "f8"), ("interest", "i4"), ("level", "i4")])  # level 0: it must be worked out again
SCORED = np.dtype([*MATCH.descr, ("verdict", VERDICT)])
NONE_SCORED: MatchArray = np.zeros(0, SCORED)


def verdicts_of(matches: Matches) -> Array:
    verdicts = np.empty(len(matches), VERDICT)
    verdicts["score"] = matches.scores
    verdicts["interest"] = matches.interests
    verdicts["level"] = matches.levels
    return verdicts


def are_known(verdicts: Array) -> bool:
    return bool(verdicts["level"].all())


def verdicts_in(matches: MatchArray) -> Array:
    """Unknown ones, if the matches come from a log or the index."""
    return matches["verdict"] if matches.dtype == SCORED else np.zeros(len(matches), VERDICT)


def as_scored(matches: MatchArray) -> MatchArray:
    """With their verdicts, or with unknown ones."""
    if matches.dtype == SCORED:
        return matches
    scored = np.zeros(len(matches), SCORED)
    for name in MATCH.names or ():
        scored[name] = matches[name]
    return scored
