"""Ragged tables as flat arrays: the few operations that the extraction methods share."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from likewire.model_file.ragged import owners, starts_of

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any  # a scipy CSR matrix; scipy ships no types


def rows_of(matrix: Matrix) -> Ints:
    """The row of each stored entry."""
    return owners(matrix.indptr)


def counts_by(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    """How often each row and column occur together."""
    return sp.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape)


def values_at(matrix: Matrix, rows: Ints, columns: Ints) -> Floats:
    """The values of these entries, which must all be stored."""
    return lookup(matrix)(rows, columns)


def lookup(matrix: Matrix) -> Callable[[Ints, Ints], Floats]:
    """A reader of the matrix's stored entries by binary search; scipy's indexing often scans whole rows."""
    ordered = matrix.sorted_indices()
    width = np.int64(matrix.shape[1])
    keys = rows_of(ordered) * width + ordered.indices
    return lambda rows, columns: ordered.data[np.searchsorted(keys, rows * width + columns)]


def ranks_within(groups: Ints, *scores: NDArray[Any]) -> Ints:
    """Each item's rank in its group from 0, highest score first. Later scores break ties, then the items' order."""
    order = np.lexsort((*(-score for score in reversed(scores)), groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - starts_of(np.bincount(groups))[groups[order]]
    return ranks


def best_columns(scores: Matrix, most: int) -> list[Ints]:
    """The columns of each row's highest stored entries, best first."""
    bounds = zip(scores.indptr[:-1], scores.indptr[1:], strict=True)
    return [scores.indices[start + np.argsort(-scores.data[start:end], kind="stable")[:most]] for start, end in bounds]


def near_pairs(groups: Ints, reach: int) -> Iterator[tuple[Ints, Ints]]:
    """The places of every two items of one group that lie within `reach`, one distance at a time."""
    left = np.arange(len(groups))
    for distance in range(1, reach + 1):
        left = left[left + distance < len(groups)]
        left = left[groups[left] == groups[left + distance]]
        if not len(left):
            return
        yield left, left + distance


def summary(groups: Ints, values: NDArray[Any], size: int) -> list[Floats]:
    """The mean, maximum and standard deviation of each group's values, which are not negative; zeros if it has none."""
    values = values.astype(np.float64)
    members = np.bincount(groups, minlength=size).clip(1)
    mean = np.bincount(groups, values, size) / members
    most = np.zeros(size)
    np.maximum.at(most, groups, values)
    return [mean, most, np.sqrt(np.bincount(groups, (values - mean[groups]) ** 2, size) / members)]


def share_of_most(groups: Ints, values: Floats) -> Floats:
    """Each value, which is not negative, as a share of the highest in its group."""
    most = np.full(groups.max(initial=0) + 1, 1e-6)
    np.maximum.at(most, groups, values)
    return np.asarray(values / most[groups])


def membership(groups: Ints) -> Matrix:
    """Items by groups: 1 where the item is in the group."""
    return counts_by(np.arange(len(groups)), groups, (len(groups), groups.max(initial=-1) + 1))


def renumbered(groups: Ints | Floats) -> Ints:
    """The same groups, numbered from 0 with no gaps."""
    return np.unique(groups, return_inverse=True)[1]
