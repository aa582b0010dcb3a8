"""Products of matrices whose sums are exact, so that numpy's give the same bits."""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import CACHE_LINE, LANES, MANY, aligned_rows
from likewire.model_file.ragged import Array

ROWS_AT_ONCE = 32  # whose products stay in the cache
_EACH_ROW = np.arange(ROWS_AT_ONCE, dtype=np.uint32)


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
        factors = np.empty((ROWS_AT_ONCE, self.panels.shape[1]), np.int32)
        return factors, aligned_rows(ROWS_AT_ONCE * len(self.panels)).reshape(ROWS_AT_ONCE, -1)

    def times(self, rows: Array) -> Array:
        """`rows @ matrix`"""
        products = np.empty((len(rows), self.width), np.float32)
        multiply_all(np.ascontiguousarray(rows, np.float32), self.panels, self.grid, *self.room(), products)
        return products


def weighted_rows(shares: Array, table: Array, rows: Array) -> Array:
    """For each row of `rows`, the sum of those rows of the table times their shares. Its width is whole LANES."""
    sums = np.empty((len(rows), table.shape[1]), np.float32)
    add_rows(*_typed(shares, rows), np.ascontiguousarray(table, np.float32), sums)
    return sums


def weighted_nibbles(shares: Array, table: Array, rows: Array) -> Array:
    """The same, where a row is the low halves of its bytes and then the high ones, less 8. Rows past the end are 0."""
    sums = np.empty((len(rows), 2 * table.shape[1]), np.float32)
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
        target = lanes.array_at(factors[row].ctypes.data, len(source), np.int16)
        for column in range(np.uint64(len(source))):
            target[column] = np.int32(source[column] * grid)
    for panel in range(len(panels)):
        for row in range(0, count, MANY):
            first = row * len(panels) + panel
            lanes.multiply_pairs(panels[panel], factors, _EACH_ROW[row:], products, first, len(panels))
    return count


@kernel
def add_rows(shares, rows, table, sums):
    for at in range(len(rows)):
        for part in range(table.shape[1] // LANES):
            total = lanes.filled(np.int32(0))
            for slot in range(rows.shape[1]):
                total = lanes.add_floats(table[rows[at, slot]], part, shares[at, slot], total)
            lanes.store(sums[at], part, total)


@kernel
def add_nibbles(shares, rows, table, sums):
    width = table.shape[1]
    for at in range(len(rows)):
        for coming in rows[min(at + 2, len(rows) - 1)]:
            for offset in range(0, width + 1, CACHE_LINE):
                lanes.prefetch(table.ctypes.data + np.uintp(coming * width + offset))
        for part in range(width // LANES):
            low = high = lanes.filled(np.int32(0))
            for slot in range(rows.shape[1]):
                share = shares[at, slot] if rows[at, slot] < len(table) else np.float32(0)
                source = table.ctypes.data + np.uintp(min(rows[at, slot], len(table) - 1) * width + part * LANES)
                low = lanes.add_nibbles(source, 0, share, low)
                high = lanes.add_nibbles(source, 4, share, high)
            lanes.store(sums[at], part, low)
            lanes.store(sums[at], width // LANES + part, high)
