"""How often one phone, room or mailbox is written to. What comes meanwhile waits, and shares the next message."""

import asyncio
from collections.abc import Hashable
from typing import NamedTuple
from weakref import WeakValueDictionary

from likewire_services.runtime.allowances import Allowances


class Rate(NamedTuple):
    burst: int
    seconds: float  # between messages, once the burst is spent


# The first is under every chat's limit. The last gives 240 a day, and ntfy.sh takes 250.
RATES = (Rate(1, 2), Rate(10, 60), Rate(60, 480))


class Pace:
    def __init__(self) -> None:
        self._allowances = [Allowances(1 / rate.seconds, rate.burst) for rate in RATES]
        self._queues: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    async def turn(self, destination: Hashable) -> None:
        """Return when one message may be sent. Callers are served in order."""
        async with self._queues.setdefault(destination, asyncio.Lock()):
            await asyncio.sleep(max(each.wait_of(destination, 1) for each in self._allowances))
            for each in self._allowances:
                each.spend(destination, 1)
