"""One reader's place in a feed. Whatever it is offered, it yields each match once and its cursor never moves back."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import lru_cache
from operator import le
from typing import NamedTuple

from likewire.messages.cursor import Cursor, Positions, encode_cursor, latest, reached
from likewire.messages.selection import Match
from likewire_services.runtime import metrics


class Delivery(NamedTuple):
    cursor: bytes
    notification: bytes  # JSON


class Page(NamedTuple):
    deliveries: list[Delivery]
    cursor: str
    gap: bool  # documents had expired unread, before these deliveries


class DirectWriter(NamedTuple):
    """A connection that the hub may write to. While it `is_writable`, a `write` returns without waiting."""

    write: Callable[[Page], Awaitable[None]]
    is_writable: Callable[[], bool]


@lru_cache(maxsize=4096)
def _encoded_cursor(identity: bytes, positions: Positions) -> tuple[bytes, bytes]:
    """A cursor, and the opening of a notification that has it. Readers who are up to date share theirs."""
    cursor = encode_cursor(identity, positions)
    return cursor, b'{"cursor":"%b",' % cursor


class SubscriptionReader:
    def __init__(self, subscription: str, space: str, cursor: Cursor, *, from_oldest: bool) -> None:
        self.subscription = subscription
        self.space = space
        self.identity, self.positions = cursor
        self._from_oldest = from_oldest  # it asked for whatever is kept, so what expired before is no gap
        self.waiting: list[Match] = []
        self.quiet_beats = 0
        self.ended = False
        self.writer: DirectWriter | None = None  # only while it sleeps, with all that it was offered written
        self._woken = asyncio.Event()
        self._failure: Exception | None = None

    def wake(self) -> None:
        self.writer = None
        self._woken.set()

    def end(self) -> None:
        self.ended = True
        self.wake()

    def fail(self, error: Exception) -> None:
        """A direct write has failed. The reader's own task raises the error."""
        self._failure = error
        self.wake()

    async def sleep(self, writer: DirectWriter | None) -> None:
        """Until it is woken. Meanwhile pages may go straight to `writer`."""
        self.writer = writer
        try:
            await self._woken.wait()
        finally:
            self.writer = None
        self._woken.clear()
        if self._failure:
            raise self._failure

    def take(self, matches: Iterable[Match], through: Positions, floor: Positions | None) -> Page:
        """Move over these matches, which are all that there are up to `through`."""
        gap = False
        positions = list(self.positions)
        identity = self.identity
        deliveries = []
        held = None
        if floor is not None:
            gap = not (reached(self.positions, floor) or self._from_oldest)
            through = latest(through, floor)
            metrics.GAPS.inc(gap)
        self._from_oldest = False
        for partition, position, body in matches:
            if position >= positions[partition]:
                if held is not None:
                    # Past a gap, so that whoever resumes from here is not told of it again.
                    own, opening = _encoded_cursor(
                        identity, latest(tuple(positions), floor) if floor else tuple(positions)
                    )
                    deliveries.append(Delivery(own, opening + held))
                positions[partition] = position + 1
                held = body
        self.positions = through if all(map(le, positions, through)) else latest(tuple(positions), through)
        own, opening = _encoded_cursor(identity, self.positions)
        if held is not None:  # the last one has the page's cursor
            deliveries.append(Delivery(own, opening + held))
            metrics.NOTIFICATIONS.inc(len(deliveries))
        return Page(deliveries, own.decode(), gap)
