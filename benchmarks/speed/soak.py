"""Twenty minutes of steady work on the cluster, with readers coming and going and documents expiring."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import psutil
import uvloop

from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled
from benchmarks.speed.latency import steadily
from likewire_services.app.cluster.launcher import Cluster

SECONDS = 1200
RATE = 500
BATCH = 100
STREAMS = 200
RETENTION = 120
_SAMPLE_SECONDS = 5


async def _soak(plan: Cluster, seconds: int) -> tuple[dict[str, list[float]], int]:
    profiles = list(common.stored_profiles(STREAMS))
    streams = load.Streams()
    memory = defaultdict(list)
    codes, counts = load.by_matches(profiles)
    services = {name: psutil.Process(plan.supervisor.pid(name)) for name in plan.replicas}  # a restart is an error
    places = np.arange(seconds * RATE).reshape(-1, BATCH) % len(codes)
    async with load.api(plan.url) as client:
        await streams.open(plan.url, await client.subscribe(profiles))

        async def send(turn: int) -> None:
            await client.publish(client.batch([codes[place] for place in places[turn]]))

        publishing = asyncio.create_task(steadily(send, len(places), RATE / BATCH))
        while not publishing.done():
            visitors = await client.subscribe(profiles[:5])
            passing = load.Streams()
            await passing.open(plan.url, visitors)
            await asyncio.sleep(_SAMPLE_SECONDS)
            passing.close()
            await load.each(lambda id_: client.call("DELETE", f"/v1/subscriptions/{id_}"), visitors, 1)
            for name, process in services.items():
                memory[name].append(process.memory_info().rss / 1e6)
        await publishing
        await load.deliver(client, streams, [], int(counts[places].sum()) - streams.events)
    streams.close()
    return memory, streams.events


def run(scale: float) -> Iterator[Row]:
    seconds = scaled(SECONDS, scale, least=60)
    with load.cluster(retention_seconds=RETENTION) as plan:
        memory, events = uvloop.run(_soak(plan, seconds))
    for name, samples in memory.items():
        _, early, _, late = map(np.median, np.array_split(samples, 4))
        note = f"{seconds * RATE:,} documents, {events:,} notifications"
        work = f"Soak of {seconds} s: {name.removesuffix('-1')}, last quarter"
        yield Row(work, "MB", late, "second quarter", early, at_most=1.05, note=note)
