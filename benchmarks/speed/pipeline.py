"""From HTTP through Kafka to the streams, beside a bare relay on the same broker."""

import time
from collections.abc import Iterator

import uvloop

from benchmarks.speed import load, relay, traffic
from benchmarks.speed.common import Row, scaled
from likewire_services.app.cluster.launcher import Cluster

STREAMS = 1000
IN_FLIGHT = 32
PEER = "one-hop aiokafka relay"


async def _rows(plan: Cluster, scale: float, trained: bool) -> list[Row]:
    streams = load.Streams()
    rows = []
    async with load.api(plan.url) as client:
        prepared = await traffic.prepare(client, trained, STREAMS)
        # One publisher's documents keep their order, so this one's notification comes after all the others.
        last = prepared.matching(1)[0]
        await streams.open(plan.replicas["notifier-1"].url, prepared.subscriptions)
        for work, mean, size, documents, target in [
            ("HTTP to notification, batches of 100", 1, 100, 100_000, 0.5),
            ("HTTP to archived and matched, batches of 1,000", 0.01, 1000, 200_000, 1 if trained else None),
        ]:
            pool = prepared.pool(mean)
            number = scaled(documents // size, scale)
            rates = []
            peer_rates = []
            for _ in range(3):
                bodies, expected = load.batches(client, pool, size, number)
                start = time.perf_counter()
                goal = streams.events + expected + 1
                await load.each(client.publish, bodies, IN_FLIGHT)
                await load.deliver(client, streams, [client.batch([last])], goal - streams.events)
                rates.append(size * number / (time.perf_counter() - start))
                peer_rates.append(await relay.drain_rate(plan.settings, scaled(100_000, scale)))
            note = (
                f"{traffic.label(trained)}, {IN_FLIGHT} requests in flight, {STREAMS:,} streams, "
                f"{len(pool[0]):,} distinct codes, {expected / (size * number):.2f} matches a document"
            )
            rows.append(Row(work, "documents/s", max(rates), PEER, max(peer_rates), at_least=target, note=note))
    streams.close()
    return rows


def run(scale: float, trained: bool = False) -> Iterator[Row]:
    with load.cluster(**traffic.model_setting(trained)) as plan:
        yield from uvloop.run(_rows(plan, scale, trained))
