"""From hits, which come tile by tile, to matches in the order of rows and columns.

Nothing is compared. A row's columns are marked in a bitmap, and a column's place is the number of marks before it.
"""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

from typing import NamedTuple

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import CACHE_LINE, LANES
from likewire.matching.compiled.scanning import HIT
from likewire.model_file.ragged import Array

_ONE = np.uint64(1)
_WORD = np.uint64(64)
_AHEAD = 8  # hits, whose margins lie all over memory


class Room(NamedTuple):
    hit_starts: Array
    hits: Array  # by row
    listed: Array  # the columns of one row's matches, in the order of its hits
    marks: Array
    before: Array  # the place of the first mark in each word of the bitmap

    @staticmethod
    def blank(codes: int, hits: int, interests: int, columns: int) -> "Room":
        words = columns // 64 + 1
        bitmap = np.zeros(words, np.uint64), np.empty(words, np.uint64)
        return Room(np.zeros(codes + 2, np.int64), np.empty(hits, HIT), np.empty(interests + LANES, np.int32), *bitmap)


@kernel
def place(hits, margins, ranks, own_rows, lane_columns, details, room, rows, columns, interests, levels, scores):
    """Write the matches, and return their number. With no room for scores, only rows and columns.

    `own_rows` rise, and `ranks` has the place in them of each code that a hit names.
    """
    _sort_by_row(hits, ranks, room)
    at = np.uint64(0)
    for rank in range(len(own_rows)):
        own = room.hits[room.hit_starts[rank] : room.hit_starts[rank + 1]]
        if not len(own):
            continue
        count = np.uint64(0)
        for hit in own:
            lanes.write_chosen(lane_columns, hit.tile, hit.mask, room.listed, count)
            count += np.uint64(lanes.count_bits(hit.mask))
        end = _mark(room, count, at)
        row = own_rows[rank]
        for match in range(at, end):
            rows[match] = row
        for match in range(count):
            column = room.listed[match]
            columns[_place_of(room, column)] = column
        if len(scores):
            for match in range(at, end):
                scores[match] = -np.inf
            _describe(own, margins, details, room, interests, levels, scores)
        for word in range(len(room.marks)):
            room.marks[word] = 0
        at = end
    return np.int64(at)


@step
def _sort_by_row(hits, ranks, room):
    starts = room.hit_starts
    for hit in hits:
        starts[ranks[hit.code] + 2] += 1
    for rank in range(len(starts) - 1):
        starts[rank + 1] += starts[rank]
    for hit in hits:
        cursor = ranks[hit.code] + 1
        room.hits[starts[cursor]] = hit
        starts[cursor] += 1


@step
def _mark(room, count, at):
    for match in range(count):
        column = np.uint64(np.uint32(room.listed[match]))
        room.marks[column // _WORD] |= _ONE << column % _WORD
    for word in range(np.uint64(len(room.marks))):
        room.before[word] = at
        at += np.uint64(lanes.count_bits(room.marks[word]))
    return at


@step
def _place_of(room, column):
    column = np.uint64(np.uint32(column))
    earlier = room.marks[column // _WORD] & (_ONE << column % _WORD) - _ONE
    return room.before[column // _WORD] + np.uint64(lanes.count_bits(earlier))


@step
def _describe(hits, margins, details, room, interests, levels, scores):
    """Of a profile's interests the one with the highest score decides, and of those the earliest."""
    match = np.uint64(0)
    for number in range(len(hits)):
        coming = margins.ctypes.data + np.uintp(4) * hits[min(number + _AHEAD, len(hits) - 1)].first
        lanes.prefetch(coming)
        lanes.prefetch(coming + np.uintp(CACHE_LINE))
        hit = hits[number]
        mask = np.int64(hit.mask)
        source = np.uint64(hit.first)
        while mask:
            detail = details[hit.tile, np.uint64(lanes.lowest_bit(mask))]
            at = _place_of(room, room.listed[match])
            score = margins[source] * detail.unit + detail.offset
            if score > scores[at] or (score == scores[at] and detail.place < interests[at]):
                scores[at] = score
                interests[at] = detail.place
                levels[at] = hit.level + 1
            mask &= mask - 1
            source += _ONE
            match += _ONE
