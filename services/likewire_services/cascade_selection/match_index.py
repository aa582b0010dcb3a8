"""The kept matches by version, so that reading a feed costs what is read. All of it derives from the `matches` log.

A row for each match would be ten times its size, and a B-tree would dirty a page for each subscriber. Here new matches
gather in memory, and are written out as a run: sorted by version, in the log's order within each, and cut into packed
blocks. Runs of like size merge. With each run goes the state of its owner, who reads the log from there at a start.
"""

import sqlite3
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from likewire.messages.cursor import Positions, reached
from likewire.messages.matches import (
    MATCH,
    NO_MATCHES,
    MatchArray,
    by_version,
    is_past,
    pack_matches,
    positions_past,
    unpack_matches,
)
from likewire.messages.packing import pack, unpack
from likewire.model_file.ragged import Array
from likewire_services.runtime.scheduler import Scheduler
from likewire_services.storage.database import scrub, transaction
from likewire_services.storage.integrity import DamagedCopy, DamageMonitor, checked, open_derived, verify, with_checksum

FORMAT = 1
_SCHEMA = """
CREATE TABLE state (name TEXT PRIMARY KEY, value BLOB, checksum INTEGER) WITHOUT ROWID;
CREATE TABLE runs (number INTEGER PRIMARY KEY, size INTEGER, reach BLOB, checksum INTEGER);
CREATE TABLE blocks (run INTEGER, last INTEGER, first INTEGER, reach BLOB, data BLOB, checksum INTEGER);
CREATE INDEX by_version ON blocks (run, last)
"""
_BLOCK_MATCHES = 2048
_LARGEST_RUN = 1 << 21
_SHARE = ("", "index")  # no space has that name


class _Run(NamedTuple):
    number: int
    size: int
    reach: Positions  # past all of its matches


class _Block(NamedTuple):
    rowid: int
    last: int  # its highest version
    reach: Positions
    data: bytes


def _verify(database: sqlite3.Connection) -> None:
    verify(database, _SCHEMA, ["state", "runs", "blocks"])


class MatchIndex:
    def __init__(self, path: Path | None, partitions: int, scheduler: Scheduler) -> None:
        """It is kept in memory if there is no path. `write`, `drop` and `forget` must not overlap."""
        self.monitor = DamageMonitor(path, DamagedCopy)
        self._scheduler = scheduler
        self._zeros = (0,) * partitions
        self._gathered = np.empty(_BLOCK_MATCHES, MATCH)
        self.unwritten = 0  # how much of that is in use
        with self.monitor:
            self._database = open_derived(path, FORMAT, _SCHEMA, _verify)
            rows = self._database.execute("SELECT * FROM runs ORDER BY number").fetchall()
        self._runs = [_Run(number, size, tuple(unpack(reach))) for number, size, reach, _ in rows]

    def close(self) -> None:
        self._database.close()

    def __len__(self) -> int:
        return self.unwritten + sum(run.size for run in self._runs)

    def state(self) -> dict[str, Any]:
        with self.monitor:
            return {name: unpack(value) for name, value, _ in self._database.execute("SELECT * FROM state")}

    def add(self, matches: MatchArray) -> None:
        end = self.unwritten + len(matches)
        if end > len(self._gathered):
            self._gathered = np.concatenate([self._gathered[: self.unwritten], np.empty(end, MATCH)])
        for name in MATCH.names or ():  # they may have more fields
            self._gathered[name][self.unwritten : end] = matches[name]
        self.unwritten = end

    # Reading

    def _blocks(self, run: _Run, version: int) -> Iterator[_Block]:
        query = "SELECT rowid, * FROM blocks INDEXED BY by_version WHERE run = ? AND last >= ? ORDER BY last, rowid"
        with closing(self._database.execute(query, (run.number, version))) as rows:
            for rowid, *row in rows:
                _, last, first, reach, data = checked(row)
                if first <= version:
                    yield _Block(rowid, last, tuple(unpack(reach)), data)
                if last > version:
                    return

    def pieces(self, versions: Sequence[int], after: Positions) -> Iterator[MatchArray]:
        """These versions' matches past `after`, in the order of their feed. Do not await between them."""
        gathered = self._gathered[: self.unwritten]
        numbers = gathered["version"]
        gathered = gathered[numbers == versions[0] if len(versions) == 1 else np.isin(numbers, versions)]
        gathered = gathered[is_past(gathered, after)]
        runs = [run for run in self._runs if not reached(after, run.reach)]
        for version in versions:
            for run in runs:
                for _, _, reach, data in self._blocks(run, version):
                    if not reached(after, reach):
                        block = unpack_matches(data)
                        block = block[block["version"] == version]
                        yield block[is_past(block, after)]
            yield gathered[gathered["version"] == version]

    def find(self, versions: Sequence[int], after: Positions, most: int | None = None) -> MatchArray:
        """The first of those."""
        found = [NO_MATCHES]
        count = 0
        with self.monitor:
            for piece in self.pieces(versions, after):
                found.append(piece)
                count += len(piece)
                if most is not None and count >= most:
                    break
        return np.concatenate(found)[:most]

    def snapshot(self, versions: list[int], after: Positions) -> tuple[MatchArray, list[tuple[Positions, bytes]]]:
        """All that may hold matches of these versions, which rise, past `after`. Later writes do not change it.

        Gives the unwritten matches, and each packed block once with its reach, the oldest run first.
        """
        blocks: dict[int, tuple[Positions, bytes]] = {}
        with self.monitor:
            for run in (run for run in self._runs if not reached(after, run.reach)):
                place = 0
                while place < len(versions):
                    own = list(self._blocks(run, versions[place]))
                    blocks |= {each.rowid: (each.reach, each.data) for each in own if not reached(after, each.reach)}
                    place = max(place + 1, bisect_left(versions, own[-1].last) if own else 0)
        gathered = self._gathered[: self.unwritten]
        return gathered.compress(np.isin(gathered["version"], versions) & is_past(gathered, after)), [*blocks.values()]

    def _packed(self, run: _Run) -> list[bytes]:
        query = "SELECT * FROM blocks INDEXED BY by_version WHERE run = ? ORDER BY last, rowid"
        with self.monitor:
            return [checked(row)[-1] for row in self._database.execute(query, (run.number,)).fetchall()]

    async def counts(self) -> tuple[Array, Array]:
        """The versions that have matches, in rising order, and how many. It reads everything."""
        counted = np.unique(self._gathered["version"][: self.unwritten], return_counts=True)
        for run in list(self._runs):
            counted = await self._scheduler.run(_SHARE, _counting(self._packed(run), *counted))
        return counted

    # Writing

    def _rows(self, run: int, matches: MatchArray) -> list[tuple[object, ...]]:
        blocks = (matches[start : start + _BLOCK_MATCHES] for start in range(0, len(matches), _BLOCK_MATCHES))
        return [self._row(run, block) for block in blocks]

    def _row(self, run: int, block: MatchArray) -> tuple[object, ...]:
        first, last = block["version"][[0, -1]].tolist()
        return with_checksum(run, last, first, pack(positions_past(block, self._zeros)), pack_matches(block))

    async def write(self, state: dict[str, Any], oldest: Positions) -> None:
        """Write out what has gathered, with these changes of state. What lies before `oldest` is left out."""
        taken = size = self.unwritten
        newest = self._gathered[:taken].copy()
        number = self._runs[-1].number + 1 if self._runs else 0
        replaced: list[_Run] = []
        for run in reversed(self._runs):
            if run.size >= 2 * size or run.size + size > _LARGEST_RUN:
                break
            replaced.insert(0, run)
            size += run.size
        packed = [data for run in replaced for data in self._packed(run)]

        def merge() -> tuple[_Run, list[tuple[object, ...]]]:
            matches = np.concatenate([*map(unpack_matches, packed), newest])
            matches = by_version(matches.compress(is_past(matches, oldest)))
            return _Run(number, len(matches), positions_past(matches, self._zeros)), self._rows(number, matches)

        run, rows = await self._scheduler.run(_SHARE, merge)
        with self.monitor, transaction(self._database):
            self._delete(replaced)
            if rows:
                self._save(run)
                self._database.executemany("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)", rows)
            changes = [with_checksum(name, pack(value)) for name, value in state.items()]
            self._database.executemany("REPLACE INTO state VALUES (?, ?, ?)", changes)
        self._runs = [each for each in self._runs if each not in replaced] + ([run] if rows else [])
        self._gathered = self._gathered[taken : self.unwritten].copy()
        self.unwritten -= taken

    def _save(self, run: _Run) -> None:
        row = with_checksum(run.number, run.size, pack(run.reach))
        self._database.execute("REPLACE INTO runs VALUES (?, ?, ?, ?)", row)

    def _delete(self, runs: list[_Run]) -> None:
        for run in runs:
            self._database.execute("DELETE FROM runs WHERE number = ?", (run.number,))
            self._database.execute("DELETE FROM blocks WHERE run = ?", (run.number,))

    async def drop(self, version: int, before: Positions) -> None:
        """Delete a version's written matches before these positions."""
        for place, run in enumerate(self._runs):
            with self.monitor:
                blocks = list(self._blocks(run, version))
            for rowid, _, _, data in blocks:
                async with self._scheduler.turn(_SHARE):
                    block = unpack_matches(data)
                    kept = block[(block["version"] != version) | is_past(block, before)]
                    if len(kept) == len(block):
                        continue
                    run = self._runs[place] = run._replace(size=run.size - len(block) + len(kept))
                    with self.monitor, transaction(self._database):
                        self._save(run)
                        self._database.execute("DELETE FROM blocks WHERE rowid = ?", (rowid,))
                        for row in self._rows(run.number, kept):
                            columns = "rowid, run, last, first, reach, data, checksum"
                            query = f"INSERT INTO blocks ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)"
                            self._database.execute(query, (rowid, *row))

    def forget(self, oldest: Positions) -> None:
        """The archive holds no document before this any more."""
        if expired := [run for run in self._runs if reached(oldest, run.reach)]:
            with self.monitor:
                with transaction(self._database):
                    self._delete(expired)
                scrub(self._database)
            self._runs = [run for run in self._runs if run not in expired]


def _counting(packed: list[bytes], versions: Array, counts: Array) -> Callable[[], tuple[Array, Array]]:
    def count() -> tuple[Array, Array]:
        pairs = [
            (versions, counts),
            *(np.unique(unpack_matches(data)["version"], return_counts=True) for data in packed),
        ]
        distinct, places = np.unique(np.concatenate([pair[0] for pair in pairs]), return_inverse=True)
        return distinct, np.bincount(places, np.concatenate([pair[1] for pair in pairs])).astype(np.int64)

    return count
