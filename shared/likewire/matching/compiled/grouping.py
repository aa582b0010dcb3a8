"""Which codes of a batch are scored together. Any grouping gives the same matches, at its own cost."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from likewire.matching.compiled.tables import MOST_KEYWORDS
from likewire.matching.scorer_table import ScorerTable
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import Resolved

# Filling a tile costs as much as scoring some hundreds of codes with it, so small topics share a group. A large group
# has more words than the cache has room for.
FEWEST_CODES = 128
MOST_CODES = 2048
FEWEST_TO_ESTIMATE = 2000  # profiles
# In nanoseconds: a group; an interest in a tile; and a code against an interest, with each dimension of their vectors.
_GROUP = 200_000
_FILL = 150
_PAIR = 0.25
_DIMENSION = 0.003
_SAMPLED_COLUMNS = 509


def groups(resolved: Resolved, scorers: ScorerTable, dimensions: int) -> Iterator[Array]:
    """The rows of each. Topics with near numbers share one."""
    first_topics = resolved.topics[:, 0]
    keywords = np.diff(resolved.starts)
    if len(first_topics) < 4 * FEWEST_CODES:
        yield from _within_limits(np.arange(len(first_topics)), keywords)
        return
    order = np.argsort(first_topics, kind="stable")
    bounds = [0, *(np.flatnonzero(np.diff(first_topics[order])) + 1).tolist(), len(order)]
    allowing, profiles_a_bit = _sampled_gates(scorers)

    def cost(columns: int, codes: int) -> float:
        return _GROUP + columns.bit_count() * profiles_a_bit * (_FILL + codes * (_PAIR + _DIMENSION * dimensions))

    start = columns = 0
    for (first, end), topic in zip(pairwise(bounds), first_topics[order[bounds[:-1]]].tolist(), strict=True):
        own = allowing[topic & 63]
        cheaper_apart = cost(columns, first - start) + cost(own, end - first) < cost(columns | own, end - start)
        if first - start >= FEWEST_CODES or (first > start and cheaper_apart):
            yield from _within_limits(order[start:first], keywords)
            start = first
            columns = 0
        columns |= own
    yield from _within_limits(order[start:], keywords)


def _sampled_gates(scorers: ScorerTable) -> tuple[list[int], int]:
    """For each bit of the gates, a mask of some columns that have it; and how many columns each stands for."""
    size = len(scorers.records)
    step = size // _SAMPLED_COLUMNS | 1
    first, later = scorers.gates[:, :size:step]
    if size < FEWEST_TO_ESTIMATE or later.any():
        return [0] * 64, 0
    masks = np.packbits(first >> np.arange(64, dtype=np.uint64)[:, None] & 1 > 0, 1)
    return [int.from_bytes(mask.tobytes(), "little") for mask in masks], step


def _within_limits(rows: Array, keywords: Array) -> Iterator[Array]:
    if len(rows) == 1 or (len(rows) <= MOST_CODES and keywords[rows].sum() <= MOST_KEYWORDS):
        yield rows
    else:
        for half in np.array_split(rows, 2):
            yield from _within_limits(half, keywords)
