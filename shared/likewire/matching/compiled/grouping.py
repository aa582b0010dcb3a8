"""Which interests share a tile. Any grouping gives the same matches, at its own cost.

A tile is scored against every code that one of its interests allows, so they should allow much the same topics.
"""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import LANES
from likewire.model_file.ragged import Array, starts_of

MOST_COMPARED = 16_384  # distinct gates, since the cost grows with the square


def tile_order(gates: Array, sizes: Array) -> Array:
    """The interests with these gates, in an order in which each LANES in a row make a tile."""
    by_gate = np.lexsort([sizes, gates])  # a tile is as large as its largest interest makes it
    distinct, counts = np.unique(gates, return_counts=True)
    starts = starts_of(counts)
    order = np.empty(len(gates), np.int64)
    for first in range(0, len(distinct), MOST_COMPARED):
        some = distinct[first : first + MOST_COMPARED]
        widest = first + np.argsort(64 - np.bitwise_count(some), kind="stable")
        fill_tiles(distinct[widest], starts[widest], counts[widest], order[starts[first] : starts[first + len(some)]])
    ordered: Array = by_gate[order]
    return ordered


@kernel
def fill_tiles(gates, firsts, counts, order):
    """A tile starts with the widest gate that is left, and then takes those that differ least from its union."""
    start = 0
    done = 0
    union = np.uint64(0)
    while done < len(order):
        while not counts[start]:
            start += 1
        if done % LANES == 0:
            union = gates[start]
        nearest = _nearest(gates, counts, start, union)
        union |= gates[nearest]
        taken = min(counts[nearest], LANES - done % LANES)
        for member in range(taken):
            order[done + member] = firsts[nearest] + member
        firsts[nearest] += taken
        counts[nearest] -= taken
        done += taken


@step
def _nearest(gates, counts, start, union):
    width = lanes.count_bits(union)
    least = 65
    nearest = np.uint64(start)
    for at in range(np.uint64(start), np.uint64(len(gates))):
        distance = lanes.count_bits(gates[at] ^ union)
        if distance < least and counts[at]:
            least = distance
            nearest = at
        if width - lanes.count_bits(gates[at]) >= least:  # and the rest are narrower still
            break
    return nearest
