"""A tile: up to LANES interests side by side, one in each lane, in a block of memory that never changes.

It starts with rows of 32-bit numbers: the thresholds, what takes VECTOR_SHIFT out of a product again, the most own
keywords that do not end a search, and the vectors in fours. Then come the displacements, tags and weights, in 16 bits.

Those three are a sparse table, packed by row displacement. It has a row for each key: an allowed topic, a weighted
topic, a word or an added word. Rows overlap wherever their empty cells let them, and a cell's tag, which is the low
half of its key, says whose it is. So any key's weights for all lanes are read with no search and no branch. Keys with
one tag share a displacement, and their rows lie apart.
"""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

from typing import NamedTuple

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import LANES, PLACES
from likewire.matching.records import HEADER, KEY_BITS, KEY_MASK
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import MOST_LEVELS

BIAS_ROW = MOST_LEVELS
EXCLUSION_ROW = BIAS_ROW + 1
VECTOR_ROW = EXCLUSION_ROW + 1
ROW_BYTES = 4 * LANES
BUCKETS = 64 * LANES  # keys that are equal modulo this share a displacement
VECTOR_SHIFT = 128  # added to the numbers of a code's vector, which must be unsigned
MOST_CELLS = 0x10000 - 2 * LANES
ALLOWED_KEY = 2  # of topic 0. NO_TOPIC's is the one before, and an empty cell's tag is 0
EVERY_TOPIC = np.uint64((1 << 64) - 1)
_NEVER = np.iinfo(np.int32).max

# What the search must know of a tile. A mask has a bit for each lane, and gates are as in `ScorerTable`.
SUMMARY = np.dtype(
    [
        ("address", "u8"),
        ("cells", "u8"),  # a row of empty ones follows them
        ("first_gate", "u8"),
        ("later_gate", "u8"),
        ("reaching", "i8", MOST_LEVELS),  # for each level, the interests that have it
        ("ungated", "i8"),
        ("weighs_topics", "i8"),
    ]
)
DETAIL = np.dtype([("unit", "f8"), ("offset", "f8"), ("place", "i8")])  # of a lane; the last is among its profile's


class Keys(NamedTuple):
    """The first key of each kind."""

    topic: int
    other_topics: int
    word: int
    added: int

    @staticmethod
    def of(topics: int, words: int) -> "Keys":
        topic = ALLOWED_KEY + topics
        return Keys(topic, topic + topics, topic + topics + 1, topic + topics + 1 + words)


class Draft(NamedTuple):
    """Where a tile is put together. Its entries are the cells in use, each with a key, a position and a weight."""

    rows: Array
    entries: Array
    by_bucket: Array
    bucket_starts: Array
    taken: Array  # a bit for each cell
    displacements: Array
    tags: Array
    weights: Array

    @staticmethod
    def blank(fours: int, entries: int) -> "Draft":
        return Draft(
            np.empty((VECTOR_ROW + fours, LANES), np.int32),
            *np.empty((2, entries, 3), np.int32),
            np.empty(BUCKETS + 2, np.int32),
            np.empty(MOST_CELLS // 32, np.uint64),
            *np.empty((3, 0x10000), np.uint16),
        )

    def finished(self, cells: int) -> Array:
        parts = [self.rows.view(np.uint16).ravel(), self.displacements[:BUCKETS]]
        parts += [self.tags[: cells + LANES], self.weights[: cells + LANES]]
        tile = lanes.aligned_rows(sum(part.nbytes for part in parts) // ROW_BYTES)
        np.concatenate(parts, out=tile.view(np.uint16).ravel())
        return tile


class OpenTile(NamedTuple):
    """Where a tile's parts are in memory."""

    address: int
    displacements: int
    tags: int
    to_weights: int  # from a cell's tag
    cells: int


@step
def opened(summary, fours):
    displacements = summary.address + np.uintp(ROW_BYTES * (VECTOR_ROW + fours))
    to_weights = np.uintp(2) * (summary.cells + np.uintp(LANES))
    return OpenTile(summary.address, displacements, displacements + np.uintp(2 * BUCKETS), to_weights, summary.cells)


@step
def row_of(tile, key):
    """The address of the tags of a key's row. That of a key which the tile lacks may be the empty row."""
    displacement = lanes.array_at(tile.displacements, BUCKETS, np.uint16)[np.uint64(key) % np.uint64(BUCKETS)]
    return tile.tags + np.uintp(2) * min(np.uint64(np.uint16(displacement + _distance(key))), tile.cells)


@step
def _distance(key):
    return np.uint64(key) // np.uint64(BUCKETS) * np.uint64(LANES)


@step
def _gate(header, cells):
    gate = np.uint64(0) if header.gated else EVERY_TOPIC
    for at in range(header.start, header.vector):
        gate |= np.uint64(1) << np.uint64(cells[at] & 63)
    return gate


@kernel
def survey(addresses, places, gates):
    """Fill in the gates of these interests, given their records. Returns the most entries that one has."""
    most = 0
    for member in range(len(places)):
        header = lanes.array_at(addresses[member], 1, HEADER)[places[member]]
        cells = lanes.array_at(addresses[member], header.end, np.int32)
        gates[member] = _gate(header, cells)
        most = max(most, 2 * (header.end - header.start) + 1)
    return most


@kernel
def draft_tile(addresses, places, keys, draft, summaries, details):
    """Put the interests into the draft and fill in the first summary. Returns whether they fit."""
    summary = summaries[0]
    for row in range(len(draft.rows)):
        lanes.store(draft.rows, row, lanes.filled(np.int32(0)))
    count = 0
    for lane in range(len(places)):
        header = lanes.array_at(addresses[lane], 1, HEADER)[places[lane]]
        cells = lanes.array_at(addresses[lane], header.end, np.int32)
        gate = _gate(header, cells)
        summary.first_gate |= gate
        summary.later_gate |= gate if header.levels > 1 else np.uint64(0)
        summary.ungated |= (1 - header.gated) << lane
        summary.weighs_topics |= header.other_topics_weight != 0 or header.words > header.topics
        details[lane].unit = header.unit
        details[lane].offset = header.offset
        details[lane].place = places[lane]
        for level in range(header.levels):
            draft.rows[level, lane] = header.thresholds[level]
            summary.reaching[level] |= 1 << lane
        draft.rows[BIAS_ROW, lane] = -VECTOR_SHIFT * header.vector_sum
        draft.rows[EXCLUSION_ROW, lane] = header.exclusion - 1 if header.exclusion else _NEVER
        for four in range(header.topics - header.vector):
            draft.rows[VECTOR_ROW + four, lane] = cells[header.vector + four]
        count = _list_entries(header, cells, lane, keys, draft.entries, count)
    _sort_by_bucket(draft, count)
    cells_used = _pack(draft)
    summary.cells = cells_used
    return cells_used <= MOST_CELLS


@step
def _list_entries(header, cells, lane, keys, entries, count):
    other = header.other_topics_weight
    count = _enter(entries, count, keys.other_topics, PLACES[lane], other)
    for at in range(header.start, header.vector):
        count = _enter(entries, count, ALLOWED_KEY + cells[at], lane, 1)
    for at in range(header.topics, header.words):
        count = _enter(
            entries, count, keys.topic + (cells[at] & KEY_MASK), PLACES[lane], (cells[at] >> KEY_BITS) - other
        )
    for extended in range(1 + header.extend):
        first = keys.added if extended else keys.word
        for at in range(header.words, header.end):
            count = _enter(entries, count, first + (cells[at] & KEY_MASK), PLACES[lane], cells[at] >> KEY_BITS)
    return count


@step
def _enter(entries, count, key, position, weight):
    entries[count, 0] = key
    entries[count, 1] = np.int64(_distance(key)) + np.int64(position)
    entries[count, 2] = weight
    return count + (weight != 0)


@step
def _sort_by_bucket(draft, count):
    starts = draft.bucket_starts
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for entry in range(count):
        starts[(draft.entries[entry, 0] & BUCKETS - 1) + 2] += 1
    for bucket in range(BUCKETS):
        starts[bucket + 2] += starts[bucket + 1]
    for entry in range(count):
        cursor = (draft.entries[entry, 0] & BUCKETS - 1) + 1
        for field in range(3):
            draft.by_bucket[starts[cursor], field] = draft.entries[entry, field]
        starts[cursor] += 1


_SIZE_CLASSES = np.array([1 << 30, 24, 16, 12, 8, 6, 5, 4, 3, 2, 1])
_STRIDE = 56  # bits that one unaligned read gives for sure


@step
def _pack(draft):
    """First fit, the fullest buckets first. Returns how many cells are used, in whole rows."""
    starts = draft.bucket_starts
    for word in range(len(draft.taken)):
        draft.taken[word] = 0
    for bucket in range(BUCKETS):
        draft.displacements[bucket] = 0
    cleared = _clear(draft, 0, 0)
    taken = lanes.array_at(draft.taken.ctypes.data, 8 * len(draft.taken), np.uint8)
    for size_class in range(1, len(_SIZE_CLASSES)):
        fitted = 0  # where the last bucket of about this size went; little fits far before that
        for bucket in range(BUCKETS):
            if not _SIZE_CLASSES[size_class] <= starts[bucket + 1] - starts[bucket] < _SIZE_CLASSES[size_class - 1]:
                continue
            own = draft.by_bucket[starts[bucket] : starts[bucket + 1]]
            lowest = highest = own[0, 1]
            for entry in range(len(own)):
                lowest = min(lowest, own[entry, 1])
                highest = max(highest, own[entry, 1])
            # A row must not start before the first cell.
            fitted = _first_fit(taken, own, lowest, max(fitted - 4 * _STRIDE, LANES))
            end = fitted + highest - lowest + 1
            if end > MOST_CELLS:
                return end
            cleared = _clear(draft, cleared, end)
            draft.displacements[bucket] = fitted - lowest
            for entry in range(len(own)):
                cell = fitted - lowest + own[entry, 1]
                taken[cell >> 3] |= 1 << (cell & 7)
                draft.tags[cell] = own[entry, 0]
                draft.weights[cell] = own[entry, 2]
    return cleared - LANES


@step
def _clear(draft, cleared, end):
    """Empty the cells from `cleared` to a whole row past `end`."""
    wanted = (end + LANES - 1) // LANES * LANES + LANES
    for cell in range(cleared, wanted):
        draft.tags[cell] = 0
        draft.weights[cell] = 0
    return max(cleared, wanted)


@step
def _first_fit(taken, own, lowest, start):
    """The first cell from `start` at which the lowest of the entries can lie, with all on free cells."""
    while True:
        free = (1 << _STRIDE) - 1
        for entry in range(len(own)):
            cell = start + own[entry, 1] - lowest
            free &= ~lanes.array_at(taken.ctypes.data + np.uintp(cell >> 3), 1, np.int64)[0] >> (cell & 7)
        if free:
            return start + lanes.lowest_bit(free)
        start += _STRIDE
