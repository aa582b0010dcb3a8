"""Small tools for waiting in asyncio."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Generic, TypeVar

import structlog

from likewire.backoff import Backoff, Schedule
from likewire.errors import Unavailable

T = TypeVar("T")
log = structlog.get_logger()
_OUTAGE = Schedule(0.05, 2)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Changes:
    """Lets tasks wait until some state, which its owner announces changes of, meets a condition."""

    def __init__(self) -> None:
        self._changed = asyncio.Event()

    def announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], bool], timeout: float | None = None) -> bool:
        if condition():
            return True
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not condition():
                    await self._changed.wait()
        return condition()


class Coalesced(Generic[T]):
    """Callers share one call, but only one that begins after they asked, so no answer is older than its question."""

    def __init__(self, call: Callable[[], Awaitable[T]]) -> None:
        self._call = call
        self._lock = asyncio.Lock()
        self._next: asyncio.Task[T] | None = None

    async def __call__(self) -> T:
        if self._next is None:
            self._next = asyncio.create_task(self._run())
            self._next.add_done_callback(lambda task: task.cancelled() or task.exception())  # callers may have left
        return await asyncio.shield(self._next)

    async def _run(self) -> T:
        async with self._lock:
            self._next = None
            return await self._call()


async def persistently(attempt: Callable[[], Awaitable[T]]) -> T:
    """Try until what the attempt depends on is back."""
    backoff = Backoff(schedule=_OUTAGE)
    while True:
        try:
            return await attempt()
        except Unavailable as error:
            log.warning("retrying", reason=str(error))
            await backoff.wait()


async def every(seconds: float, job: Callable[[], Awaitable[object]]) -> None:
    """Do a job for ever. One that meets an outage is simply done next time."""
    while True:
        with suppress(Unavailable):
            await job()
        await asyncio.sleep(seconds)
