"""Shares the processor between those who have long work, such as matching, binding and scanning.

Work comes in short turns, each for a *share*: a path that begins with a space, such as `(space, "reading", principal)`.
The next turn goes to whoever has had the least time lately, level by level. A space has one turn at a time, so its
turns need no locks between them. Turns on the event loop and turns in threads each have their own places, so a space
with little to do waits for no thread.
A caller that is cancelled gives up its place, so work stops within a turn of its caller going.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Literal, NamedTuple, TypeVar

from cachetools import LRUCache

T = TypeVar("T")
Share = tuple[str, ...]
_Place = Literal["loop", "thread"]

TURN_SECONDS = 0.01  # what a turn should aim for
_AT_ONCE: dict[_Place, int] = {"loop": 2, "thread": 3}  # the index of matches may keep one thread busy
_HALF_LIFE_SECONDS = 2
_NEIGHBOUR_SECONDS = 0.5
_REMEMBERED_SHARES = 10_000


def reading(space: str, principal: str) -> Share:
    """All who read a space together get no more than its matching does."""
    return space, "reading", principal


class _Waiter(NamedTuple):
    place: _Place
    granted: asyncio.Future[None]


class Scheduler:
    def __init__(
        self, executor: Executor | None = None, clock: Callable[[], float] = time.monotonic, *, rests: bool = False
    ) -> None:
        """With `rests`, while several spaces are at work, each waits after a turn in a thread for as long again."""
        self._rests = rests
        self._last_turns: LRUCache[str, float] = LRUCache(2)  # of the last two spaces
        self.clock = clock
        self._executor = executor or ThreadPoolExecutor(_AT_ONCE["thread"], "scheduled")
        self._waiting: dict[Share, deque[_Waiter]] = {}
        self._busy: dict[str, _Place | None] = {}  # by space; None while it rests
        self._used: LRUCache[Share, tuple[float, float]] = LRUCache(_REMEMBERED_SHARES)  # seconds, and as of when

    def _used_by(self, share: Share, now: float) -> float:
        seconds, at = self._used.get(share, (0.0, now))
        return float(seconds * 0.5 ** ((now - at) / _HALF_LIFE_SECONDS))

    def _due(self) -> list[Share]:
        taken = list(self._busy.values())
        free = [place for place, most in _AT_ONCE.items() if taken.count(place) < most]
        return [
            share for share, queue in self._waiting.items() if share[0] not in self._busy and queue[0].place in free
        ]

    def _grant(self) -> None:
        now = self.clock()
        while self._waiting and (due := self._due()):
            share = min(due, key=lambda share: [self._used_by(level, now) for level in _levels(share)])
            place, granted = self._waiting[share].popleft()
            if not self._waiting[share]:
                del self._waiting[share]
            if not granted.cancelled():
                self._busy[share[0]] = place
                granted.set_result(None)

    def _release(self, share: Share, seconds: float) -> None:
        now = self.clock()
        for level in _levels(share):
            self._used[level] = self._used_by(level, now) + seconds, now
        space = share[0]
        if space:  # the index of matches is no space
            self._last_turns[space] = now
        is_shared = sum(now - at < _NEIGHBOUR_SECONDS for at in self._last_turns.values()) > 1
        if self._rests and is_shared and self._busy[space] == "thread":
            self._busy[space] = None
            asyncio.get_running_loop().call_later(min(seconds, _NEIGHBOUR_SECONDS), self._free, space)
            self._grant()
        else:
            self._free(space)

    def _free(self, space: str) -> None:
        del self._busy[space]
        self._grant()

    def turn(self, share: Share) -> AbstractAsyncContextManager[None]:
        """For work that must stay on the event loop, such as reading SQLite. Wait for nothing within it."""
        return self._turn(share, "loop")

    @asynccontextmanager
    async def _turn(self, share: Share, place: _Place) -> AsyncIterator[None]:
        granted = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(share, deque()).append(_Waiter(place, granted))
        self._grant()
        began = None
        try:
            await granted
            await asyncio.sleep(0)  # or a crowd that comes at once would all run in one pass of the loop
            began = self.clock()
            yield
        finally:
            if not granted.cancelled():
                self._release(share, 0 if began is None else self.clock() - began)

    async def run(self, share: Share, work: Callable[[], T], *, is_brief: bool = False) -> T:
        """Do the work as one turn: in a thread, unless it is so brief that handing it over would take as long."""
        if is_brief:
            async with self.turn(share):
                return work()
        async with self._turn(share, "thread"):
            running = asyncio.get_running_loop().run_in_executor(self._executor, work)
            try:
                return await asyncio.shield(running)
            finally:
                if not running.done():  # a thread cannot be stopped, and the turn is its own until it ends
                    await asyncio.wait([running])


def _levels(share: Share) -> list[Share]:
    return [share[:length] for length in range(1, len(share) + 1)]
