"""The bits of a code: a set of word numbers, in which a common word costs fewer bits than a rare one.

The numbers are cut into ranges of growing width. From bit 0 up, each word in rising order is a zero for each range
that it lies beyond the word before, a one, and its offset in its range. A code has as few bytes as hold those bits.

A code of 20 bytes has its bits 80 and 81 moved to the end, and ones in their place. No code of the first starter model
has ones there, and all of them have 20 bytes, so each model refuses the other's codes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewire.model_file.ragged import Array, starts_of

WIDTHS = np.array([9, 9, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13, 15, 16])
FIRSTS = starts_of(1 << WIDTHS)
NUMBERS = int(FIRSTS[-1])
MOST_KEYWORDS = 16  # more than fit into any code
LEAST_BUDGET = 4  # room for the dearest word
MARKED_BYTES = 20
_MARK_BYTE = 10
_MARK = 3
_ROW_BYTES = 32  # a code, and room to read eight bytes from anywhere in it
_RANGE_OF_BLOCK = np.repeat(np.arange(len(WIDTHS)), 1 << WIDTHS - WIDTHS[0])
_RANGES = list(zip(FIRSTS[:-1].tolist(), WIDTHS.tolist(), strict=True))
_MOST_READ_SINGLY = 32  # reading in bulk costs as much, however few the codes


def _reading_steps() -> Array:
    """A column for each state and number of zeros that follow. A state is the last word's range, times 65.

    Its rows are the next state, the bits before the offset, the offset's mask, the range's first word, and all bits.
    """
    last, zeros = np.divmod(np.arange(65 * len(WIDTHS)), 65)
    found = last + zeros < len(WIDTHS)
    ranges = last + zeros * found
    widths = WIDTHS[ranges] * found
    firsts = np.where(found, FIRSTS[ranges], -1)
    return np.stack([65 * ranges, (zeros + 1) * found, (1 << widths) - 1, firsts, (zeros + 1 + widths) * found])


_STEPS = _reading_steps()


class DecodedWords(NamedTuple):
    words: Array  # a row for each code, rising, and then -1
    faults: dict[int, str]


def _ranges(words: Array) -> Array:
    ranges: Array = _RANGE_OF_BLOCK[words >> WIDTHS[0]]
    return ranges


def write(candidates: Array, budget: int) -> list[bytes]:
    """Each row lists words, the best first and then -1. Its code holds them up to the first that does not fit."""
    ranges = _ranges(candidates)
    needed = (1 + WIDTHS[ranges]).cumsum(1) + np.maximum.accumulate(ranges, 1)
    taken = (candidates >= 0) & (needed <= 8 * budget - 2 * (budget == MARKED_BYTES))
    sizes = (np.where(taken, needed, 1).max(1) + 7) >> 3

    words = np.sort(np.where(taken, candidates, NUMBERS - 1))
    ranges = _ranges(words)
    costs = 1 + WIDTHS[ranges]
    places = (costs.cumsum(1) - costs + ranges + 8 * _ROW_BYTES * np.arange(len(words))[:, None])[taken]
    fields = (1 | (words - FIRSTS[ranges]) << 1)[taken] << (places & 7)
    thirds = np.arange(3)[:, None]  # a field touches three bytes at most, and no two fields share a bit
    octets = np.bincount(
        ((places >> 3) + thirds).ravel(), (fields >> 8 * thirds & 0xFF).ravel(), _ROW_BYTES * len(words)
    )
    rows = octets.astype(np.uint8).reshape(-1, _ROW_BYTES)

    marked = sizes == MARKED_BYTES
    rows[marked, MARKED_BYTES - 1] |= rows[marked, _MARK_BYTE] << 6
    rows[marked, _MARK_BYTE] |= _MARK
    codes: list[bytes] = rows.view(f"S{_ROW_BYTES}").ravel().tolist()  # less the zeros that they end in
    [cut] = (rows[np.arange(len(rows)), sizes - 1] == 0).nonzero()
    for row, size in zip(cut.tolist(), sizes[cut].tolist(), strict=True):
        codes[row] = codes[row].ljust(size, b"\0")
    return codes


def read(codes: Sequence[bytes], budget: int) -> DecodedWords:
    if 0 < len(codes) <= _MOST_READ_SINGLY:
        rows = [_read_one(code, budget) for code in codes]
        if None not in rows:
            return DecodedWords(np.array(rows), {})
    return read_in_bulk(codes, budget)


def _read_one(code: bytes, budget: int) -> list[int] | None:
    """The row of a well-formed code. What is wrong with any other is left to `read_in_bulk` to say."""
    if not (isinstance(code, bytes) and 1 <= len(code) <= budget):
        return None
    bits = int.from_bytes(code, "little")
    room = 8 * len(code)
    if len(code) == MARKED_BYTES:
        if code[_MARK_BYTE] & _MARK != _MARK:
            return None
        room -= 2
        bits = (bits ^ (_MARK ^ bits >> room) << 8 * _MARK_BYTE) & (1 << room) - 1
    words: list[int] = []
    number = 0
    used = 0
    while bits:
        opening = (bits & -bits).bit_length()
        number += opening - 1
        if number >= len(_RANGES):
            return None
        first, width = _RANGES[number]
        word = first + (bits >> opening & (1 << width) - 1)
        if words and word <= words[-1]:
            return None
        words.append(word)
        bits >>= opening + width
        used += opening + width
    if used > room or len(code) > max(used + 7 >> 3, 1):
        return None
    return words + [-1] * (MOST_KEYWORDS - len(words))


def read_in_bulk(codes: Sequence[bytes], budget: int) -> DecodedWords:
    sizes = np.fromiter(map(len, codes), np.int64, len(codes))
    misfit = (sizes < 1) | (sizes > budget)
    fitting = [b"" if wrong else code for code, wrong in zip(codes, misfit, strict=True)] if misfit.any() else codes
    rows = np.zeros((len(codes), _ROW_BYTES), np.uint8)
    rows[np.arange(_ROW_BYTES) < (sizes * ~misfit)[:, None]] = np.frombuffer(b"".join(fitting), np.uint8)

    marked = sizes == MARKED_BYTES
    unmarked = marked & (rows[:, _MARK_BYTE] & _MARK != _MARK)
    rows[marked, _MARK_BYTE] = rows[marked, _MARK_BYTE] >> 2 << 2 | rows[marked, MARKED_BYTES - 1] >> 6
    rows[marked, MARKED_BYTES - 1] &= 0x3F

    words, used, overrun = _read_words(rows)
    faults: dict[int, str] = {}
    for wrong, reason in (
        (((words[:, 1:] <= words[:, :-1]) & (words[:, 1:] >= 0)).any(1), "its keywords are out of order"),
        (overrun | (used > 8 * sizes - 2 * marked), "its last keyword is cut short"),
        (sizes > np.maximum(used + 7 >> 3, 1), "it has bytes after its last keyword"),
        (unmarked, "it is a code of another model"),
        (misfit, f"this model's codes have 1 to {budget} bytes"),
    ):
        faults.update(dict.fromkeys(np.flatnonzero(wrong).tolist(), reason))
    return DecodedWords(words, dict(sorted(faults.items())))


def _read_words(rows: Array) -> tuple[Array, Array, Array]:
    """Each row's words, how many bits they take, and whether a set bit is left that begins no word."""
    count = len(rows)
    windows = np.ndarray(max(rows.size - 7, 0), "<i8", rows, strides=(1,))  # the 64 bits that start at each byte
    origins = 8 * _ROW_BYTES * np.arange(count)
    places = origins.copy()
    state = np.zeros(count, np.int64)
    words = np.full((MOST_KEYWORDS, count), -1)
    for slot in range(MOST_KEYWORDS):
        bits = windows[places >> 3] >> (places & 7)
        step = state + np.bitwise_count((~bits & bits - 1).view(np.uint64))
        state, to_offset, mask, first, length = _STEPS.take(step, 1)
        if not np.count_nonzero(length):
            break
        words[slot] = first + (bits >> to_offset & mask)
        places += length
    used = places - origins
    # A shift by 64 or more leaves 0.
    later = rows.view("<u8").T >> np.maximum(used - 64 * np.arange(_ROW_BYTES // 8)[:, None], 0).astype(np.uint64)
    overrun = later.any(0)
    return words.T, used, overrun
