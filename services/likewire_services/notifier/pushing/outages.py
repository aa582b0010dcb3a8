"""The subscriptions of a space that have failed at the same receiver share their retries, so it costs one probe.

Each keeps its own pauses. When one is due, it tries only if no other has tried since its own last failure. Otherwise it
takes that attempt's failure as its own. A success ends the outage, and the pauses of all who are in it.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from weakref import WeakValueDictionary

from likewire_services.notifier.pushing.outlet import Undelivered


class StillDown(Undelivered):
    """The failure of another subscription's attempt."""


class Outage:
    def __init__(self, receiver: str) -> None:
        self.probes = 0  # those that failed
        self._reason = ""
        self._receiver = receiver
        self._probing = asyncio.Lock()
        self._over = asyncio.Event()

    @property
    def is_over(self) -> bool:
        return self._over.is_set()

    def end(self) -> None:
        self._over.set()

    async def pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._over.wait(), seconds)

    async def retry(self, attempt: Callable[[], Awaitable[None]], probes_seen: int) -> None:
        """Make the attempt, or raise `StillDown`."""
        async with self._probing:
            if not self.is_over:
                if self.probes > probes_seen:
                    raise StillDown(self._reason, receiver=self._receiver)
                await self._probe(attempt)
                return
        await attempt()

    async def _probe(self, attempt: Callable[[], Awaitable[None]]) -> None:
        try:
            await attempt()
        except Undelivered as failure:
            if failure.receiver == self._receiver:
                self.probes += 1
                self._reason = str(failure)
            else:
                self.end()  # it has answered, though not with success
            raise


class Outages:
    """An outage is remembered for as long as a subscription is in it."""

    def __init__(self) -> None:
        self._known: WeakValueDictionary[tuple[str, str], Outage] = WeakValueDictionary()

    def join(self, space: str, receiver: str) -> Outage:
        outage = self._known.get((space, receiver))
        if outage is None or outage.is_over:
            outage = self._known[space, receiver] = Outage(receiver)
        return outage
