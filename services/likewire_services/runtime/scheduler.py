"""Shares the processor between those who have long work, such as matching, binding and scanning.

Work comes in short turns, each for a *share*: a path that begins with a space, such as `(space, "reading", principal)`.
The next turn goes to whoever has had the least time lately, level by level. A space has one turn at a time, so its
turns need no locks between them, and one that runs long leaves the other thread to the other spaces.
A caller that is cancelled gives up its place, so work stops within a turn of its caller going.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

from cachetools import LRUCache

T = TypeVar("T")
Share = tuple[str, ...]

TURN_SECONDS = 0.01  # what a turn should aim for
_THREADS = 2
_HALF_LIFE_SECONDS = 2
_REMEMBERED_SHARES = 10_000


def reading(space: str, principal: str) -> Share:
    """All who read a space together get no more than its matching does."""
    return space, "reading", principal


class Scheduler:
    def __init__(self, executor: Executor | None = None, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self._executor = executor or ThreadPoolExecutor(_THREADS, "scheduled")
        self._waiting: dict[Share, deque[asyncio.Future[None]]] = {}
        self._busy: set[str] = set()
        self._used: LRUCache[Share, tuple[float, float]] = LRUCache(_REMEMBERED_SHARES)  # seconds, and as of when

    def _used_by(self, share: Share, now: float) -> float:
        seconds, at = self._used.get(share, (0.0, now))
        return float(seconds * 0.5 ** ((now - at) / _HALF_LIFE_SECONDS))

    def _grant(self) -> None:
        now = self.clock()
        while len(self._busy) < _THREADS and (due := [share for share in self._waiting if share[0] not in self._busy]):
            share = min(due, key=lambda share: [self._used_by(level, now) for level in _levels(share)])
            granted = self._waiting[share].popleft()
            if not self._waiting[share]:
                del self._waiting[share]
            if not granted.cancelled():
                self._busy.add(share[0])
                granted.set_result(None)

    def _release(self, share: Share, seconds: float) -> None:
        now = self.clock()
        for level in _levels(share):
            self._used[level] = self._used_by(level, now) + seconds, now
        self._busy.remove(share[0])
        self._grant()

    @asynccontextmanager
    async def turn(self, share: Share) -> AsyncIterator[None]:
        """For work that must stay on the event loop, such as reading SQLite. Wait for nothing within it."""
        granted = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(share, deque()).append(granted)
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

    async def run(self, share: Share, work: Callable[[], T]) -> T:
        """Do the work in a thread, as one turn."""
        async with self.turn(share):
            running = asyncio.get_running_loop().run_in_executor(self._executor, work)
            try:
                return await asyncio.shield(running)
            finally:
                if not running.done():  # a thread cannot be stopped, and the turn is its own until it ends
                    await asyncio.wait([running])


def _levels(share: Share) -> list[Share]:
    return [share[:length] for length in range(1, len(share) + 1)]
