"""Matches as JSON. One document may match thousands, so this works by the column, and writes each document once."""

import numpy as np
from pydantic_core import to_json

from likewire.matching.matcher import Matches, Reason
from likewire.messages.cursor import STRIDE
from likewire.messages.selection import Match
from likewire.model.ragged import Array
from likewire_services.cascade_selection.stretch import Stretch

_NOTIFICATION = b'%b,"interest":%b,"keywords":%b,"added":%b,"score":%b,"level":%d}'


def written(stretches: list[Stretch], places: Array, matches: Matches, reasons: list[Reason]) -> list[Match]:
    """`places` are in order, and give each match's document as `number of its stretch * STRIDE + item`."""
    distinct, firsts, counts = np.unique(places, return_index=True, return_counts=True)
    documents = np.empty((len(distinct), 3), object)
    for number, (place, first) in enumerate(zip(distinct.tolist(), firsts.tolist(), strict=True)):
        stretch, item = stretches[place // STRIDE], place % STRIDE
        documents[number] = stretch.partition, stretch.position(item), stretch.describe(item, reasons[first].topics)
    partitions, positions, descriptions = documents.repeat(counts, 0).T.tolist()
    scores = to_json(matches.scores.astype(float).round(4).tolist())[1:-1].split(b",")
    names = {name: to_json(name) for name in {reason.interest for reason in reasons}}
    columns = zip(descriptions, reasons, scores, matches.levels.tolist(), strict=True)
    bodies = [
        _NOTIFICATION % (document, names[name], to_json(keywords), to_json(added) if added else b"[]", score, level)
        for document, (name, _, keywords, added), score, level in columns
    ]
    return list(zip(partitions, positions, bodies, strict=True))
