"""Later levels of keyword lists, each trained on the documents that the levels before it leave unselected.

Algorithm 5.5 trains a cascade for one subscriber. A publisher encodes once for everyone, so here the levels are
trained once, and a profile applies its allowed and excluded topics when it matches.
"""

import numpy as np
from scipy import sparse

from likewire.methods.learning.selection import Ints, KeywordList, KeywordSelector, most_keywords, overlaps

Level = list[KeywordList]  # a list for each topic

FOLDS = 4
LEAST_SKILL = 0.2  # held-out precision, on a scale from guessing (0) to perfect (1); below it a level has collapsed


def select_level(
    presence: sparse.csr_array, topics: Ints, count: int, capacity: int, lowest: int, least_mp: int = 0
) -> Level:
    selector = KeywordSelector(presence, lowest)
    return [selector.select(topics == topic, capacity, least_mp) for topic in range(count)]


def identify(presence: sparse.csr_array, level: Level) -> Ints:
    """Most Keywords: each document's topic, or -1."""
    counts = overlaps(presence, [selection.words for selection in level])
    return most_keywords(counts, np.array([selection.mp for selection in level]))


def add_levels(
    presence: sparse.csr_array, topics: Ints, first: Level, most: int, capacity: int, lowest: int, least_mp: int = 0
) -> list[Level]:
    """`first` and the levels after it: `most` in all, or fewer if precision collapses sooner."""
    levels = [first]
    while len(levels) < most:
        left = identify(presence, levels[-1]) < 0
        presence = presence[left]
        topics = topics[left]
        if held_out_skill(presence, topics, len(first), capacity, lowest, least_mp) < LEAST_SKILL:
            break
        levels.append(select_level(presence, topics, len(first), capacity, lowest, least_mp))
    return levels


def held_out_skill(
    presence: sparse.csr_array, topics: Ints, count: int, capacity: int, lowest: int, least_mp: int = 0
) -> float:
    """How far above guessing a level trained on these documents is, by cross-validation.

    On its own training documents a level always looks precise, since its words are chosen for that.
    """
    if len(topics) < FOLDS * lowest:
        return 0.0
    folds = np.empty(len(topics), np.int64)
    folds[np.argsort(topics, kind="stable")] = np.arange(len(topics)) % FOLDS
    found = np.empty(len(topics), np.int64)
    for fold in range(FOLDS):
        held = folds == fold
        found[held] = identify(
            presence[held], select_level(presence[~held], topics[~held], count, capacity, lowest, least_mp)
        )
    truth = topics[found >= 0]
    found = found[found >= 0]
    if len(found) < FOLDS:
        return 0.0
    guessing = np.bincount(truth, minlength=count) @ np.bincount(found, minlength=count) / len(found) ** 2
    return float((np.mean(truth == found) - guessing) / (1 - guessing)) if guessing < 1 else 0.0
