"""Two replicas of cascade selection should each do half of the matching, and hold half of the profiles.

Each replica first takes the documents with no subscription there. What it spends beyond that, once there are many, is
what matching costs it, the indexing of every shard's matches included.
"""

import asyncio
from collections.abc import Iterator

import numpy as np
import psutil
import uvloop

from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled

SUBSCRIPTIONS = 20_000
BATCHES = 100
BATCH = 1000
MATCHES = 5  # a document
SERVICE = "cascade-selection"


async def _measure(url: str, replicas: list[psutil.Process], profiles: list[dict]) -> tuple[float, float]:
    """The most that any replica spends: CPU seconds, and MB."""
    pool = load.by_matches(profiles, MATCHES)

    async def settled() -> np.ndarray:
        await asyncio.gather(*map(load.until_idle, replicas))
        return np.array([[load.cpu_of(each), each.memory_info().rss / 1e6] for each in replicas])

    async def publish(batches: int) -> np.ndarray:
        before = await settled()
        await load.each(client.publish, load.batches(client, pool, BATCH, batches)[0], 4)
        await client.archived(probe)
        return await settled() - before

    async with load.api(url) as client:
        [probe] = await client.subscribe(profiles[:1])
        await publish(10)
        archiving = await publish(BATCHES)
        before = await settled()
        await client.subscribe(profiles)
        await publish(1)
        bound = await settled() - before
        matching = await publish(BATCHES) - archiving
    return matching[:, 0].max(), bound[:, 1].max()


def run(scale: float) -> Iterator[Row]:
    profiles = list(common.stored_profiles(scaled(SUBSCRIPTIONS, scale)))
    figures = []
    for count in (1, 2):
        with load.cluster({SERVICE: count}) as plan:
            replicas = [psutil.Process(plan.supervisor.pid(f"{SERVICE}-{number + 1}")) for number in range(count)]
            figures.append(uvloop.run(_measure(plan.url, replicas, profiles)))
    work = f"The busier of two replicas, {len(profiles):,} subscriptions"
    for name, unit, alone, shared in zip(("matching", "profiles"), ("CPU seconds", "MB"), *figures, strict=True):
        yield Row(f"{work}: {name}", unit, shared, "one replica", alone, at_most=0.6)
