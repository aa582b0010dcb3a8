"""The frames between the broker and the server. A frame is on the disk, with its id, before the broker is told.

- An id is given once, so sending a frame to the server again notifies no one.
- A bare code has no identity, and gets a random id. Only the broker's own repeat of a packet is the same document.
- Uplinks are one document if device, session, counter, port and payload agree, and they were received within a minute.
  The counter alone will not do, since it starts again when a device does.
"""

import json
import secrets
import time
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from likewire.errors import InputError
from likewire.messages.batch import Item
from likewire_services.mqtt.bindings import Bindings, Frame
from likewire_services.mqtt.connection import Packet
from likewire_services.mqtt.uplinks import Uplink
from likewire_services.storage.clock import ExpiryClock
from likewire_services.storage.database import open_database, transaction

FORMAT = 1
_SCHEMA = """
CREATE TABLE session (client TEXT NOT NULL, filters TEXT NOT NULL);
CREATE TABLE frames (id TEXT PRIMARY KEY, model TEXT NOT NULL, source TEXT NOT NULL, code BLOB NOT NULL);
CREATE INDEX by_model ON frames (model);
CREATE TABLE receipts (turn INTEGER PRIMARY KEY AUTOINCREMENT, number INTEGER UNIQUE, digest BLOB NOT NULL);
CREATE TABLE heard (frame BLOB, heard_at REAL, noted_at REAL NOT NULL, PRIMARY KEY (frame, heard_at)) WITHOUT ROWID;
CREATE INDEX by_age ON heard (noted_at)
"""
SAME_FRAME_SECONDS = 60
_REMEMBERED_SECONDS = 7 * 86_400
_RECEIPTS = 4096  # more than a broker keeps in flight, and far fewer than it has packet numbers


class Refusal(NamedTuple):
    source: str
    reason: str


def _digest(*values: object) -> bytes:
    return blake2b(repr(values).encode(), digest_size=16).digest()


class Spool:
    def __init__(self, path: Path | None) -> None:
        self._database = open_database(path, FORMAT, _SCHEMA, durable=True)
        self._clock = ExpiryClock(path and path.with_name(f"{path.name}.clock"), _REMEMBERED_SECONDS)
        # No longer than 23 letters and digits, which is all that a broker must accept.
        new = "INSERT INTO session SELECT ?, '[]' WHERE NOT EXISTS (SELECT 1 FROM session)"
        self._database.execute(new, [f"likewire{secrets.token_hex(7)}"])
        [(self.client_id,)] = self._database.execute("SELECT client FROM session").fetchall()

    def close(self) -> None:
        self._clock.close()
        self._database.close()

    @property
    def filters(self) -> list[str]:
        """Those that the broker's session may hold."""
        return list(json.loads(self._database.execute("SELECT filters FROM session").fetchall()[0][0]))

    @filters.setter
    def filters(self, filters: Iterable[str]) -> None:
        self._database.execute("UPDATE session SET filters = ?", [json.dumps(sorted(filters))])

    def forget_receipts(self) -> None:
        """For a new session, whose packet numbers start again."""
        self._database.execute("DELETE FROM receipts")

    def take(self, packets: Iterable[Packet], bindings: Bindings) -> list[Refusal]:
        """When this returns, every packet may be acknowledged."""
        refusals = []
        now = time.time()
        with transaction(self._database):
            for packet in packets:
                # A retained copy comes again at every connection, and is from before the subscription or was seen live.
                if self._is_repeat(packet) or packet.retained:
                    continue
                try:
                    self._keep(bindings.frame(packet.topic, packet.payload), now)
                except InputError as error:
                    refusals.append(Refusal(packet.topic, str(error)))
            self._database.execute("DELETE FROM heard WHERE noted_at < ?", [self._clock.cutoff().oldest / 1000])
            self._database.execute(
                "DELETE FROM receipts WHERE turn <= (SELECT max(turn) FROM receipts) - ?", [_RECEIPTS]
            )
        return refusals

    def _is_repeat(self, packet: Packet) -> bool:
        if packet.number is None:
            return False
        receipt = packet.number, _digest(packet.topic, packet.payload)
        query = "SELECT 1 FROM receipts WHERE number = ? AND digest = ?"
        known = packet.repeated and bool(self._database.execute(query, receipt).fetchall())
        self._database.execute("INSERT OR REPLACE INTO receipts (number, digest) VALUES (?, ?)", receipt)
        return known

    def _keep(self, frame: Frame, now: float) -> None:
        id_ = self._identify(frame.uplink, now) if frame.uplink else secrets.token_hex(12)
        ids = [id_, *(f"{id_}-{place}" for place in range(1, len(frame.codes)))]
        rows = [(one, frame.model, frame.source, code) for one, code in zip(ids, frame.codes, strict=True)]
        self._database.executemany("INSERT OR IGNORE INTO frames VALUES (?, ?, ?, ?)", rows)

    def _identify(self, uplink: Uplink, now: float) -> str:
        """From the frame and its first reception alone, so that another bridge that sees the same gives the same id."""
        frame = _digest(*uplink._replace(received_at=None))
        received_at = uplink.received_at or now
        query = "SELECT heard_at FROM heard WHERE frame = :frame AND abs(heard_at - :at) <= :near"
        near = self._database.execute(query, {"frame": frame, "at": received_at, "near": SAME_FRAME_SECONDS}).fetchall()
        if near:
            received_at = near[0][0]
        else:
            self._database.execute("INSERT INTO heard VALUES (?, ?, ?)", (frame, received_at, now))
        return f"{uplink.counter}-{_digest(frame, received_at)[:8].hex()}"

    def models(self) -> list[str]:
        return [model for (model,) in self._database.execute("SELECT DISTINCT model FROM frames")]

    def waiting(self, model: str, most: int) -> list[Item]:
        query = "SELECT id, code, source FROM frames WHERE model = ? ORDER BY rowid LIMIT ?"
        return [Item(*row) for row in self._database.execute(query, (model, most))]

    def drop(self, items: Sequence[Item]) -> None:
        with transaction(self._database):
            self._database.executemany("DELETE FROM frames WHERE id = ?", [[item.id] for item in items])
