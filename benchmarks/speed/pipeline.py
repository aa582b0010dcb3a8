"""From HTTP through Kafka to the streams, beside a bare relay on the same broker."""

import time
from collections.abc import Iterator

import uvloop

from benchmarks.speed import common, load, relay
from benchmarks.speed.common import Row, scaled
from likewire_services.app.cluster.launcher import Cluster

STREAMS = 1000
IN_FLIGHT = 32
PEER = "one-hop aiokafka relay"


async def _rows(plan: Cluster, scale: float) -> list[Row]:
    profiles = list(common.stored_profiles(STREAMS))
    streams = load.Streams()
    rows = []
    # One publisher's documents keep their order, so this one's notifications come after all the others.
    last, count = max(zip(*load.by_matches(profiles), strict=True), key=lambda pair: pair[1])
    theirs = await relay.drain_rate(plan.settings, scaled(300_000, scale))
    async with load.api(plan.url) as client:
        subscriptions = await client.subscribe(profiles)
        await streams.open(plan.replicas["notifier-1"].url, subscriptions)
        for work, mean, size, documents, target in [
            ("HTTP to archived and matched, batches of 1,000", 0.01, 1000, 500_000, 1),
            ("HTTP to notification, batches of 100", 1, 100, 100_000, 0.2),
        ]:
            pool = load.by_matches(profiles, mean)
            number = scaled(documents // size, scale)
            rates = []
            for _ in range(3):
                bodies, expected = load.batches(client, pool, size, number)
                start = time.perf_counter()
                goal = streams.events + expected + count
                await load.each(client.publish, bodies, IN_FLIGHT)
                await load.deliver(client, streams, [client.batch([last])], goal - streams.events)
                rates.append(size * number / (time.perf_counter() - start))
            each = expected / (size * number)
            note = f"{IN_FLIGHT} requests in flight, {STREAMS:,} streams, {each:.2f} matches a document"
            rows.append(Row(work, "documents/s", max(rates), PEER, theirs, at_least=target, note=note))
    streams.close()
    return rows


def run(scale: float) -> Iterator[Row]:
    with load.cluster() as plan:
        yield from uvloop.run(_rows(plan, scale))
