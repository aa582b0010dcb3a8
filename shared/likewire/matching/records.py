"""A profile as the matcher keeps it: one block of bytes, with all that scoring needs and nothing else.

A record is a HEADER for each interest, and then 32-bit cells. From its header's `start`, an interest has a cell for
each allowed topic, for each four numbers of its vector, for each weighted topic and for each word. The cell of a topic
or a word has its number in the low KEY_BITS and its weight in the rest. Records are never stored.
"""

import numpy as np

from likewire import limits
from likewire.matching.interest import MOST_WORDS, Interest, malformed
from likewire.matching.scorer import Scorer
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import MOST_LEVELS

KEY_BITS = 17
KEY_MASK = (1 << KEY_BITS) - 1
HEADER = np.dtype(
    [
        ("interests", "i4"),  # in the whole record
        *((bound, "i4") for bound in ("start", "vector", "topics", "words", "end")),  # cells from the record's start
        *((name, "i4") for name in ("levels", "gated", "exclusion", "extend", "other_topics_weight")),
        ("thresholds", "i4", MOST_LEVELS),
        ("unit", "f8"),
        ("offset", "f8"),
    ],
    align=True,
)


def pack(profile: Scorer) -> bytes:
    limits.INTERESTS.check(count := len(profile.interests))
    if not count:
        raise malformed("interests")
    headers = []
    cells = []
    end = count * HEADER.itemsize // 4
    for one in profile.interests:
        _check_fit(one, profile)
        bounds = [end]
        for section in (
            one.allowed.astype(np.int32),
            in_fours(one.vector),
            _weighted(one.topics, one.topic_weights),
            _weighted(one.words, one.word_weights),
        ):
            cells.append(section.tobytes())
            bounds.append(end := end + len(section))
        rules = len(one.thresholds), one.gated, one.exclusion, one.extend, one.other_topics_weight
        thresholds = (*one.thresholds, *[0] * MOST_LEVELS)[:MOST_LEVELS]
        headers.append((count, *bounds, *rules, thresholds, one.unit, one.offset))
    return b"".join([np.array(headers, HEADER).tobytes(), *cells])


def unpack(record: bytes, dimensions: int) -> list[Interest]:
    """The interests, without their names, keywords and samples."""
    cells = np.frombuffer(record, np.int32)
    interests = []
    for header in np.frombuffer(record, HEADER, cells[0]).tolist():
        start, vector, topics, words, end = header[1:6]
        levels, gated, exclusion, extend, other, thresholds, unit, offset = header[6:]
        interests.append(
            Interest(
                words=cells[words:end] & KEY_MASK,
                word_weights=cells[words:end] >> KEY_BITS,
                thresholds=tuple(thresholds[:levels].tolist()),
                allowed=cells[start:vector],
                gated=bool(gated),
                exclusion=exclusion,
                extend=bool(extend),
                vector=cells[vector:topics].view(np.int8)[:dimensions],
                topics=cells[topics:words] & KEY_MASK,
                topic_weights=cells[topics:words] >> KEY_BITS,
                other_topics_weight=other,
                unit=unit,
                offset=offset,
            )
        )
    return interests


def in_fours(vectors: Array) -> Array:
    """Four bytes to a cell, which is how processors multiply and add them fastest."""
    *rows, dimensions = vectors.shape
    cells = np.zeros((*rows, (dimensions + 3) // 4), np.int32)
    cells.view(np.int8)[..., :dimensions] = vectors
    return cells


def _weighted(keys: Array, weights: Array) -> Array:
    cells: Array = weights.astype(np.int32) << KEY_BITS | keys.astype(np.int32)
    return cells


def _check_fit(interest: Interest, profile: Scorer) -> None:
    """Compiled code trusts a record, and anyone can put an interest into a profile of another model."""
    model = profile.stream.model
    stream = profile.stream
    topics = len(stream.topic_names)
    for name, size in (("words", len(model.vocabulary)), ("topics", topics), ("allowed", topics)):
        if getattr(interest, name).astype(np.uint32).max(initial=0) >= max(size, 1):
            raise malformed(name)
    if len(interest.words) > 2 * MOST_WORDS:  # no method makes so many, and they might not fit into a tile
        raise malformed("words")
    if len(interest.vector) != stream.dimensions or not 1 <= len(interest.thresholds) <= model.levels:
        raise malformed("vector or thresholds")
