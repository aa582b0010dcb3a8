"""Many profiles against many codes, in dense blocks of small whole numbers.

Nothing is indexed ahead of time but each profile's topics. It is the batch that gets an index:

1. The codes are sorted by first topic and cut into groups. A group numbers the few words that its codes hold.
2. The interests that a group's topics let through are laid side by side, 64 to a tile, with a row for each such word.
3. A code's points for a whole tile are then a few dozen multiplications of rows, with no look-up and no branch.
4. The matches are counted as they are found, so each can be written straight to its place in the sorted result.
"""

import numpy as np

from likewire.matching.compiled import kernels, likeness
from likewire.matching.compiled.grouping import groups
from likewire.matching.compiled.lanes import LANES
from likewire.matching.compiled.tables import VECTOR_SHIFT, CodeGroup, Tile, TileMatches
from likewire.matching.matches import KINDS, Matches
from likewire.matching.records import in_fours
from likewire.matching.scorer_table import ScorerTable
from likewire.model_file.codec import Features
from likewire.model_file.ragged import Array, starts_of
from likewire.model_file.resolved import Resolved
from likewire.model_file.stream import Stream

# In one call of the kernel, which bounds its working memory: tiles, and tiles times codes.
MOST_TILES = 256
MOST_TILE_CODES = 65_536


def select(stream: Stream, scorers: ScorerTable, resolved: Resolved, scored: bool) -> Matches:
    """Unless `scored`, the interests, levels and scores are left empty."""
    counts = np.zeros(len(resolved), np.int64)
    pieces = []
    for rows in groups(resolved, scorers, stream.dimensions):
        if len(columns := scorers.candidates(resolved.topics[rows])):
            codes = resolved.take(rows)
            features = stream.features(codes)
            with_added = bool(scorers.extending)
            group, tile = _prepare(codes, features, with_added, len(stream.model.vocabulary), len(stream.topic_names))
            counts[rows], found = _scan(scorers.addresses, columns, group, tile, scored)
            pieces += [(piece, rows) for piece in found]
    cursors = starts_of(counts)
    sizes = [cursors[-1]] * 2 + [cursors[-1] if scored else 0] * 3
    matched_rows, *fields = map(np.empty, sizes, KINDS)
    kernels.number_rows(cursors, matched_rows)
    for piece, rows in pieces:
        kernels.place(piece, rows, cursors, *fields)
    return Matches(matched_rows, *fields)


def keyword_weights(
    scorers: ScorerTable, matches: Matches, starts: Array, words: Array, vectors: Array, vector_rows: Array
) -> tuple[Array, Array, Array]:
    weighed = np.empty(len(words), np.int64), np.empty(len(vector_rows), np.int64), np.empty(len(matches), bool)
    columns = matches.columns.astype(np.int64)
    interests = matches.interests.astype(np.int64)
    wanted = starts, words.astype(np.int32), vectors, vector_rows
    if not kernels.weigh_keywords(scorers.addresses, columns, interests, *wanted, *weighed):
        raise IndexError("a match names an interest that its profile lacks")
    return weighed


def compile_kernels() -> None:
    """Run every kernel once, on nothing."""
    likeness.compile_kernel()
    nothing = Resolved.empty()
    scorers = ScorerTable()
    matches = Matches.empty()
    group, tile = _prepare(nothing, Features(nothing.marks, np.zeros((0, 0), np.int8)), True, 0, 0)
    found = TileMatches.blank(0, 0, scored=True)
    rows = np.zeros(0, np.int64)
    kernels.scan(scorers.addresses, rows, group, tile, found, rows)
    kernels.number_rows(nothing.starts, matches.rows)
    kernels.place(found, rows, rows, *(np.zeros(0, kind) for kind in KINDS[1:]))
    keyword_weights(scorers, matches, nothing.starts, nothing.words, np.zeros((0, 0), np.int8), rows)


def _prepare(
    codes: Resolved, features: Features, with_added: bool, model_words: int, model_topics: int
) -> tuple[CodeGroup, Tile]:
    vectors = in_fours(features.vectors.view(np.uint8) ^ VECTOR_SHIFT)
    group = CodeGroup.blank(codes.topics, vectors, len(codes.words), model_words, model_topics)
    keywords = codes.starts, codes.words.astype(np.uint32, copy=False), codes.marks, features.strengths
    weights = kernels.list_terms(group, codes.confidences, *keywords, with_added)
    return group, Tile.blank(weights, group.vectors.shape[1], model_topics)


def _scan(
    addresses: Array, columns: Array, group: CodeGroup, tile: Tile, scored: bool
) -> tuple[Array, list[TileMatches]]:
    """How many matches each code has, and the matches."""
    counts = np.zeros(len(group.topics), np.int64)
    pieces = []
    room = TileMatches.blank(
        min(MOST_TILES, MOST_TILE_CODES // len(counts), len(columns) // LANES + 2), len(counts), scored
    )
    while len(columns):
        done, tiles, matches = kernels.scan(addresses, columns, group, tile, room, counts)
        pieces.append(room.kept(tiles, matches))
        columns = columns[done:]
    return counts, pieces
