"""Many profiles against many codes, in dense blocks of small whole numbers.

1. Interests that allow much the same topics lie side by side in tiles, which are kept between batches (`tiling`).
2. Each tile is scored against the codes that its topics let through: a code's points for a whole tile are a few dozen
   multiplications of rows (`scanning`).
3. The matches are put in the order of rows and columns (`ordering`).
"""

import numpy as np

from likewire.matching.compiled import algebra, keywords, ordering, scanning, shortlist, tile
from likewire.matching.compiled.grouping import tile_order
from likewire.matching.compiled.lanes import LANES, MANY, aligned_rows
from likewire.matching.compiled.scanning import HIT, PAIR, Batch, Found
from likewire.matching.compiled.tile import Draft, Keys
from likewire.matching.compiled.tiling import Tiling
from likewire.matching.matches import KINDS, Matches
from likewire.matching.records import in_fours
from likewire.matching.scorer_table import ScorerTable, topic_bits
from likewire.model_file.codec import Features
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import NO_TOPIC, Resolved
from likewire.model_file.stream import Stream

MOST_CODES = 8192  # in one pass over the tiles, which bounds its working memory
FIRST_ROOM = 1 << 16  # hits and margins; it is doubled as needed
_MOST_SPARE_BYTES = 1 << 26
# Room from an earlier pass, since the first write to new memory costs more than finding the match.
_spare: list[tuple[Array, Array]] = []


def select(stream: Stream, scorers: ScorerTable, resolved: Resolved, scored: bool) -> Matches:
    """Unless `scored`, the interests, levels and scores are left empty."""
    tiling = Tiling.of(stream, scorers)
    bits = topic_bits(resolved.topics) * (resolved.topics != NO_TOPIC).any(1, keepdims=True)
    gates = np.stack([bits[:, 0], np.bitwise_or.reduce(bits[:, 1:], 1)], 1)
    gates &= [np.bitwise_or.reduce(tiling.summaries[name]) for name in ("first_gate", "later_gate")]
    wanted = np.flatnonzero(gates[:, 0] | gates[:, 1])
    passes = []
    for first in range(0, len(wanted), MOST_CODES):
        rows = wanted[first : first + MOST_CODES]
        # Codes of one length in a row make the loop over terms easy to predict.
        rows = rows[np.lexsort([resolved.starts[rows + 1] - resolved.starts[rows], *gates[rows].T])]
        codes = resolved.take(rows)
        batch = _batch(tiling, codes, stream.features(codes), gates[rows], bool(scorers.extending))
        passes.append(_search(tiling, batch, rows, len(scorers.addresses), scored))
    return Matches.join(passes)


def keyword_weights(
    scorers: ScorerTable, matches: Matches, starts: Array, words: Array, vectors: Array, vector_rows: Array
) -> tuple[Array, Array, Array]:
    weighed = np.empty(len(words), np.int64), np.empty(len(vector_rows), np.int64), np.empty(len(matches), bool)
    columns = matches.columns.astype(np.int64)
    interests = matches.interests.astype(np.int64)
    wanted = starts, words.astype(np.int32), vectors, vector_rows
    if not keywords.weigh_keywords(scorers.addresses, columns, interests, *wanted, *weighed):
        raise IndexError("a match names an interest that its profile lacks")
    return weighed


def compile_kernels() -> None:
    """Run every kernel once, on nothing."""
    algebra.compile_kernels()
    shortlist.compile_kernels()
    nothing = Resolved.empty()
    tiling = Tiling(Keys.of(0, 0), 0)
    rows = np.zeros(0, np.int64)
    bits = np.zeros(0, np.uint64)
    vectors = np.zeros((0, 0), np.int8)
    tile.survey(bits, rows, bits, rows)
    tile_order(np.zeros(1, np.uint64), np.zeros(1))
    tile.draft_tile(bits, rows, tiling.keys, Draft.blank(0, 0), np.zeros(1, tile.SUMMARY), tiling.details.ravel())
    batch = _batch(tiling, nothing, Features(nothing.marks, vectors), bits.reshape(0, 2), True)
    matches = _search(tiling, batch, rows, 0, True)
    keyword_weights(ScorerTable(), matches, nothing.starts, nothing.words, vectors, rows)


def _batch(tiling: Tiling, codes: Resolved, features: Features, gates: Array, with_added: bool) -> Batch:
    begins_run = np.ones(len(codes) + 1, bool)
    begins_run[1:-1] = (gates[1:] != gates[:-1]).any(1)
    run_starts = np.flatnonzero(begins_run).astype(np.uint64)
    batch = Batch(
        topics=codes.topics,
        vectors=in_fours(features.vectors),
        run_starts=run_starts,
        run_gates=gates[run_starts[:-1]],
        term_starts=np.zeros(codes.topics.size + 1, np.uint64),
        pairs=np.zeros(len(codes.words) // 2 + 2 * codes.topics.size + 1, PAIR),
        own_keywords=np.zeros(codes.topics.shape, np.int32),
        excess=np.zeros(len(codes), np.int32),
        large=np.zeros(len(codes), bool),
    )
    words = codes.starts, codes.words.astype(np.uint32, copy=False), codes.marks, features.strengths
    with_topics = bool(tiling.summaries["weighs_topics"].any())
    scanning.list_terms(batch, tiling.keys, codes.confidences, *words, with_topics, with_added)
    return batch


def _search(tiling: Tiling, batch: Batch, rows: Array, width: int, scored: bool) -> Matches:
    """`rows` are those of the batch's codes, and `width` is above every column."""
    try:
        hits, margins = _spare.pop()
    except IndexError:
        hits = np.empty(FIRST_ROOM, HIT)
        margins = np.empty(FIRST_ROOM, np.int32)
    counts = np.zeros(3, np.int64)
    chosen = np.zeros(len(rows) + MANY, np.uint32)
    points = aligned_rows(MANY)
    while True:
        scanning.scan(tiling.summaries, batch, Found(hits, margins if scored else margins[:0], counts), chosen, points)
        tiles_done, hit_count, most = counts.tolist()
        if tiles_done == len(tiling.summaries):
            break
        hits = _with_room(hits, hit_count, batch.topics.size)
        margins = _with_room(margins, most, len(rows) * LANES) if scored else margins

    fields = list(map(np.empty, [most] * 2 + [most if scored else 0] * 3, KINDS))
    rising = np.sort(rows)
    room = ordering.Room.blank(len(rows), hit_count, tiling.columns.size, width)
    lanes = tiling.columns, tiling.details
    count = ordering.place(hits[:hit_count], margins, rising.searchsorted(rows), rising, *lanes, room, *fields)
    if not _spare and hits.nbytes + margins.nbytes <= _MOST_SPARE_BYTES:
        _spare.append((hits, margins))
    return Matches(*(field[:count] for field in fields))


def _with_room(table: Array, used: int, more: int) -> Array:
    if used + more < len(table):
        return table
    larger = np.empty(2 * (used + more), table.dtype)
    larger[:used] = table[:used]
    return larger
