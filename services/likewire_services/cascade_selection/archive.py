"""Every retained document, once, in the order of its origin. Matches point into it.

- It is a function of the `extended` log: replicas agree, and a lost or damaged file is made again.
- A batch is stored whole, with the log's offset, in one transaction. An origin that has been passed is dropped.
- A slot is `batch number * STRIDE + item`. Of a document's entries only the latest counts, and only that can be live.
- `positions` is how far each partition has come; `floor` is how much of it has expired.
"""

import heapq
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import FIFOCache, RRCache
from numpy.typing import NDArray

from likewire.messages.cursor import STRIDE, Positions, latest, reached
from likewire.messages.packing import column_bytes
from likewire.messages.records import Staged, Submission
from likewire_services.cascade_selection.archive_file import (
    CHECKED_COLUMNS,
    DEAD,
    LIVE,
    STATE_BYTES,
    open_archive_file,
    pack_live,
    pack_state,
    pack_states,
    unpack_live,
    unpack_state,
    unpack_states,
)
from likewire_services.cascade_selection.batches import ArchivedBatch
from likewire_services.cascade_selection.dead_documents import DeadDocuments
from likewire_services.cascade_selection.index import Index, Words
from likewire_services.cascade_selection.revisions import DocumentState, EntryKind, resolve_revision
from likewire_services.cascade_selection.states import arriving_states, keys_of
from likewire_services.cascade_selection.traffic import MINUTE_MS, MINUTES, TrafficCounter
from likewire_services.storage.clock import Cutoff, last_expired
from likewire_services.storage.database import scrub, transaction
from likewire_services.storage.integrity import DamagedCopy, DamageMonitor, checked, with_checksum
from likewire_services.storage.waiting import Changes, now_ms

_EVERY_SPACE = ""
_SEVERAL_PUBLISHERS = ""
_STEP_COST = 20  # reading a batch costs about as much as matching this many documents
_EXPIRED_AT_ONCE = 200
_LISTED_AT_ONCE = 500
_OPEN_BYTES = 128 << 20
_NEWEST_BYTES = 8 << 20
_OPEN_BATCH_BYTES = 4096  # beside its columns
_OPEN_ITEM_BYTES = 40
_HEADERS = "SELECT at, partition, origin, number, space, size, code_bytes FROM batches"


class BatchHeader(NamedTuple):
    """What the index on origins tells of a batch, without opening it."""

    at: int
    partition: int
    origin: int
    number: int
    space: str
    size: int
    code_bytes: int


class Stamp(NamedTuple):
    at: int
    number: int
    publisher: str


class ScanResult(NamedTuple):
    batches: list[ArchivedBatch]
    positions: Positions
    more: bool


def _weight(batch: ArchivedBatch) -> int:
    columns = (each for each in batch.submission.__dict__.values() if isinstance(each, bytes))
    return _OPEN_BATCH_BYTES + _OPEN_ITEM_BYTES * len(batch.submission) + len(batch.packed) + sum(map(len, columns))


class Archive:
    def __init__(self, folder: Path, identity: bytes, partitions: int, retention_seconds: float) -> None:
        self.home = folder / identity.hex()
        self.home.mkdir(parents=True, exist_ok=True)
        path = self.home / "archive.sqlite"
        self._retention_ms = 1000 * retention_seconds
        self.changes = Changes()  # announced when it grows
        self.watchers: list[Callable[[str], None]] = []  # each is told every space that has new documents
        # Readers who come back meet the same batches, each in the same order. So the one to drop is chosen by chance.
        self._opened: RRCache[tuple[int, int], ArchivedBatch] = RRCache(_OPEN_BYTES, getsizeof=_weight)
        # By number. Matching and listeners want them next, and so need not read them back.
        self._newest: FIFOCache[int, ArchivedBatch] = FIFOCache(_NEWEST_BYTES, getsizeof=_weight)
        self.monitor = DamageMonitor(path, DamagedCopy)
        with self.monitor:
            self._database = open_archive_file(path)
            self._load(partitions)

    def _load(self, partitions: int) -> None:
        marks = {row[0]: row[1:] for row in self._database.execute("SELECT * FROM partitions")}
        self.offsets = [marks.get(partition, (0, 0))[0] for partition in range(partitions)]
        self.positions: Positions = tuple(marks.get(partition, (0, 0))[1] for partition in range(partitions))
        self.size = self._one("SELECT sum(size) FROM batches INDEXED BY by_origin")
        self.traffic = TrafficCounter()
        by_minute = "SELECT space, at, sum(added), sum(code_bytes) FROM batches INDEXED BY by_origin"
        by_minute += " WHERE code_bytes AND at > ? GROUP BY space, at / ?"
        for row in self._database.execute(by_minute, (now_ms() - MINUTES * MINUTE_MS, MINUTE_MS)):
            self.traffic.count(*row)
        self._floors: dict[str, Positions] = {}
        for space, partition, position, _ in self._database.execute("SELECT * FROM floors").fetchall():
            self._raise_floor(space, partition, position)
        self._ends: dict[str, Positions] = {}
        last = "SELECT space, partition, max(origin) FROM batches INDEXED BY by_space WHERE code_bytes GROUP BY 1, 2"
        for space, partition, origin in self._database.execute(last).fetchall():
            self._note_end(space, partition, origin)
        self.dead = DeadDocuments()
        thinned = "SELECT space, partition, origin, size, live FROM batches WHERE code_bytes AND instr(live, ?)"
        for space, partition, origin, size, live in self._database.execute(thinned, (bytes([DEAD]),)):
            self.dead.add(space, partition, (origin * STRIDE + np.flatnonzero(~unpack_live(live, size))).tolist())
        self._index = Index(self.home / "index", self._oldest(), self._end())
        self._refill_index()

    def close(self) -> None:
        self._index.close()
        self._database.close()

    def _one(self, query: str, *values: object) -> int:
        rows = self._database.execute(query, values).fetchall()
        return (rows[0][0] or 0) if rows else 0

    def _end(self) -> int:
        return STRIDE * (1 + self._one("SELECT seq FROM sqlite_sequence"))

    def _oldest(self) -> int:
        return STRIDE * self._one("SELECT min(number) FROM batches") or self._end()

    def _note_end(self, space: str, partition: int, origin: int) -> None:
        ends = list(self.end_of(space))
        ends[partition] = (origin + 1) * STRIDE
        self._ends[space] = tuple(ends)

    def end_of(self, space: str) -> Positions:
        """Past the space's last codes in each partition."""
        return self._ends.get(space) or (0,) * len(self.positions)

    def spaces(self) -> list[str]:
        """Those that have documents."""
        oldest = self.oldest()
        return [space for space, ends in self._ends.items() if not reached(oldest, ends)]

    def _refill_index(self) -> None:
        query = "SELECT number, size, submission, data FROM batches JOIN states USING (number)"
        query += " WHERE number >= ? ORDER BY number"
        for number, size, submission, states in self._database.execute(query, (self._index.covered // STRIDE,)):
            self._add_to_index(number, keys_of(Submission.from_bytes(submission))["hash"], unpack_states(states, size))
            self._index.flush(STRIDE * (number + 1))

    def _add_to_index(self, number: int, hashes: Words, states: NDArray[np.void]) -> None:
        items = np.flatnonzero(states["kind"] != EntryKind.IGNORED)
        self._index.add(hashes[items], (number * STRIDE + items).astype(np.uint64))

    # Writing

    def add(self, records: list[tuple[int, Staged]], offsets: list[int]) -> None:
        """Take each partition's records, and note the log's offsets past them."""
        positions = list(self.positions)
        grown = {}
        with self.monitor, transaction(self._database):
            for partition, staged in records:
                start = staged.origin * STRIDE
                if start < positions[partition]:
                    continue
                if start > positions[partition]:  # the log itself has dropped what lay between
                    self._raise_floor(_EVERY_SPACE, partition, start)
                if staged.submission:
                    self._store(partition, staged, staged.submission)
                    if staged.submission.codes:
                        grown[staged.submission.space, partition] = staged.origin
                positions[partition] = start + STRIDE
            marks = map(with_checksum, range(len(offsets)), offsets, positions)
            self._database.executemany("INSERT OR REPLACE INTO partitions VALUES (?, ?, ?, ?)", marks)
        self.offsets = offsets
        self.positions = tuple(positions)
        for (space, partition), origin in grown.items():
            self._note_end(space, partition, origin)
            for watcher in self.watchers:
                watcher(space)
        self.changes.announce()
        with self.monitor:
            self._index.flush(self._end())

    def _store(self, partition: int, staged: Staged, submission: Submission) -> None:
        hashes, states = arriving_states(submission, staged.origin)
        slots = self._index.find(hashes)
        added = states["kind"] == EntryKind.DOCUMENT
        for item in np.flatnonzero((slots > 0) & (states["kind"] != EntryKind.IGNORED)).tolist():
            arriving = DocumentState(*states[item].item())
            states[item], is_new = self._merge_with_stored(arriving, int(slots[item]), staged.at)
            added[item] &= is_new
        if not states["kind"].any():
            return
        is_live = states["kind"] == EntryKind.DOCUMENT
        kept = submission.model_copy(update={"digests": None}) if submission.digests else submission
        code_bytes = column_bytes(submission.codes) if submission.codes else 0
        head = partition, staged.origin, staged.at, submission.space, len(states), code_bytes, int(added.sum())
        publisher = _SEVERAL_PUBLISHERS if submission.publishers else submission.publisher
        stamp = staged.stream, submission.model if staged.stream else None, publisher
        row = pack_live(is_live), *with_checksum(*head, *stamp, staged.resolved, kept.to_bytes())
        query = f"INSERT INTO batches (live, {CHECKED_COLUMNS}) VALUES ({', '.join('?' * len(row))})"
        number = self._database.execute(query, row).lastrowid or 0
        self._database.execute("INSERT INTO states VALUES (?, ?)", (number, pack_states(states)))
        self._add_to_index(number, hashes, states)
        self.size += len(states)
        if submission.codes:
            self.traffic.count(submission.space, staged.at, int(added.sum()), code_bytes)
            items = np.flatnonzero(is_live)
            batch = ArchivedBatch(
                partition, staged.origin, staged.at, kept, staged.resolved or b"", items, staged.stream
            )
            if _weight(batch) <= _NEWEST_BYTES:
                self._newest[number] = batch

    def _merge_with_stored(self, arriving: DocumentState, slot: int, at: int) -> tuple[DocumentState, bool]:
        """Merge an item with the entry in that slot. Gives what to store for it, and whether it follows no live one."""
        number, item = divmod(slot, STRIDE)
        # Age is judged by the records' own times, so that it does not matter when a replica last expired.
        if not self._one("SELECT 1 FROM batches WHERE number = ? AND at >= ?", number, at - self._retention_ms):
            self._set_dead(number, item)
            return arriving, True
        with self._database.blobopen("states", "data", number) as stored:
            stored.seek(item * STATE_BYTES)
            current = unpack_state(stored.read(STATE_BYTES))
            if current.check != arriving.check:
                return arriving, True
            replaces, state = resolve_revision(arriving, current)
            if not replaces and state != current:
                stored.seek(item * STATE_BYTES)
                stored.write(pack_state(state))
        if not replaces:
            return arriving._replace(kind=EntryKind.IGNORED), False
        self._set_dead(number, item)
        return state, current.kind == EntryKind.WITHDRAWAL

    def _set_dead(self, number: int, item: int) -> None:
        query = "SELECT space, partition, origin FROM batches WHERE number = ?"
        for space, partition, origin in self._database.execute(query, (number,)).fetchall():
            self._close(number, partition, origin)
            self.dead.add(space, partition, [origin * STRIDE + item])
            with self._database.blobopen("batches", "live", number) as live:
                live[item] = DEAD

    def _close(self, number: int, partition: int, origin: int) -> None:
        self._newest.pop(number, None)
        self._opened.pop((partition, origin), None)

    # Expiry

    def floor(self, space: str) -> Positions:
        zeros = (0,) * len(self.positions)
        return latest(self._floors.get(space, zeros), self._floors.get(_EVERY_SPACE, zeros))

    def oldest(self) -> Positions:
        """No document lies before this."""
        first = "SELECT origin FROM batches WHERE partition = ? ORDER BY origin LIMIT 1"
        return tuple(self._first(partition, first) for partition in range(len(self.positions)))

    def _first(self, partition: int, query: str, *values: object) -> int:
        """The position of the origin that the query finds in the partition, or else the partition's end."""
        with self.monitor:
            rows = self._database.execute(query, (partition, *values)).fetchall()
        return int(rows[0][0]) * STRIDE if rows else self.positions[partition]

    def _raise_floor(self, space: str, partition: int, position: int) -> None:
        floor = list(self._floors.get(space, (0,) * len(self.positions)))
        floor[partition] = max(floor[partition], position)
        self._floors[space] = tuple(floor)
        row = with_checksum(space, partition, floor[partition])
        self._database.execute("INSERT OR REPLACE INTO floors VALUES (?, ?, ?, ?)", row)

    def expire(self, cutoff: Cutoff) -> bool:
        """Delete some of what is too old. True if there may be more."""
        self.traffic.forget_old(now_ms())
        with self.monitor:
            expired = [head for partition in range(len(self.positions)) for head in self._expired(partition, cutoff)]
            if expired:
                self._delete(sorted(expired, key=lambda head: head.number)[:_EXPIRED_AT_ONCE])
        return len(expired) >= _EXPIRED_AT_ONCE

    def _expired(self, partition: int, cutoff: Cutoff) -> list[BatchHeader]:
        origins = "SELECT origin FROM batches WHERE partition = ?"
        last = last_expired(self._database, origins, "origin", [partition], cutoff)
        if last is None:
            return []
        query = f"{_HEADERS} WHERE partition = ? AND origin <= ? ORDER BY origin LIMIT ?"
        return list(map(BatchHeader._make, self._database.execute(query, (partition, last, _EXPIRED_AT_ONCE))))

    def _delete(self, expired: list[BatchHeader]) -> None:
        with transaction(self._database):
            for head in expired:
                [(live,)] = self._database.execute("SELECT live FROM batches WHERE number = ?", (head.number,))
                if past_last := live.rfind(LIVE) + 1:
                    self._raise_floor(head.space, head.partition, head.origin * STRIDE + past_last)
                self._database.execute("DELETE FROM batches WHERE number = ?", (head.number,))
                self._database.execute("DELETE FROM states WHERE number = ?", (head.number,))
                self.size -= head.size
                self._close(head.number, head.partition, head.origin)
        self._index.forget(self._oldest())
        oldest = self.oldest()
        for space in {head.space for head in expired}:
            self.dead.forget(space, oldest)
        scrub(self._database)

    # Reading

    def _heads(
        self, readers: ExitStack, space: str, after: Positions, horizon: Positions, *, backwards: bool = False
    ) -> Iterator[BatchHeader]:
        """The space's batches of codes between those positions, merged by time."""
        query = f"{_HEADERS} INDEXED BY by_space WHERE space = ? AND partition = ? AND origin >= ? AND origin < ?"
        query += f" AND code_bytes ORDER BY origin {'DESC' if backwards else ''}"
        rows = [
            readers.enter_context(closing(self._database.execute(query, (space, p, start // STRIDE, end // STRIDE))))
            for p, (start, end) in enumerate(zip(after, horizon, strict=True))
            if start < min(end, self.end_of(space)[p])
        ]
        return map(BatchHeader._make, heapq.merge(*rows, reverse=backwards))

    def scan(
        self, after: Positions, horizon: Positions, space: str, most: int, most_streams: float = math.inf
    ) -> ScanResult:
        """About `most` live documents, in whole batches, short of the horizon. Fewer if they name `most_streams`."""
        batches: list[ArchivedBatch] = []
        streams: set[str] = set()
        positions = list(after)
        cost = 0
        with self.monitor, ExitStack() as readers:
            for head in self._heads(readers, space, after, horizon):
                if cost >= most or len(streams) >= most_streams:
                    return ScanResult(batches, tuple(positions), more=True)
                batch = self._open(head.number, max(0, after[head.partition] - head.origin * STRIDE))
                if batch and len(batch.items):
                    batches.append(batch)
                    if batch.stream:
                        streams.add(batch.stream)
                cost += head.size + _STEP_COST
                positions[head.partition] = (head.origin + 1) * STRIDE
        return ScanResult(batches, latest(after, horizon), more=False)

    def first_past(self, space: str, after: Positions) -> Positions:
        """Where the space's next codes lie in each partition, or else that partition's end."""
        first = "SELECT origin FROM batches INDEXED BY by_space WHERE partition = ? AND space = ? AND origin >= ?"
        first += " AND code_bytes ORDER BY origin LIMIT 1"
        found = (
            self._first(partition, first, space, start // STRIDE) if start < end else self.positions[partition]
            for partition, (start, end) in enumerate(zip(after, self.end_of(space), strict=True))
        )
        return latest(after, tuple(found))

    def waiting(self, space: str, after: Positions, most: int = 100_000) -> tuple[int, int | None]:
        """How many of the space's batches lie past those positions, up to `most` in each, and the first one's time."""
        some = "SELECT at FROM batches INDEXED BY by_space WHERE space = ? AND partition = ? AND origin >= ? LIMIT ?"
        with self.monitor:
            rows = [
                self._database.execute(
                    f"SELECT count(*), min(at) FROM ({some})", (space, p, start // STRIDE, most)
                ).fetchall()[0]
                for p, start in enumerate(after)
            ]
        return sum(count for count, _ in rows), min((at for count, at in rows if count), default=None)

    def _open(self, number: int, first: int = 0) -> ArchivedBatch | None:
        if not first and number in self._newest:
            return self._newest[number]
        query = f"SELECT live, {CHECKED_COLUMNS} FROM batches WHERE number = ?"
        for live, *columns in self._database.execute(query, (number,)).fetchall():
            partition, origin, at, _, size, *_, stream, _, _, resolved, submission = checked(columns)
            items = first + np.flatnonzero(unpack_live(live, size)[first:])
            return ArchivedBatch(partition, origin, at, Submission.from_bytes(submission), resolved, items, stream)
        return None

    def open_if_kept(self, number: int) -> ArchivedBatch | None:
        with self.monitor:
            return self._open(number)

    def open_at(self, partition: int, origin: int) -> ArchivedBatch | None:
        """The batch that a match names, if it is kept. It stays open for the next reader."""
        if (batch := self._opened.get((partition, origin))) is None:
            with self.monitor:
                number = self._one("SELECT number FROM batches WHERE partition = ? AND origin = ?", partition, origin)
                if batch := self._open(number):
                    self._opened[partition, origin] = batch
        return batch

    def time_of(self, partition: int, origin: int) -> int:
        """When that batch was published; 0 if it has expired."""
        with self.monitor:
            return self._one("SELECT at FROM batches WHERE partition = ? AND origin = ?", partition, origin)

    def withdrawals(self, space: str, after: Positions) -> Iterator[ArchivedBatch]:
        """The batches of withdrawals past those positions. Their items are those that took effect."""
        query = "SELECT number, size, data FROM batches INDEXED BY by_space JOIN states USING (number)"
        query += " WHERE space = ? AND partition = ? AND origin >= ? AND NOT code_bytes ORDER BY origin"
        for partition, start in enumerate(after):
            with self.monitor, closing(self._database.execute(query, (space, partition, start // STRIDE))) as rows:
                for number, size, states in rows:
                    items = np.flatnonzero(unpack_states(states, size)["kind"] == EntryKind.WITHDRAWAL)
                    if len(items) and (batch := self._open(number)):
                        yield replace(batch, items=items)

    def code_of(self, space: str, key: bytes) -> tuple[str, bytes] | None:
        """The model and code of the space's live document with this key."""
        with self.monitor:
            [slot] = self._index.find(np.frombuffer(key, "<u8", 1)).tolist()
        number, item = divmod(slot, STRIDE)
        batch = self.open_if_kept(number)
        if batch is None or batch.submission.space != space or item not in batch.items:
            return None
        if keys_of(batch.submission)[item].tobytes() != key:
            return None
        return batch.submission.model or "", batch.submission.column("codes")[item]

    def holding(self, keys: list[bytes]) -> Iterator[ArchivedBatch]:
        """The batches in which the documents with these keys may be."""
        with self.monitor:
            slots = self._index.find(np.frombuffer(b"".join(key[:8] for key in keys), "<u8"))
        return filter(None, map(self.open_if_kept, np.unique(slots // STRIDE).tolist()))

    def published_by(self, space: str, publisher: str, last_origin: int) -> Iterator[ArchivedBatch]:
        """The batches that may have a live document of this publisher, from that origin back."""
        query = f"{_HEADERS} WHERE space = ? AND publisher = ?"
        query += " AND code_bytes > 0 AND origin <= ? AND instr(live, ?) AND instr(submission, ?) ORDER BY origin DESC"
        values = last_origin, bytes([LIVE]), publisher.encode()
        with self.monitor, ExitStack() as readers:
            found = (self._database.execute(query, (space, name, *values)) for name in (publisher, _SEVERAL_PUBLISHERS))
            heads = [map(BatchHeader._make, readers.enter_context(closing(rows))) for rows in found]
            yield from filter(
                None, (self._open(head.number) for head in heapq.merge(*heads, key=lambda head: -head.origin))
            )

    def stamped(self, space: str, model: str) -> Iterator[Stamp]:
        """The space's batches of a general model, newest first. It is safe to await between them."""
        query = "SELECT at, number, publisher FROM batches WHERE space = ? AND model = ? AND stream IS NOT NULL"
        query += " AND (at, number) < (?, ?) ORDER BY at DESC, number DESC LIMIT ?"
        place: tuple[float, float] = (math.inf, math.inf)
        while True:
            with self.monitor:
                rows = self._database.execute(query, (space, model, *place, _LISTED_AT_ONCE)).fetchall()
            if not rows:
                return
            yield from map(Stamp._make, rows)
            place = rows[-1][:2]

    def names_stream(self, space: str, stream: str) -> bool:
        with self.monitor:
            return bool(self._one("SELECT 1 FROM batches WHERE space = ? AND stream = ? LIMIT 1", space, stream))

    def newest(
        self, space: str, documents: int, batches: int = 50_000, between: tuple[Positions, Positions] | None = None
    ) -> list[BatchHeader]:
        """The space's last batches, of all or of those between two positions, newest first, within both bounds."""
        found = []
        after, horizon = between or ((0,) * len(self.positions), self.positions)
        with self.monitor, ExitStack() as readers:
            heads = self._heads(readers, space, after, horizon, backwards=True)
            for head in islice(heads, batches):
                if documents <= 0:
                    break
                found.append(head)
                documents -= head.size
        return found

    def before(self, heads: list[BatchHeader]) -> Positions:
        """The positions from which a scan meets all of these."""
        positions = list(self.positions)
        for head in heads:
            positions[head.partition] = min(positions[head.partition], head.origin * STRIDE)
        return tuple(positions)
