"""Some codes against every tile.

It follows the rule in `likewire.matching.interest`, in whole numbers, so it gives just what the plain scorer gives.
"""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

from typing import NamedTuple

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import CACHE_LINE, LANES
from likewire.matching.compiled.tile import ALLOWED_KEY, BIAS_ROW, EXCLUSION_ROW, VECTOR_ROW, opened, row_of
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import ADDED, LEVEL_BITS, NO_TOPIC

CODES_AT_ONCE = 4  # whose vectors are multiplied together
# A code's matches in one tile at one level: a mask of their lanes, and where their margins start.
HIT = np.dtype([("code", "u2"), ("level", "u2"), ("tile", "u4"), ("mask", "u4"), ("first", "u4")])
# An unsigned index is not checked for counting from the end.
_ONE = np.uint64(1)
_TWO = np.uint64(2)
_STEPS = 6  # pairs of terms in a usual code
_MOST_FETCHED = 8  # cache lines of the next tile, for each of those


class Batch(NamedTuple):
    """Codes that have a topic, in runs whose topics open the same gates.

    A code's points are its vector's and a sum of terms, each a key's row times a factor. Its terms are in the order of
    their levels, and in pairs. The first pair of all is of zeros.
    """

    topics: Array  # codes by levels
    vectors: Array  # codes by fours
    run_starts: Array
    run_gates: Array  # runs by first and later
    term_starts: Array  # of pairs of terms: one for each code and level, and the end
    term_keys: Array
    term_factors: Array
    own_keywords: Array  # codes by levels


class Found(NamedTuple):
    hits: Array
    margins: Array  # empty if no scores are wanted
    counts: Array  # of tiles done, hits and matches


@kernel
def list_terms(batch, keys, confidences, starts, words, marks, strengths, with_topics, with_added):
    """Fill in the last four of the batch, which start as zeros."""
    codes, levels = batch.topics.shape
    term = 2
    batch.term_starts[0] = 1
    for code in range(codes):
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
def _add_term(batch, term, key, factor):
    batch.term_keys[term] = key
    batch.term_factors[term] = factor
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
        tile = opened(summary, batch.vectors.shape[1])
        coming = opened(summaries[min(number + 1, len(summaries) - 1)], batch.vectors.shape[1])
        ahead = coming.address
        lines = np.int64(coming.tags + _TWO * coming.to_weights - ahead) // (CACHE_LINE * _STEPS * max(count, 1)) + 1
        lines = lines if lines <= _MOST_FETCHED else 0
        for first in range(0, count, CODES_AT_ONCE):
            ahead = _first_level(tile, batch, chosen[first:], points, ahead, CODES_AT_ONCE * lines)
            for at in range(min(CODES_AT_ONCE, count - first)):
                code = np.uint64(chosen[first + at])
                hits, matches = _judge(summary, number, tile, batch, code, points, at, found, hits, matches)
        number += 1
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
    for spare in range(CODES_AT_ONCE - 1 if count else 0):  # the last again, whose rows are in the cache
        chosen[count + np.uint64(spare)] = chosen[count - _ONE]
    return np.int64(count)


@step
def _first_level(tile, batch, codes, points, ahead, lines):
    """The points of the first four codes. One code's sums alone would wait for each other.

    Vectors wait for the multipliers, and terms for memory, so they take turns. So does fetching the next tile.
    """
    rows = lanes.rows_at(tile.address)
    vectors = batch.vectors
    levels = np.uint64(batch.topics.shape[1])
    turns = _ONE
    for at in range(CODES_AT_ONCE):
        turns = max(turns, batch.term_starts[codes[at] * levels + _ONE] - batch.term_starts[codes[at] * levels])
    fours = np.uint64(vectors.shape[1])
    share = np.uint64(np.uint32(fours) // np.uint32(turns)) + _ONE
    first = second = third = fourth = lanes.load(rows, BIAS_ROW)
    for turn in range(turns):
        for four in range(turn * share, min(turn * share + share, fours)):
            row = VECTOR_ROW + np.int64(four)
            first = lanes.add_fours(rows, row, vectors[codes[0], four], first)
            second = lanes.add_fours(rows, row, vectors[codes[1], four], second)
            third = lanes.add_fours(rows, row, vectors[codes[2], four], third)
            fourth = lanes.add_fours(rows, row, vectors[codes[3], four], fourth)
        first = _add_terms(tile, batch, codes[0] * levels, turn, first)
        second = _add_terms(tile, batch, codes[1] * levels, turn, second)
        third = _add_terms(tile, batch, codes[2] * levels, turn, third)
        fourth = _add_terms(tile, batch, codes[3] * levels, turn, fourth)
        for _ in range(lines):
            lanes.prefetch(ahead)
            ahead += np.uintp(CACHE_LINE)
    lanes.store(points, 0, first)
    lanes.store(points, 1, second)
    lanes.store(points, 2, third)
    lanes.store(points, 3, fourth)
    return ahead


@step
def _add_terms(tile, batch, cell, turn, sums):
    """One pair of those of a code and level, or the pair of zeros if it has no more."""
    pair = batch.term_starts[cell] + turn
    pair *= np.uint64(pair < batch.term_starts[cell + _ONE])
    key = batch.term_keys[_TWO * pair]
    other = batch.term_keys[_TWO * pair + _ONE]
    factors = lanes.array_at(batch.term_factors.ctypes.data, len(batch.term_factors) // 2, np.int32)[pair]
    return lanes.add_two_rows(row_of(tile, key), key, row_of(tile, other), other, tile.to_weights, factors, sums)


@step
def _judge(summary, number, tile, batch, code, points, own_row, found, hits, matches):
    """Go through the levels, from the code's points at the first."""
    rows = lanes.rows_at(tile.address)
    sums = lanes.load(points, own_row)
    levels = np.uint64(batch.topics.shape[1])
    level = np.uint64(0)
    searching = summary.reaching[0]
    while True:
        topic_key = ALLOWED_KEY + batch.topics[code, level]
        allowed = lanes.equal_to(row_of(tile, topic_key), topic_key)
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
        cell = code * levels + level
        for turn in range(batch.term_starts[cell + _ONE] - batch.term_starts[cell]):
            sums = _add_terms(tile, batch, cell, turn, sums)
