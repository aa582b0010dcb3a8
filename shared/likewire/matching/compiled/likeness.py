"""Documents' likeness to a stream's sampled codes, in 16-bit numbers. `likewire.methods.general.views` defines it."""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import LANES
from likewire.matching.compiled.tables import CODES_AT_ONCE, aligned_rows
from likewire.model_file.ragged import Array

_ROWS_AT_ONCE = 8 * CODES_AT_ONCE  # whose products stay in the cache


class Likeness:
    """Meanings have length 1 and lie on the grid. The postings are the starts, codes and values of each word's."""

    def __init__(self, meanings: Array, postings: tuple[Array, Array, Array], grid: float, share: float, same: float):
        pairs = _in_pairs(meanings, grid, LANES)
        shape = len(pairs) // LANES, pairs.shape[1], LANES
        self._tiles = aligned_rows(pairs.size // LANES, np.int32).reshape(shape)
        self._tiles[:] = pairs.reshape(shape[0], LANES, shape[1]).swapaxes(1, 2)
        self._size = len(meanings)
        self._postings = postings
        self._grid = grid
        self._constants = np.array([grid**-2, share, same], np.float32)

    def of(self, meanings: Array, words: Array, values: Array) -> Array:
        """`words` are places in the postings' starts, with a row for each document, and `values` are their weights."""
        pairs = _in_pairs(meanings, self._grid, CODES_AT_ONCE)
        products = aligned_rows(_ROWS_AT_ONCE * len(self._tiles), np.int32)
        likeness = np.zeros((len(meanings), self._size), np.float32)
        wording = np.ascontiguousarray(words, np.int32), np.ascontiguousarray(values, np.float32)
        compare(self._tiles, pairs, *wording, *self._postings, self._constants, products, likeness)
        return likeness


def compile_kernel() -> None:
    nothing = np.zeros((0, 2), np.float32)
    postings = np.zeros(1, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32)
    Likeness(nothing, postings, 1.0, 0.0, 0.0).of(nothing, nothing, nothing)


def _in_pairs(meanings: Array, grid: float, multiple: int) -> Array:
    """Two numbers to a cell, with rows of zeros up to a multiple."""
    whole = np.zeros((len(meanings) + -len(meanings) % multiple, meanings.shape[1]), np.int16)
    whole[: len(meanings)] = meanings * grid
    return whole.view(np.int32)


@kernel
def compare(tiles, pairs, words, values, starts, codes, posted, constants, products, likeness):
    """Fill in `likeness`, which starts as zeros and first takes the overlaps in wording."""
    scale = constants[0]
    share = constants[1]
    same = constants[2]
    for first in range(0, len(likeness), _ROWS_AT_ONCE):
        end = min(first + _ROWS_AT_ONCE, len(likeness))
        for tile in range(len(tiles)):
            for row in range(first, end, CODES_AT_ONCE):
                _multiply(tiles[tile], pairs[row:], products[(row - first) * len(tiles) + tile :], len(tiles))
        for row in range(first, end):
            own = likeness[row]
            for slot in range(words.shape[1]):
                word = words[row, slot]
                value = values[row, slot]
                for at in range(np.uint64(starts[word]), np.uint64(starts[word + 1] if value else 0)):
                    own[np.uint64(codes[at])] += value * posted[at]
            whole = lanes.array_at(products[(row - first) * len(tiles)].ctypes.data, len(own), np.int32)
            for code in range(np.uint64(len(own))):
                mixed = (np.float32(whole[code]) * scale - own[code]) * share + own[code]
                own[code] = mixed if mixed < same else np.float32(0)


@step
def _multiply(tile, pairs, products, stride):
    first = second = third = fourth = lanes.filled(np.int32(0))
    for pair in range(np.uint64(len(tile))):
        first = lanes.add_pairs(tile, pair, pairs[0, pair], first)
        second = lanes.add_pairs(tile, pair, pairs[1, pair], second)
        third = lanes.add_pairs(tile, pair, pairs[2, pair], third)
        fourth = lanes.add_pairs(tile, pair, pairs[3, pair], fourth)
    lanes.store(products, 0, first)
    lanes.store(products, stride, second)
    lanes.store(products, 2 * stride, third)
    lanes.store(products, 3 * stride, fourth)
