"""The layout of the archive's file, and how damage to it is found.

A batch's `live` flags and states change in place, an item at a time, so each item checks itself: a flag is one of
two bytes that share no bit, and a state ends in a parity byte. Everything else is covered by its row's checksum.
Only a batch that is stamped with a stream has `model`, by which samples are drawn. `added` counts the documents of a
batch that were not live before it.
"""

import sqlite3
from contextlib import closing
from functools import reduce
from operator import xor
from pathlib import Path
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from likewire_services.cascade_selection.revisions import DocumentState
from likewire_services.cascade_selection.states import STATE
from likewire_services.storage.integrity import Mismatch, checked, open_derived, verify

FORMAT = 3
_SCHEMA = """
CREATE TABLE partitions (partition INTEGER PRIMARY KEY, offset INTEGER, position INTEGER, checksum INTEGER);
CREATE TABLE floors (
    space TEXT, partition INTEGER, position INTEGER, checksum INTEGER, PRIMARY KEY (space, partition)) WITHOUT ROWID;
CREATE TABLE batches (
    number INTEGER PRIMARY KEY AUTOINCREMENT, partition INTEGER, origin INTEGER, at INTEGER, space TEXT,
    size INTEGER, code_bytes INTEGER, added INTEGER, stream TEXT, model TEXT, publisher TEXT, live BLOB,
    resolved BLOB, submission BLOB, checksum INTEGER);
CREATE INDEX by_stream ON batches (space, stream) WHERE stream IS NOT NULL;
CREATE INDEX by_model ON batches (space, model, at) WHERE stream IS NOT NULL;
CREATE INDEX by_origin ON batches (partition, origin, at, space, size, code_bytes, added);
CREATE INDEX by_space ON batches (space, partition, origin, at, size, code_bytes);
CREATE INDEX by_publisher ON batches (space, publisher, origin) WHERE code_bytes > 0;
CREATE TABLE states (number INTEGER PRIMARY KEY, data BLOB)
"""
CHECKED_COLUMNS = (
    "partition, origin, at, space, size, code_bytes, added, stream, model, publisher, resolved, submission, checksum"
)

LIVE = 0x55
DEAD = 0xAA
STATE_BYTES = STATE.itemsize + 1
_STATE = Struct("<BIQQqq")  # the same layout as STATE, and quicker for one item
_PARITY = 0xA5  # of a stored state's bytes; not 0, or a zeroed page would pass


def pack_live(flags: NDArray[np.bool_]) -> bytes:
    return np.where(flags, np.uint8(LIVE), np.uint8(DEAD)).tobytes()


def unpack_live(data: object, size: int) -> NDArray[np.bool_]:
    if not isinstance(data, bytes) or len(data) != size or data.translate(None, bytes([LIVE, DEAD])):
        raise Mismatch("a batch's flags are wrong")
    flags: NDArray[np.bool_] = np.frombuffer(data, np.uint8) == LIVE
    return flags


def pack_states(states: NDArray[np.void]) -> bytes:
    rows = states.view(np.uint8).reshape(-1, STATE.itemsize)
    return np.column_stack([rows, np.bitwise_xor.reduce(rows, axis=1, initial=_PARITY)]).tobytes()


def unpack_states(data: object, size: int) -> NDArray[np.void]:
    if isinstance(data, bytes) and len(data) == size * STATE_BYTES:
        rows = np.frombuffer(data, np.uint8).reshape(size, STATE_BYTES)
        if (np.bitwise_xor.reduce(rows, axis=1) == _PARITY).all():
            return np.frombuffer(rows[:, :-1].tobytes(), STATE)
    raise Mismatch("a batch's states are wrong")


def pack_state(state: DocumentState) -> bytes:
    data = _STATE.pack(*state)
    return data + bytes([reduce(xor, data, _PARITY)])


def unpack_state(data: bytes) -> DocumentState:
    if len(data) != STATE_BYTES or reduce(xor, data) != _PARITY:
        raise Mismatch("a document's state is wrong")
    return DocumentState(*_STATE.unpack_from(data))


def _verify(database: sqlite3.Connection) -> None:
    verify(database, _SCHEMA, ["partitions", "floors"])
    counter = "SELECT seq FROM sqlite_sequence WHERE name = 'batches' AND typeof(seq) = 'integer'"
    [(last,)] = database.execute(counter).fetchall() or [(0,)]
    query = f"SELECT number, size, live, data, {CHECKED_COLUMNS} FROM batches LEFT JOIN states USING (number)"
    with closing(database.execute(query)) as rows:
        for number, size, live, states, *columns in rows:
            checked(columns)
            unpack_live(live, size)
            unpack_states(states, size)
            if number > last:
                raise Mismatch("the count of batches is wrong")


def open_archive_file(path: Path) -> sqlite3.Connection:
    return open_derived(path, FORMAT, _SCHEMA, _verify)
