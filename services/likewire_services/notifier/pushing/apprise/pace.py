"""How often one phone, room or mailbox is written to. What comes meanwhile waits, and shares the next message."""

import asyncio
import time
from collections.abc import Hashable
from typing import NamedTuple

from cachetools import TTLCache


class Rate(NamedTuple):
    burst: int
    seconds: float  # between messages, once the burst is spent


# The first is under every chat's limit. The last gives 240 a day, and ntfy.sh takes 250.
RATES = (Rate(1, 2), Rate(10, 60), Rate(60, 480))


class _Bucket:
    def __init__(self) -> None:
        self.queue = asyncio.Lock()
        self.paid_until = dict.fromkeys(RATES, time.monotonic())


class Pace:
    def __init__(self) -> None:
        refill_seconds = max(rate.burst * rate.seconds for rate in RATES)
        self._buckets: TTLCache[Hashable, _Bucket] = TTLCache(100_000, refill_seconds)

    async def turn(self, destination: Hashable) -> None:
        """Return when one message may be sent. Callers are served in order."""
        bucket = self._buckets[destination] = self._buckets.get(destination) or _Bucket()
        async with bucket.queue:
            paid = bucket.paid_until
            free_at = max(until - (rate.burst - 1) * rate.seconds for rate, until in paid.items())
            await asyncio.sleep(max(0, free_at - time.monotonic()))
            now = time.monotonic()
            bucket.paid_until = {rate: max(until, now) + rate.seconds for rate, until in paid.items()}
