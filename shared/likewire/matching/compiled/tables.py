"""The arrays that the kernels work in."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from likewire.matching.compiled.lanes import LANES
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import MOST_LEVELS, NO_TOPIC

# A row of a tile's weights is known by where it starts, which saves a multiplication in the hottest loops.
UNUSED_ROW = 0
OTHER_TOPICS_ROW = LANES
FIRST_FREE_ROW = 2 * LANES
VECTOR_SHIFT = 128  # added to the numbers of a code's vector, which must be unsigned
MOST_KEYWORDS = 0xFFFF  # in a group, whose words are numbered in 16 bits. No one code has more
CODES_AT_ONCE = 4  # whose vectors are multiplied together
_CACHE_LINE = 64


class CodeGroup(NamedTuple):
    """Some codes. Each topic and keyword that they hold has a row in a tile's weights.

    All other topics share UNUSED_ROW, and all other words the first word row. What is written there never counts.
    A code's points are a sum of terms, each a row times a factor. Its terms are in the order of their levels,
    and each level has an even number.
    """

    topics: Array  # codes by levels
    known: Array  # whether a code has any topic
    vectors: Array  # blocks of codes, by fours, by the codes of a block
    topic_rows: Array
    first_word_row: int
    word_numbers: Array  # of rows, counted from that one: in 16 bits, more of this table stays in the cache
    added_numbers: Array  # of words that extension added
    topic_levels: Array  # a bit for each level at which some code has the topic
    term_starts: Array  # one for each code and level, and the end
    term_rows: Array
    term_factors: Array
    own_keywords: Array  # codes by levels

    @staticmethod
    def blank(topics: Array, vectors: Array, keywords: int, model_words: int, model_topics: int) -> "CodeGroup":
        terms = keywords + 2 * topics.size
        topic_rows = np.full(model_topics, UNUSED_ROW, np.uint32)
        held = np.flatnonzero(np.bincount(topics[topics != NO_TOPIC]))
        topic_rows[held] = FIRST_FREE_ROW + LANES * np.arange(len(held))
        blocks = -(-len(vectors) // CODES_AT_ONCE)
        return CodeGroup(
            topics=topics,
            known=np.zeros(len(topics), bool),
            vectors=np.resize(vectors, (blocks, CODES_AT_ONCE, vectors.shape[1])).swapaxes(1, 2).copy(),
            topic_rows=topic_rows,
            first_word_row=FIRST_FREE_ROW + LANES * len(held),
            word_numbers=np.zeros(model_words, np.uint16),
            added_numbers=np.zeros(model_words, np.uint16),
            topic_levels=np.zeros(model_topics, np.uint8),
            term_starts=np.zeros(topics.size + 1, np.uint32),
            term_rows=np.zeros(terms, np.uint32),
            term_factors=np.zeros(terms, np.uint16),
            own_keywords=np.zeros(topics.shape, np.int32),
        )


class Tile(NamedTuple):
    """Up to 64 interests side by side, one in each lane. A mask has a bit for each lane."""

    weights: Array
    vectors: Array
    biases: Array  # what takes VECTOR_SHIFT out again
    products: Array  # with the vectors of one block of codes
    thresholds: Array  # by level
    exclusions: Array  # the most own keywords that do not end the search
    points: Array  # by level, of the code being scored
    allowed: Array  # a mask for each topic; the last, which is NO_TOPIC's, stays empty
    reaching: Array  # for each level, a mask of the interests that have it

    @staticmethod
    def blank(weights: int, fours: int, model_topics: int) -> "Tile":
        return Tile(
            weights=aligned_rows(weights // LANES, np.int16).ravel(),
            vectors=aligned_rows(fours, np.int32),
            biases=aligned_rows(1, np.int32),
            products=aligned_rows(CODES_AT_ONCE, np.int32),
            thresholds=aligned_rows(MOST_LEVELS, np.int32),
            exclusions=aligned_rows(1, np.int32),
            points=aligned_rows(MOST_LEVELS, np.int32),
            allowed=np.empty(model_topics + 1, np.int64),
            reaching=np.empty(MOST_LEVELS, np.int64),
        )


class TileMatches(NamedTuple):
    """The matches of a group's codes in some tiles, before they are put in order."""

    columns: Array  # tiles by lanes, as are the next three
    interests: Array
    units: Array
    offsets: Array
    masks: Array  # tiles by codes: the lanes that match
    firsts: Array  # tiles by codes: where those lanes' margins and levels start
    margins: Array
    levels: Array

    @staticmethod
    def blank(tiles: int, codes: int, scored: bool) -> "TileMatches":
        return TileMatches(
            *(np.empty((tiles, LANES), kind) for kind in (np.int32, np.int8, np.float64, np.float64)),
            *(np.empty((tiles, codes), kind) for kind in (np.int64, np.uint32)),
            *(np.empty(tiles * codes * LANES if scored else 0, kind) for kind in (np.int32, np.int8)),
        )

    def kept(self, tiles: int, matches: int) -> "TileMatches":
        """A copy of the part in use. With no margins, only the columns and masks are."""
        detailed = tiles if matches else 0
        sizes = tiles, detailed, detailed, detailed, tiles, detailed, matches, matches
        return TileMatches._make(table[:size].copy() for table, size in zip(self, sizes, strict=True))


def aligned_rows(rows: int, kind: DTypeLike) -> Array:
    """Starts on a cache line, or every load would straddle two."""
    size = math.prod((rows, LANES, np.dtype(kind).itemsize))
    room = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray((rows, LANES), kind, room, -room.ctypes.data % _CACHE_LINE)
