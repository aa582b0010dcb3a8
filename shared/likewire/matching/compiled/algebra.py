"""Products of matrices whose sums are exact, so that numpy's give the same bits."""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import CACHE_LINE, LANES, aligned_rows
from likewire.model_file.ragged import Array

ROWS_AT_ONCE = 32  # whose products stay in the cache
_NIBBLE_ZERO = 8


class GridMatrix:
    """Its numbers, and those that it multiplies, are multiples of 1 / grid that fit 16 bits. Its rows come in pairs."""

    def __init__(self, matrix: Array, grid: float) -> None:
        height, self.width = matrix.shape
        whole = np.zeros((self.width + -self.width % LANES, height), np.int16)
        whole[: self.width] = matrix.T * grid
        shape = len(whole) // LANES, height // 2, LANES
        self.panels = aligned_rows(shape[0] * shape[1]).reshape(shape)
        self.panels[:] = whole.view(np.int32).reshape(shape[0], LANES, shape[1]).swapaxes(1, 2)
        self.grid = np.float32(grid)

    def room(self) -> tuple[Array, Array]:
        """For `multiply`: some rows as whole numbers, and their products."""
        factors = np.empty((ROWS_AT_ONCE, 2 * self.panels.shape[1]), np.int16)
        return factors, aligned_rows(ROWS_AT_ONCE * len(self.panels)).reshape(ROWS_AT_ONCE, -1)

    def times(self, rows: Array) -> Array:
        """`rows @ matrix`"""
        products = np.empty((len(rows), self.width), np.float32)
        multiply_all(np.ascontiguousarray(rows, np.float32), self.panels, self.grid, *self.room(), products)
        return products


def weighted_rows(shares: Array, table: Array, rows: Array) -> Array:
    """For each row of `rows`, the sum of those rows of the table times their shares."""
    sums = np.zeros((len(rows), table.shape[1]), np.float32)
    add_rows(*_typed(shares, rows), np.ascontiguousarray(table, np.float32), sums)
    return sums


def weighted_nibbles(shares: Array, table: Array, rows: Array) -> Array:
    """The same, where a row is the low halves of its bytes and then the high ones, less 8. Rows past the end are 0."""
    sums = np.zeros((len(rows), 2 * table.shape[1]), np.float32)
    table = table.view()
    table.flags.writeable = False  # one type for the kernel, wherever the table came from
    add_nibbles(*_typed(shares, rows), table, sums)
    return sums


def compile_kernels() -> None:
    nothing = np.zeros((0, 2), np.float32)
    GridMatrix(np.zeros((2, 1)), 1).times(nothing)
    weighted_rows(nothing, nothing, nothing)
    weighted_nibbles(nothing, nothing.astype(np.uint8), nothing)


def _typed(shares: Array, rows: Array) -> tuple[Array, Array]:
    return np.ascontiguousarray(shares, np.float32), np.ascontiguousarray(rows, np.uint32)


@kernel
def multiply_all(rows, panels, grid, factors, whole, products):
    scale = np.float32(1) / (grid * grid)
    for first in range(0, len(rows), ROWS_AT_ONCE):
        for row in range(multiply(rows[first:], panels, grid, factors, whole)):
            source = whole[row]
            target = products[first + row]
            for column in range(np.uint64(len(target))):
                target[column] = np.float32(source[column]) * scale


@step
def multiply(rows, panels, grid, factors, products):
    """The first rows' products, in units of the grid's square. Returns how many rows those are."""
    count = min(len(rows), ROWS_AT_ONCE)
    for row in range(count):
        source = rows[row]
        target = factors[row]
        for column in range(np.uint64(len(source))):
            target[column] = np.int32(source[column] * grid)
    height = panels.shape[1]
    for panel in range(len(panels)):
        for row in range(0, count, 4):
            pairs = lanes.array_at(factors[row].ctypes.data, 4 * height, np.int32)
            first = second = third = fourth = lanes.filled(np.int32(0))
            for pair in range(height):
                first = lanes.add_pairs(panels[panel], pair, pairs[np.uint64(pair)], first)
                second = lanes.add_pairs(panels[panel], pair, pairs[np.uint64(height + pair)], second)
                third = lanes.add_pairs(panels[panel], pair, pairs[np.uint64(2 * height + pair)], third)
                fourth = lanes.add_pairs(panels[panel], pair, pairs[np.uint64(3 * height + pair)], fourth)
            lanes.store(products[row], panel, first)
            lanes.store(products[row + 1], panel, second)
            lanes.store(products[row + 2], panel, third)
            lanes.store(products[row + 3], panel, fourth)
    return count


@kernel
def add_rows(shares, rows, table, sums):
    for at in range(len(rows)):
        target = sums[at]
        for slot in range(rows.shape[1]):
            share = shares[at, slot]
            source = table[rows[at, slot]]
            for column in range(np.uint64(len(target))):
                target[column] += share * source[column]


@kernel
def add_nibbles(shares, rows, table, sums):
    width = table.shape[1]
    for at in range(len(rows)):
        for coming in rows[min(at + 2, len(rows) - 1)]:
            for offset in range(0, width + 1, CACHE_LINE):
                lanes.prefetch(table.ctypes.data + np.uintp(coming * width + offset))
        low = sums[at, :width]
        high = sums[at, width:]
        for slot in range(rows.shape[1]):
            share = shares[at, slot]
            if not share or rows[at, slot] >= len(table):
                continue
            source = table[rows[at, slot]]
            for column in range(np.uint64(width)):
                low[column] += share * np.float32(np.int8((source[column] & 15) - _NIBBLE_ZERO))
                high[column] += share * np.float32(np.int8((source[column] >> 4) - _NIBBLE_ZERO))
