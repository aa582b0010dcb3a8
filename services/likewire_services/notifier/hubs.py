"""Which hub serves a stream.

A hub asks for more news only when it has written all that it has, so a space with many streams would hold up the others
in it. Such a space gets a hub of its own. One for every space would keep as many calls open.
"""

import asyncio
from collections import Counter
from collections.abc import Callable

from likewire.messages.selection import Selection
from likewire_services.notifier.hub import Hub

_MOST_SHARING = 1000  # of one space's streams. With a few hundred, a hub of its own delays other spaces more


class Hubs:
    def __init__(self, selection: Selection, may_write: Callable[[], bool]) -> None:
        self._selection = selection
        self._may_write = may_write
        self._unstarted: asyncio.Queue[Hub] = asyncio.Queue()
        self._streams: Counter[str] = Counter()  # by space
        self._own: dict[str, Hub] = {}  # by space. One with no readers makes no calls
        self.shared = self._start(must_yield=lambda: False)

    def _start(self, must_yield: Callable[[], bool]) -> Hub:
        hub = Hub(self._selection, self._may_write, must_yield)
        self._unstarted.put_nowait(hub)
        return hub

    def _serves_several_spaces(self) -> bool:
        """A space that is alone need not yield between writes, which under `serve` costs a fifth of fan-out."""
        return len(self._streams) > 1

    def assign(self, space: str) -> Hub:
        """The hub for one more stream of this space."""
        self._streams[space] += 1
        if self._streams[space] > _MOST_SHARING and space not in self._own:
            self._own[space] = self._start(must_yield=self._serves_several_spaces)
        return self._own.get(space, self.shared)

    def release(self, space: str) -> None:
        self._streams[space] -= 1
        if not self._streams[space]:
            del self._streams[space]

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                tasks.create_task((await self._unstarted.get()).run())
