"""One reader's place in a feed. Whatever it is offered, it yields each match once and its cursor never moves back."""

import asyncio
from collections.abc import Iterable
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


class Reader:
    def __init__(self, subscription: str, space: str, cursor: Cursor, *, from_oldest: bool) -> None:
        self.subscription, self.space = subscription, space
        self.identity, self.positions = cursor
        self._from_oldest = from_oldest  # it asked for whatever is kept, so what expired before is no gap
        self.waiting: list[Match] = []
        self.floor: Positions | None = None
        self.woken = asyncio.Event()
        self.ended = False

    def end(self) -> None:
        self.ended = True
        self.woken.set()

    def misses(self, floor: Positions | None) -> bool:
        return floor is not None and not reached(self.positions, floor)

    def take(self, matches: Iterable[Match], through: Positions, floor: Positions | None) -> Page:
        """Move over these matches, which are all that there are up to `through`."""
        gap = self.misses(floor) and not self._from_oldest
        self._from_oldest = False
        positions, unread = list(latest(self.positions, floor) if floor else self.positions), []
        seen = list(self.positions)
        for partition, position, body in matches:
            if position >= seen[partition]:
                seen[partition] = position + 1
                positions[partition] = max(positions[partition], position + 1)
                unread.append((tuple(positions), body))
        self.positions = latest(tuple(positions), through)
        cursor = str(Cursor(self.identity, self.positions))
        cursors = [str(Cursor(self.identity, place)).encode() for place, _ in unread[:-1]] + [cursor.encode()]
        metrics.NOTIFICATIONS.inc(len(unread))
        if gap:
            metrics.GAPS.inc()
        pairs = zip(cursors, unread, strict=False)
        return Page([Delivery(own, b'{"cursor":"%b",%b' % (own, body)) for own, (_, body) in pairs], cursor, gap)
