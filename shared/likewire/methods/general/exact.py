"""Arithmetic that gives the same bits on every machine, at the speed of its linear algebra library.

Libraries add in different orders, so every sum here is made exact: its terms are first rounded to a grid. Two vectors
of length 1 on the grid of 2**-11 have a product that float32 holds exactly, and so is each partial sum. Single
operations are correctly rounded everywhere, and need no care.
"""

import numpy as np

from likewire.model_file.ragged import Array

GRID = 2.0**11
FINE_GRID = 2.0**22
_AXIS_STEPS = 6


def snap(values: Array, grid: float = GRID) -> Array:
    """The grid is a power of two."""
    snapped: Array = np.rint(values * grid) * (1 / grid)
    return snapped


def lengths(rows: Array) -> Array:
    """Of rows that lie on a grid with at most 24 bits in use."""
    wide = rows.astype(np.float64, copy=False)
    found: Array = np.sqrt(np.vecdot(wide, wide))
    return found


def unit(rows: Array) -> Array:
    """Of length 1, or 0, in float32 on the grid."""
    scales = (GRID / np.maximum(lengths(rows), 1e-9)).astype(np.float32)
    scaled = rows.astype(np.float32, copy=False) * scales[..., None]
    np.rint(scaled, out=scaled)
    scaled *= 1 / GRID
    return scaled


def mean(rows: Array) -> Array:
    """Of rows on the grid, and on it again."""
    return snap(rows.sum(0, dtype=np.float64) / max(len(rows), 1)).astype(np.float32)


def gram(rows: Array) -> Array:
    wide = rows.astype(np.float64)
    products: Array = wide.T @ wide
    return products


def whitener(covariance: Array) -> Array:
    """A matrix W for which `W.T @ covariance @ W` is a multiple of the identity. No column is longer than 1."""
    rest = covariance.copy()
    columns = np.eye(len(covariance))
    for step in range(len(rest)):
        pivot = rest[step, step]
        later = slice(step + 1, None)
        shares = rest[step, later] / pivot
        rest[later, later] -= shares[:, None] * rest[step, later]
        columns[later, : step + 1] -= shares[:, None] * columns[step, : step + 1]
        columns[step] /= np.sqrt(pivot)
    columns = snap(columns / np.abs(columns).max(), FINE_GRID)
    return snap(columns / lengths(columns).max(), FINE_GRID).T


def principal_axes(rows: Array, count: int) -> Array:
    """Columns of length 1, at right angles, that nearly span the directions in which the rows vary most."""
    covariance = gram(rows)
    size = len(covariance)
    # With a little of every direction, there are `count` of them however few the rows are.
    covariance = snap(covariance / max(covariance.trace(), 1) + np.eye(size) / (16 * size), FINE_GRID)
    axes = np.eye(size, count)
    for _ in range(_AXIS_STEPS):
        stretched = covariance @ axes
        stretched = unit(snap(stretched, FINE_GRID).T).T.astype(np.float64)
        axes = unit(snap(stretched @ whitener(gram(stretched) + np.eye(count) / GRID**2), FINE_GRID).T).T
    return np.ascontiguousarray(axes)
