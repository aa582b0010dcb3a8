"""Matches as JSON. One document may match thousands, so this works by the column, and writes each document once."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np
from pydantic_core import to_json

from likewire.matching.matcher import Matches
from likewire.matching.reasons import ReasonColumns, topic_names
from likewire.messages.cursor import STRIDE
from likewire.messages.selection import Match
from likewire.model_file.ragged import Array, distinct
from likewire.model_file.resolved import Resolved
from likewire.model_file.stream import Stream
from likewire_services.cascade_selection.batches import ArchivedBatch


def written(
    stream: Stream,
    batches: list[ArchivedBatch],
    resolved: Resolved,
    places: Array,
    matches: Matches,
    grounds: ReasonColumns,
) -> list[Match]:
    """`places` give the document of each resolved code, as `number of its batch * STRIDE + item`."""
    rows, row_of_match = distinct(matches.rows)
    documents = np.empty((len(rows), 3), object)
    topics = topic_names(stream, resolved, rows)
    for number, place in enumerate(places[rows].tolist()):
        batch = batches[place // STRIDE]
        item = place % STRIDE
        documents[number] = batch.partition, batch.position(item), batch.describe(item, topics[number])
    partitions, positions, descriptions = documents[row_of_match].T.tolist()

    levels = matches.levels.tolist()
    openings = {name: b',"interest":%b,"keywords":[' % to_json(name) for name in set(grounds.interests)}
    closings = {level: b',"level":%d}' % level for level in set(levels)}
    runs = _quoted_runs(grounds)
    pieces: Iterator[tuple[bytes, ...]] = zip(
        descriptions,
        map(openings.__getitem__, grounds.interests),
        runs[::2],
        repeat(b'],"added":['),
        runs[1::2],
        repeat(b'],"score":'),
        to_json(matches.scores.astype(float).round(4).tolist())[1:-1].split(b","),
        map(closings.__getitem__, levels),
    )
    return list(zip(partitions, positions, map(b"".join, pieces), strict=True))


def _quoted_runs(grounds: ReasonColumns) -> list[bytes]:
    """Each run of words as the inside of a JSON array. They are joined as one text, and cut at line feeds."""
    used, pieces = distinct(grounds.words)
    quoted = [to_json(grounds.spellings[word]) for word in used.tolist()]
    table = np.array([*quoted, *(word + b"," for word in quoted), b"\n"], object)
    goes_on = np.ones(len(pieces) + 1, bool)  # a word takes a comma unless the next one starts a run
    goes_on[grounds.starts] = False
    pieces = np.insert(pieces + len(quoted) * goes_on[1:], grounds.starts[1:-1], len(table) - 1)
    return b"".join(table[pieces].tolist()).split(b"\n")
