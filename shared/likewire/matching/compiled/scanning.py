"""Some codes against every tile.

It follows the rule in `likewire.matching.interest`, in whole numbers, so it gives just what the plain scorer gives.
"""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

from typing import NamedTuple

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import CACHE_LINE, FEW, LANES, MANY, MOST_IN_PAIR
from likewire.matching.compiled.tile import (
    ALLOWED_KEY,
    EXCLUSION_ROW,
    ROW_BYTES,
    VECTOR_ROW,
    VECTOR_SHIFT,
    bucket_of,
    distance_of,
    opened,
    row_of,
)
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import ADDED, LEVEL_BITS, NO_TOPIC

# A code's matches in one tile at one level: a mask of their lanes, and where their margins start.
HIT = np.dtype([("code", "u2"), ("level", "u2"), ("tile", "u4"), ("mask", "u4"), ("first", "u4")])
# Two terms, each with what finds its key's row in any tile.
PAIR = np.dtype([("tags", "u4", 2), *((name, "u2", 2) for name in ("buckets", "distances", "factors"))])
# An unsigned index is not checked for counting from the end.
_ONE = np.uint64(1)
_MOST_FETCHED = 64  # cache lines of the next tile, for each code scored


class Batch(NamedTuple):
    """Codes that have a topic, in runs whose topics open the same gates.

    A code's points are its vector's and a sum of terms, each a key's row times a factor. Its terms are in the order of
    their levels, and in pairs.
    """

    topics: Array  # codes by levels
    vectors: Array  # codes by fours
    run_starts: Array
    run_gates: Array  # runs by first and later
    term_starts: Array  # of pairs: one for each code and level, and the end
    pairs: Array
    own_keywords: Array  # codes by levels
    excess: Array  # what VECTOR_SHIFT adds to a product
    large: Array  # whether a vector is beyond MOST_IN_PAIR


class Found(NamedTuple):
    hits: Array
    margins: Array  # empty if no scores are wanted
    counts: Array  # of tiles done, hits and matches


@kernel
def list_terms(batch, keys, confidences, starts, words, marks, strengths, with_topics, with_added):
    """Fill in the last five of the batch, which start as zeros."""
    codes, levels = batch.topics.shape
    term = 0
    for code in range(codes):
        _measure_vector(batch, code)
        confidence = 0
        for level in range(levels if with_topics else 0):
            confidence += confidences[code, level]
            if batch.topics[code, level] != NO_TOPIC:
                # A topic's row holds only what it differs by from the weight of other topics.
                term = _add_term(batch, term, keys.topic + batch.topics[code, level], confidences[code, level])
        term = _add_term(batch, term, keys.other_topics, confidence)
        for level in range(levels):
            for at in range(starts[code], starts[code + 1]):
                own = marks[at] < ADDED
                if marks[at] & LEVEL_BITS == level and (own or with_added):
                    term = _add_term(batch, term, (keys.word if own else keys.added) + words[at], strengths[at])
                    batch.own_keywords[code, level] += own
            term += term & 1
            batch.term_starts[code * levels + level + 1] = term // 2


@step
def _measure_vector(batch, code):
    numbers = lanes.array_at(batch.vectors[code].ctypes.data, 4 * batch.vectors.shape[1], np.int8)
    total = largest = np.int32(0)
    for pair in range(len(numbers) // 2):
        one = np.int32(numbers[np.uint64(2 * pair)])
        other = np.int32(numbers[np.uint64(2 * pair + 1)])
        total = np.int32(total + one + other)
        largest = max(largest, np.int32(abs(one + other)))
    batch.excess[code] = VECTOR_SHIFT * total
    batch.large[code] = largest > MOST_IN_PAIR


@step
def _tag_of(key):
    """Twice over, since 32 bits are spread over a register as they are loaded, and 16 are not."""
    return np.uint32((key & 0xFFFF) * 0x10001)


@step
def _add_term(batch, term, key, factor):
    pair = batch.pairs[term >> 1]
    pair.buckets[term & 1] = bucket_of(key)
    pair.distances[term & 1] = distance_of(key)
    pair.tags[term & 1] = _tag_of(key)
    pair.factors[term & 1] = factor
    return term + (factor != 0)


@kernel
def scan(summaries, batch, found, chosen, points):
    """Go on through the tiles for as long as `found` has room."""
    number = found.counts[0]
    hits = np.uint64(found.counts[1])
    matches = np.uint64(found.counts[2])
    while number < len(summaries):
        summary = summaries[number]
        count = _choose(summary, batch, chosen)
        if np.int64(hits) + count * batch.topics.shape[1] >= len(found.hits):
            break
        if 0 < len(found.margins) <= np.int64(matches) + count * LANES:
            break
        number += 1
        if not count:
            continue
        tile = opened(summary, batch.vectors.shape[1])
        coming = opened(summaries[min(number, len(summaries) - 1)], batch.vectors.shape[1])
        ahead = coming.address
        lines = np.int64(coming.table + np.uintp(ROW_BYTES) * coming.rows - ahead) // (CACHE_LINE * count) + 1
        lines = lines if lines <= _MOST_FETCHED else 0
        topic = NO_TOPIC
        allowed = _allowing(tile, topic)
        for first in range(0, count, MANY):
            some = chosen[first : min(first + MANY, count)]
            _multiply(tile, batch, some, points)
            for _ in range(lines * len(some)):
                lanes.prefetch(ahead)
                ahead += np.uintp(CACHE_LINE)
            for at in range(len(some)):
                code = np.uint64(some[at])
                if batch.topics[code, 0] != topic:
                    topic = batch.topics[code, 0]
                    allowed = _allowing(tile, topic)
                hits, matches = _judge(
                    summary, number - 1, tile, batch, code, allowed, points, at, found, hits, matches
                )
    found.counts[0] = number
    found.counts[1] = hits
    found.counts[2] = matches


@step
def _choose(summary, batch, chosen):
    """List the codes that the tile's gates let through."""
    count = np.uint64(0)
    for run in range(np.uint64(len(batch.run_gates))):
        if batch.run_gates[run, 0] & summary.first_gate | batch.run_gates[run, 1] & summary.later_gate:
            for code in range(batch.run_starts[run], batch.run_starts[run + _ONE]):
                chosen[count] = code
                count += _ONE
    return np.int64(count)


@step
def _multiply(tile, batch, codes, products):
    """Of the vectors. More codes are read than there are, so any must follow these."""
    vectors = lanes.rows_at(tile.address + np.uintp(ROW_BYTES * VECTOR_ROW))
    large = False
    for code in codes:
        large |= batch.large[code]
    if len(codes) > FEW and not large:
        lanes.multiply_small_fours(vectors, batch.vectors, codes, products, 0, 1)
    else:
        for first in range(0, len(codes), FEW):
            lanes.multiply_few_fours(vectors, batch.vectors, codes[first:], products, first, 1)


@step
def _allowing(tile, topic):
    key = ALLOWED_KEY + topic
    return lanes.equal_to(row_of(tile, bucket_of(key), distance_of(key)), _tag_of(key))


@step
def _add_terms(tile, batch, cell, sums):
    """Those of one code and level."""
    for at in range(batch.term_starts[cell], batch.term_starts[cell + _ONE]):
        pair = batch.pairs[at]
        row = row_of(tile, pair.buckets[0], pair.distances[0])
        other_row = row_of(tile, pair.buckets[1], pair.distances[1])
        factors = lanes.array_at(pair.factors.ctypes.data, 1, np.int32)[0]
        sums = lanes.add_two_rows(row, pair.tags[0], other_row, pair.tags[1], factors, sums)
    return sums


@step
def _judge(summary, number, tile, batch, code, allowed, points, own_row, found, hits, matches):
    """Go through the levels, from the product of the vectors and the lanes that allow the first topic."""
    rows = lanes.rows_at(tile.address)
    sums = lanes.less(lanes.load(points, own_row), lanes.filled(batch.excess[code]))
    levels = np.uint64(batch.topics.shape[1])
    level = np.uint64(0)
    searching = summary.reaching[0]
    while True:
        sums = _add_terms(tile, batch, code * levels + level, sums)
        thresholds = lanes.load(rows, level)
        reached = searching & (allowed | summary.ungated) & lanes.at_least(sums, thresholds)

        # Written in any case, and kept only if there is a match: a branch here would often be guessed wrong.
        hit = found.hits[hits]
        hit.code = code
        hit.level = level
        hit.tile = number
        hit.mask = reached
        hit.first = matches
        if len(found.margins):
            lanes.store(points, own_row, lanes.less(sums, thresholds))
            lanes.write_chosen(points, own_row, reached, found.margins, matches)
        hits += np.uint64(reached != 0)
        matches += np.uint64(lanes.count_bits(reached))

        if level + _ONE == levels or not summary.reaching[level + _ONE]:
            return hits, matches
        spared = lanes.at_least(lanes.load(rows, EXCLUSION_ROW), lanes.filled(batch.own_keywords[code, level]))
        level += _ONE
        searching &= ~reached & (allowed | spared) & summary.reaching[level]
        allowed = _allowing(tile, batch.topics[code, level])
