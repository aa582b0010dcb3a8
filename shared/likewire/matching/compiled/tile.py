"""A tile: up to LANES interests side by side, one in each lane, in a block of memory that never changes.

It starts with rows of 32-bit numbers: the thresholds, the most own keywords that do not end a search, and the vectors
in fours. Then come the displacements and the table, in 16 bits.

The table is sparse, and packed by row displacement. It has the weights of each key: an allowed topic, a weighted
topic, a word or an added word. Keys share a row wherever their lanes differ. A row is LANES tags and then LANES
weights, and a tag, which is the low half of a key, says whose the weight is. So any key's weights for all lanes are
read with no search and no branch. Keys with one tag share a displacement, and so never a row.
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

EXCLUSION_ROW = MOST_LEVELS
VECTOR_ROW = EXCLUSION_ROW + 1
ROW_BYTES = 4 * LANES
BUCKETS = 2048  # keys that are equal modulo this share a displacement
VECTOR_SHIFT = 128  # added to the numbers of an interest's vector, which must be unsigned
MOST_ROWS = 65_000  # of the table; first fit never needs so many for one interest
ALLOWED_KEY = 2  # of topic 0. NO_TOPIC's is the one before, and an empty cell's tag is 0
EVERY_TOPIC = np.uint64((1 << 64) - 1)
_NEVER = np.iinfo(np.int32).max
_SIZE_CLASSES = np.array([1 << 30, 24, 16, 12, 8, 6, 5, 4, 3, 2, 1])  # entries of a bucket
_STRIDE = 56  # bits that one unaligned read gives for sure
_SPARE_BYTES = 96  # so that first fit may look a stride and the greatest distance past the last row

# What the search must know of a tile. A mask has a bit for each lane, and gates are as in `ScorerTable`.
SUMMARY = np.dtype(
    [
        ("address", "u8"),
        ("rows", "u8"),  # of the table, whose first is empty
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
    """Where a tile is put together."""

    head: Array
    displacements: Array
    table: Array
    entries: Array  # the table's cells that are in use, each a key, a position in the row and a weight
    by_bucket: Array
    bucket_starts: Array
    taken: Array  # for each position, a bit for each row

    @staticmethod
    def blank(fours: int, entries: int) -> "Draft":
        return Draft(
            np.empty((VECTOR_ROW + fours, LANES), np.int32),
            np.empty(BUCKETS, np.uint16),
            np.empty((MOST_ROWS, 2, LANES), np.uint16),
            *np.empty((2, entries, 3), np.int32),
            np.empty(BUCKETS + 2, np.int32),
            np.empty((LANES, MOST_ROWS // 8 + _SPARE_BYTES), np.uint8),
        )

    def finished(self, rows: int) -> Array:
        parts = [self.head.view(np.uint16).ravel(), self.displacements, self.table[:rows].ravel()]
        tile = lanes.aligned_rows(sum(part.nbytes for part in parts) // ROW_BYTES)
        np.concatenate(parts, out=tile.view(np.uint16).ravel())
        return tile


class OpenTile(NamedTuple):
    """Where a tile's parts are in memory."""

    address: int
    displacements: int
    table: int
    rows: int


@step
def opened(summary, fours):
    displacements = summary.address + np.uintp(ROW_BYTES * (VECTOR_ROW + fours))
    return OpenTile(summary.address, displacements, displacements + np.uintp(2 * BUCKETS), summary.rows)


@step
def row_of(tile, bucket, distance):
    """The address of a key's row. That of a key which the tile lacks may be the empty row."""
    displacement = lanes.array_at(tile.displacements, BUCKETS, np.uint16)[bucket]
    row = np.int64(np.uint16(displacement + distance))
    inside = row - np.int64(tile.rows) >> 63  # `min` may become a branch, which is often guessed wrong
    return tile.table + np.uintp(ROW_BYTES * (row & inside))


@step
def bucket_of(key):
    return np.uint32(key & BUCKETS - 1)


@step
def distance_of(key):
    """Of its row from its bucket's displacement."""
    return np.uint32(np.uint32(key) // BUCKETS)


@step
def _gate(header, cells):
    gate = np.uint64(0) if header.gated else EVERY_TOPIC
    for at in range(header.start, header.vector):
        gate |= np.uint64(1) << np.uint64(cells[at] & 63)
    return gate


@kernel
def survey(addresses, places, gates, sizes):
    """Fill in the gates of these interests, given their records, and the most entries that each has."""
    for member in range(len(places)):
        header = lanes.array_at(addresses[member], 1, HEADER)[places[member]]
        cells = lanes.array_at(addresses[member], header.end, np.int32)
        gates[member] = _gate(header, cells)
        sizes[member] = header.end - header.start + header.extend * (header.end - header.words) + 2


@kernel
def draft_tile(addresses, places, keys, draft, summaries, details):
    """Put the interests into the draft and fill in the first summary. Returns whether they fit."""
    summary = summaries[0]
    for row in range(len(draft.head)):
        lanes.store(draft.head, row, lanes.filled(np.int32(0)))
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
            draft.head[level, lane] = header.thresholds[level]
            summary.reaching[level] |= 1 << lane
        draft.head[EXCLUSION_ROW, lane] = header.exclusion - 1 if header.exclusion else _NEVER
        for four in range(header.topics - header.vector):
            draft.head[VECTOR_ROW + four, lane] = cells[header.vector + four] ^ VECTOR_SHIFT * 0x01010101
        count = _list_entries(header, cells, lane, keys, draft.entries, count)
    _sort_by_bucket(draft, count)
    rows = _pack(draft)
    summary.rows = rows
    return rows < len(draft.table)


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
    entries[count, 1] = position
    entries[count, 2] = weight
    return count + (weight != 0)


@step
def _sort_by_bucket(draft, count):
    starts = draft.bucket_starts
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for entry in range(count):
        starts[bucket_of(draft.entries[entry, 0]) + 2] += 1
    for bucket in range(BUCKETS):
        starts[bucket + 2] += starts[bucket + 1]
    for entry in range(count):
        cursor = bucket_of(draft.entries[entry, 0]) + 1
        for field in range(3):
            draft.by_bucket[starts[cursor], field] = draft.entries[entry, field]
        starts[cursor] += 1


@step
def _pack(draft):
    """First fit, the fullest buckets first. Returns how many rows it needs."""
    starts = draft.bucket_starts
    for bucket in range(BUCKETS):
        draft.displacements[bucket] = 0
    for position in range(LANES):
        bits = draft.taken[position]
        for at in range(np.uint64(len(bits))):
            bits[at] = 0
    rows = 1
    _clear_row(draft, 0)
    for size_class in range(1, len(_SIZE_CLASSES)):
        for bucket in range(BUCKETS):
            if not _SIZE_CLASSES[size_class] <= starts[bucket + 1] - starts[bucket] < _SIZE_CLASSES[size_class - 1]:
                continue
            own = draft.by_bucket[starts[bucket] : starts[bucket + 1]]
            nearest = furthest = np.int64(distance_of(own[0, 0]))
            for entry in range(len(own)):
                nearest = min(nearest, distance_of(own[entry, 0]))
                furthest = max(furthest, distance_of(own[entry, 0]))
            displacement = _first_fit(draft.taken, own, 1 - nearest)
            if displacement + furthest + 1 >= len(draft.table):
                return len(draft.table)
            while rows <= displacement + furthest:
                _clear_row(draft, rows)
                rows += 1
            draft.displacements[bucket] = displacement
            for entry in range(len(own)):
                row = displacement + distance_of(own[entry, 0])
                draft.taken[own[entry, 1], row >> 3] |= 1 << (row & 7)
                draft.table[row, 0, own[entry, 1]] = own[entry, 0]
                draft.table[row, 1, own[entry, 1]] = own[entry, 2]
    return rows


@step
def _clear_row(draft, row):
    for position in range(LANES):
        draft.table[row, 0, position] = 0
        draft.table[row, 1, position] = 0


@step
def _first_fit(taken, own, displacement):
    """The least displacement from this one on that puts all the entries on free cells."""
    while True:
        free = (1 << _STRIDE) - 1
        for entry in range(len(own)):
            row = displacement + distance_of(own[entry, 0])
            address = taken[own[entry, 1]].ctypes.data + np.uintp(row >> 3)
            free &= ~lanes.array_at(address, 1, np.int64)[0] >> (row & 7)
        if free:
            return displacement + lanes.lowest_bit(free)
        displacement += _STRIDE
