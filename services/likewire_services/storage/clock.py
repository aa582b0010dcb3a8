"""The time by which things expire, which does not follow a jump of the system's clock at once.

The monotonic clock counts the server's running time, which is saved across restarts. The system's clock is ahead of
that by an offset, which changes when the clock is set, and also when the server has been off: the two look alike.
A change is accepted once it has lasted for a day of running time. Until then expiry goes by the earlier of the two.
"""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import structlog

from likewire.atomic import atomic_write
from likewire.errors import InputError
from likewire.messages.packing import pack, unpack
from likewire_services.storage.integrity import Mismatch, checked, with_checksum
from likewire_services.storage.waiting import now_ms

log = structlog.get_logger()

FORMAT = 1
ACCEPTED_AFTER_SECONDS = 86_400
_JITTER_MS = 1000
_SKEW_MS = 60_000  # clocks that are both right may differ by this much
_LOGGED_JUMP_MS = 3_600_000
_SAVE_EVERY_MS = 60_000


class Cutoff(NamedTuple):
    oldest: float  # a record with an earlier time has expired
    latest: float  # a record with a later time got it from a wrong clock


def last_expired(
    database: sqlite3.Connection, select: str, column: str, values: Sequence[object], cutoff: Cutoff
) -> int | None:
    """Where the expired beginning of a partition ends. `select` is a query for `column`, up to its last condition.

    A record from the future goes with the next one that expires, so that it does not hold up all that follow it.
    """
    first_kept = f"{select} AND at BETWEEN ? AND ? ORDER BY {column} LIMIT 1"
    [(bound,)] = database.execute(first_kept, (*values, *cutoff)).fetchall() or [(float("inf"),)]
    last = f"{select} AND {column} < ? AND at < ? ORDER BY {column} DESC LIMIT 1"
    rows = database.execute(last, (*values, bound, cutoff.oldest)).fetchall()
    return rows[0][0] if rows else None


def _monotonic_ms() -> int:
    return time.monotonic_ns() // 1_000_000


class ExpiryClock:
    def __init__(self, path: Path | None, lifetime_seconds: float) -> None:
        """With no saved state there is nothing to compare the clock with, so at first nothing expires."""
        self._path = path
        self._lifetime_ms = 1000 * lifetime_seconds
        self._probation_ms = 1000 * min(ACCEPTED_AFTER_SECONDS, lifetime_seconds)
        running = 0
        self._accepted = now_ms()  # the offset in force
        self._offsets = [[self._accepted, running]]  # the recent ones, each with the running time when last seen
        if path is not None:
            with suppress(FileNotFoundError, InputError, Mismatch):
                saved = unpack(path.read_bytes())
                if isinstance(saved, list) and saved[:1] == [FORMAT]:
                    _, running, self._accepted, self._offsets = checked(saved)
        self._zero = _monotonic_ms() - running
        self._save_at = running

    def _running(self) -> int:
        return _monotonic_ms() - self._zero

    def stamp(self) -> int:
        """The time to give a new record. Under a clock that was set back, the record would expire too soon."""
        now = now_ms()
        expected = self._running() + self._accepted
        return expected if now < expected - _SKEW_MS else now

    def cutoff(self) -> Cutoff:
        """A change of the clock counts from the first call that sees it."""
        running = self._running()
        offset = now_ms() - running
        self._observe(offset, running)
        if running >= self._save_at:
            self._save()
        latest = running + max(offset, self._accepted) + _SKEW_MS
        if running < self._probation_ms:
            return Cutoff(float("-inf"), latest)
        return Cutoff(running + min(offset, self._accepted) - self._lifetime_ms, latest)

    def _observe(self, offset: int, running: int) -> None:
        jump = offset - self._offsets[-1][0]
        self._offsets[-1][1] = running  # it may have held until just now
        if abs(jump) > _JITTER_MS:
            self._offsets.append([offset, running])
        if abs(jump) > _LOGGED_JUMP_MS and self._path is not None:
            log.warning(
                "the clock has jumped, or the server was off: expiry follows only if the new time lasts",
                jump_hours=round(jump / 3_600_000, 1),
                follows_after_hours=round(self._probation_ms / 3_600_000, 2),
            )
        self._offsets = [each for each in self._offsets if each[1] >= running - self._probation_ms]
        recent = [each[0] for each in self._offsets]
        self._accepted = min(max(self._accepted, min(recent)), max(recent))

    def close(self) -> None:
        self._save()

    def _save(self) -> None:
        """A state that is lost only delays expiry. So a full disk, which expiry would relieve, is no error."""
        running = self._running()
        self._save_at = running + _SAVE_EVERY_MS
        if self._path is not None:
            with suppress(OSError), atomic_write(self._path, draft=f"{self._path.name}.new") as draft:
                draft.write_bytes(pack(with_checksum(FORMAT, running, self._accepted, self._offsets)))
