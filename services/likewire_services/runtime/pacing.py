"""Sharing the event loop between spaces.

A document needs some fifty turns of the loop to become a notification. If one space's hundreds of tasks all ran in
each of them, every other space would wait for that work fifty times over.
"""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")
_AT_ONCE = 2
_REST = 2  # after a long step, as a multiple of its length


class Pacer:
    def __init__(self) -> None:
        self._gates: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._resting: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def turn(self, space: str) -> None:
        """Lets a few of a space's tasks go on in each turn of the loop, in the order in which they came."""
        async with self._gates.setdefault(space, asyncio.Semaphore(_AT_ONCE)):
            await asyncio.sleep(0)

    async def long_step(self, space: str, step: Callable[[], T]) -> T:
        """For work that holds the loop for milliseconds. The space's next such step waits, so that others get on."""
        lock = self._resting.setdefault(space, asyncio.Lock())
        await lock.acquire()
        began = time.thread_time()
        try:
            return step()
        finally:
            asyncio.get_running_loop().call_later(_REST * (time.thread_time() - began), lock.release)
