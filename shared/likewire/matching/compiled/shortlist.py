"""For each document, a few of a stream's sampled codes among which its nearest are sure to be.

It ranks them by an estimate in whole numbers and keeps a margin for that estimate's error. What it returns of each are
the exact products of meanings and of wordings, from which `likewire.methods.general.views` works out the likeness.
"""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

from typing import NamedTuple

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.algebra import ROWS_AT_ONCE, GridMatrix, multiply
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import LANES, aligned_rows
from likewire.model_file.ragged import Array

_PARTS = 16  # of the share of meaning
_MARGIN = 64  # above all rounding of a likeness in float32, in an estimate's units
_FOLDED = 128  # columns that a row is folded to, to bound its highest values
_HALVINGS = 10
_FIRST_WIDTH = 40


class _Sample(NamedTuple):
    panels: Array
    grid: np.float32
    starts: Array  # of each word's postings
    codes: Array
    values: Array  # in whole numbers
    meaning_parts: np.int32
    ceiling: np.int32  # an estimate this high may stand for a code that does not count
    wanted: int


class Shortlist:
    """Meanings and wordings have length 1 and lie on the grid. The share of meaning is in sixteenths.

    It lists the `wanted` most alike of those less alike than `same`, and all that may be more so.
    """

    def __init__(
        self, meanings: Array, postings: tuple[Array, Array, Array], grid: float, share: float, same: float, wanted: int
    ) -> None:
        padded = np.pad(meanings, ((0, -len(meanings) % _FOLDED), (0, 0)))
        self.matrix = GridMatrix(padded.T, grid)
        starts, codes, values = postings
        self._sample = _Sample(
            self.matrix.panels,
            self.matrix.grid,
            starts.astype(np.uint32),
            codes.astype(np.uint32),
            (values * grid).astype(np.int32),
            np.int32(share * _PARTS),
            np.int32(same * _PARTS * grid**2 - _MARGIN),
            wanted,
        )

    def of(self, meanings: Array, words: Array, values: Array) -> tuple[Array, Array, Array]:
        """The sampled codes, and the two products with each. Zeros fill the rows.

        `words` are places in the postings' starts, with a row for each document, and `values` are their weights.
        """
        documents = map(np.ascontiguousarray, (meanings, words, values), (np.float32, np.uint32, np.float32))
        scratch = aligned_rows(3 * self.matrix.width // LANES).reshape(3, -1)
        scratch[:] = 0
        arguments = self._sample, *documents, *self.matrix.room(), scratch, aligned_rows(_FOLDED // LANES).ravel()
        width = 0
        needed = max(_FIRST_WIDTH, self._sample.wanted)
        while width < needed:
            width = needed
            codes = np.zeros((len(meanings), width), np.uint32)
            products = np.zeros((2, len(meanings), width), np.float32)
            needed = list_nearest(*arguments, codes, products)
        return codes, products[0], products[1]


def compile_kernels() -> None:
    nothing = np.zeros((0, 2))
    Shortlist(np.zeros((1, 2)), (np.zeros(1), np.zeros(0), np.zeros(0)), 1, 0, 0, 1).of(nothing, nothing, nothing)


@kernel
def list_nearest(sample, meanings, words, values, factors, by_meaning, scratch, maxima, codes, products):
    """Returns the length of the longest list. One that is longer than a row of `codes` is cut short."""
    by_wording = scratch[0]
    estimates = scratch[1]
    listed = scratch[2]
    scale = np.float32(1) / (sample.grid * sample.grid)
    longest = 0
    for first in range(0, len(meanings), ROWS_AT_ONCE):
        for row in range(first, first + multiply(meanings[first:], sample.panels, sample.grid, factors, by_meaning)):
            own = by_meaning[row - first]
            _overlap(sample, words[row], values[row], by_wording)
            _estimate(sample, own, by_wording, estimates, maxima)
            floor = _floor(maxima, sample.ceiling, sample.wanted)
            count = _list_above(estimates, floor - _MARGIN, listed)
            if count > codes.shape[1]:
                count = _trim(sample, estimates, listed, count, maxima)
            longest = max(longest, count)
            for at in range(min(count, codes.shape[1])):
                code = np.uint32(listed[at])
                codes[row, at] = code
                products[0, row, at] = np.float32(own[code]) * scale
                products[1, row, at] = np.float32(by_wording[code]) * scale
            for sampled in range(np.uint64(len(by_wording))):
                by_wording[sampled] = 0
    return longest


@step
def _overlap(sample, words, values, sums):
    for slot in range(len(words)):
        value = np.int32(values[slot] * sample.grid)
        if value:
            for at in range(sample.starts[words[slot]], sample.starts[words[slot] + np.uint32(1)]):
                sums[sample.codes[at]] += value * sample.values[at]


@step
def _estimate(sample, by_meaning, by_wording, estimates, maxima):
    """Fill in the last two. An estimate that reaches the ceiling is among no maxima."""
    meaning_parts = sample.meaning_parts
    wording_parts = np.int32(_PARTS - meaning_parts)
    for column in range(_FOLDED):
        maxima[column] = 0
    for first in range(np.uint64(0), np.uint64(len(estimates)), np.uint64(_FOLDED)):
        for column in range(np.uint64(_FOLDED)):
            code = first + column
            estimate = np.int32(meaning_parts * by_meaning[code] + wording_parts * by_wording[code])
            estimates[code] = estimate
            maxima[column] = max(maxima[column], estimate if estimate < sample.ceiling else np.int32(0))


@step
def _floor(maxima, ceiling, wanted):
    """A value that `wanted` of the maxima reach, and not many more; or 0."""
    floor = 0
    for halving in range(1, _HALVINGS + 1):
        higher = floor + (ceiling >> halving)
        reaching = 0
        for row in range(_FOLDED // LANES):
            reaching += lanes.count_bits(lanes.at_least(lanes.load(maxima, row), lanes.filled(higher)))
        floor = higher if reaching >= wanted else floor
    return floor


@step
def _list_above(estimates, floor, listed):
    count = 0
    least = lanes.filled(max(floor, 1))
    for row in range(0, len(estimates) // LANES, 64 // LANES):
        mask = 0
        for part in range(64 // LANES):
            mask |= lanes.at_least(lanes.load(estimates, row + part), least) << part * LANES
        while mask:
            listed[count] = row * LANES + lanes.lowest_bit(mask)
            mask &= mask - 1
            count += 1
    return count


@step
def _trim(sample, estimates, listed, count, maxima):
    """Shorten a list by the floor of its own estimates, which is closer than that of the folded row."""
    for at in range(_FOLDED):
        estimate = estimates[listed[at]] if at < count else 0
        maxima[at] = estimate if estimate < sample.ceiling else 0
    floor = _floor(maxima, sample.ceiling, sample.wanted) - _MARGIN
    kept = 0
    for at in range(count):
        listed[kept] = listed[at]
        kept += estimates[listed[at]] >= floor
    return kept
