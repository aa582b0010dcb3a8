"""Rows of unequal length, stored end to end: row `i` is `values[starts[i]:starts[i + 1]]`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def starts_of(sizes: ArrayLike) -> Array:
    counted = np.asarray(sizes, np.int64)
    starts = np.zeros(len(counted) + 1, np.int64)
    np.cumsum(counted, out=starts[1:])
    return starts


def owners(starts: Array) -> Array:
    """The row of each value."""
    return np.repeat(np.arange(len(starts) - 1), starts[1:] - starts[:-1])


def gather(starts: Array, rows: Array) -> tuple[Array, Array]:
    """The starts of the chosen rows once they are put end to end, and where each of their values is now."""
    firsts = starts[:-1][rows]
    sizes = starts[1:][rows] - firsts
    taken = starts_of(sizes)
    return taken, np.repeat(firsts - taken[:-1], sizes) + np.arange(taken[-1])


def row_sums(starts: Array, values: Array) -> Array:
    """The sum of each row of whole numbers."""
    running = starts_of(values)
    sums: Array = running[starts[1:]] - running[starts[:-1]]
    return sums


def distinct(numbers: Array) -> tuple[Array, Array]:
    """`np.unique` with the inverse, for small numbers, with no sort."""
    present = np.flatnonzero(np.bincount(numbers))
    places = np.empty(present[-1] + 1 if len(present) else 0, np.int64)
    places[present] = np.arange(len(present))
    return present, places[numbers]
