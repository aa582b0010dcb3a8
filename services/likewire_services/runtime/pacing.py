"""Sharing the event loop between spaces.

A document needs some fifty turns of the loop to become a notification. If one space's hundreds of tasks all ran in
each of them, every other space would wait for that work fifty times over.
"""

import asyncio
from weakref import WeakValueDictionary

_AT_ONCE = 2


class Pacer:
    def __init__(self) -> None:
        self._gates: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def turn(self, space: str) -> None:
        """Lets a few of a space's tasks go on in each turn of the loop, in the order in which they came."""
        async with self._gates.setdefault(space, asyncio.Semaphore(_AT_ONCE)):
            await asyncio.sleep(0)
