"""Matches as notifications, in JSON.

One document may match thousands of profiles, so this works by the column, and describes each document once.
"""

from collections.abc import Callable, Iterator
from itertools import repeat

import numpy as np
from pydantic_core import to_json

from likewire.matching.matcher import Matcher, Matches
from likewire.matching.reasons import ReasonColumns, topic_names
from likewire.model_file.ragged import distinct
from likewire.model_file.resolved import Resolved

Describe = Callable[[list[int], list[bytes]], list[bytes]]
"""Gives the members that tell of the documents in some rows, which rise, from each one's topics as JSON."""


def write_notifications(matcher: Matcher, resolved: Resolved, matches: Matches, describe: Describe) -> Iterator[bytes]:
    """One for each match, less the opening brace and the cursor, which differs by reader."""
    if matcher.stream is None or not len(matches):
        return iter(())
    rows, row_of_match = distinct(matches.rows)
    documents = describe(rows.tolist(), topic_names(matcher.stream, resolved, rows, to_json))
    descriptions = np.array(documents, object)[row_of_match].tolist()

    reasons = matcher.reason_columns(resolved, matches)
    levels = matches.levels.tolist()
    openings = {name: b',"interest":%b,"keywords":[' % to_json(name) for name in set(reasons.interests)}
    language = to_json(matcher.stream.model.language)
    closings = {level: b',"level":%d,"language":%b}' % (level, language) for level in set(levels)}
    runs = _quoted_runs(reasons)
    pieces: Iterator[tuple[bytes, ...]] = zip(
        descriptions,
        map(openings.__getitem__, reasons.interests),
        runs[::2],
        repeat(b'],"added":['),
        runs[1::2],
        repeat(b'],"score":'),
        to_json(matches.scores.astype(float).round(4).tolist())[1:-1].split(b","),
        map(closings.__getitem__, levels),
    )
    return map(b"".join, pieces)


def _quoted_runs(reasons: ReasonColumns) -> list[bytes]:
    """Each run of words as the inside of a JSON array. They are joined as one text, and cut at line feeds."""
    used, pieces = distinct(reasons.words)
    quoted = [to_json(reasons.spellings[word]) for word in used.tolist()]
    table = np.array([*quoted, *(word + b"," for word in quoted), b"\n"], object)
    goes_on = np.ones(len(pieces) + 1, bool)  # a word takes a comma unless the next one starts a run
    goes_on[reasons.starts] = False
    pieces = np.insert(pieces + len(quoted) * goes_on[1:], reasons.starts[1:-1], len(table) - 1)
    return b"".join(table[pieces].tolist()).split(b"\n")
