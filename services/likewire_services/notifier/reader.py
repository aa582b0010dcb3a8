"""One reader's place in a feed. Whatever it is offered, it yields each match once and its cursor never moves back."""

import asyncio
from collections.abc import Iterable
from functools import lru_cache
from operator import le
from typing import NamedTuple

from likewire.messages.cursor import Cursor, Positions, latest, reached
from likewire.messages.selection import Match
from likewire_services.runtime import metrics


class Delivery(NamedTuple):
    cursor: bytes
    notification: bytes  # JSON


class Page(NamedTuple):
    deliveries: list[Delivery]
    cursor: str
    gap: bool  # documents had expired unread, before these deliveries


@lru_cache(maxsize=4096)
def _spelled(identity: bytes, positions: Positions) -> tuple[bytes, bytes]:
    """A cursor, and the opening of a notification that has it. Readers who are up to date share theirs."""
    cursor = str(Cursor(identity, positions)).encode()
    return cursor, b'{"cursor":"%b",' % cursor


class Reader:
    def __init__(self, subscription: str, space: str, cursor: Cursor, *, from_oldest: bool) -> None:
        self.subscription, self.space = subscription, space
        self.identity, self.positions = cursor
        self._from_oldest = from_oldest  # it asked for whatever is kept, so what expired before is no gap
        self.waiting: list[Match] = []
        self.floor: Positions | None = None
        self.woken = asyncio.Event()
        self.quiet_beats = 0
        self.ended = False

    def end(self) -> None:
        self.ended = True
        self.woken.set()

    def misses(self, floor: Positions | None) -> bool:
        return floor is not None and not reached(self.positions, floor)

    def take(self, matches: Iterable[Match], through: Positions, floor: Positions | None) -> Page:
        """Move over these matches, which are all that there are up to `through`."""
        gap, positions, identity, deliveries = False, list(self.positions), self.identity, []
        if floor is not None:
            gap, through = self.misses(floor) and not self._from_oldest, latest(through, floor)
            metrics.GAPS.inc(gap)
        self._from_oldest = False
        for partition, position, body in matches:
            if position >= positions[partition]:
                positions[partition] = position + 1
                # Past a gap, so that whoever resumes from here is not told of it again.
                own, opening = _spelled(identity, latest(tuple(positions), floor) if floor else tuple(positions))
                deliveries.append(Delivery(own, opening + body))
                last = body
        self.positions = through if all(map(le, positions, through)) else latest(tuple(positions), through)
        own, opening = _spelled(identity, self.positions)
        if deliveries:
            deliveries[-1] = Delivery(own, opening + last)
            metrics.NOTIFICATIONS.inc(len(deliveries))
        return Page(deliveries, own.decode(), gap)
