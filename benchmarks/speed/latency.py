"""From publishing to notification on the cluster, at a steady rate, beside three bare hops through the same broker."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack

import numpy as np
import uvloop

from benchmarks.speed import common, load, relay
from benchmarks.speed.common import Row, scaled
from likewire_services.app.cluster.launcher import Cluster
from likewire_services.runtime.settings import Settings

STREAMS = 1000
RATE = 1000
BATCH = 10
_WARM_UP = 0.2  # the share of a run that is left out


async def steadily(send: Callable[[int], Awaitable[object]], number: int, rate: float) -> list[float]:
    """When each was due. Delays count from then, so a stall cannot hide by holding up the sender."""
    due = (time.perf_counter() + np.arange(number) / rate).tolist()
    async with asyncio.TaskGroup() as sending:
        for turn, moment in enumerate(due):
            await asyncio.sleep(moment - time.perf_counter())
            sending.create_task(send(turn))
    return due


def _delays(due: list[float], arrivals: list[tuple[int, float]]) -> np.ndarray:
    return 1000 * np.array([at - due[turn] for turn, at in arrivals if turn >= _WARM_UP * len(due)])


async def _ours(plan: Cluster, number: int) -> np.ndarray:
    profiles = list(common.stored_profiles(STREAMS))
    arrivals = []
    codes, counts = load.by_matches(profiles, 1)
    streams = load.Streams(
        lambda data: arrivals.extend((int(turn), time.perf_counter()) for turn in re.findall(rb'ment":"(\d+)-', data))
    )
    async with load.api(plan.url) as client:
        await streams.open(plan.url, await client.subscribe(profiles))
        places = np.arange(number * BATCH).reshape(number, BATCH) % len(codes)

        async def send(turn: int) -> None:
            ids = [b"%d-%d" % (turn, item) for item in range(BATCH)]
            await client.publish(client.batch([codes[place] for place in places[turn]], ids))

        due = await steadily(send, number, RATE / BATCH)
        await load.until(lambda: streams.events >= counts[places].sum())
    streams.close()
    return _delays(due, arrivals)


async def _theirs(kafka: Settings, number: int) -> np.ndarray:
    topics = await relay.new_topics(kafka, 3)
    arrivals = []
    async with AsyncExitStack() as stack, asyncio.timeout(load.TIMEOUT), asyncio.TaskGroup() as hops:
        sinks = [await stack.enter_async_context(relay.producer(kafka)) for _ in topics]
        sources = [await stack.enter_async_context(relay.consumer(kafka, topic)) for topic in topics]
        for hop in (0, 1):
            hops.create_task(relay.pass_on(sources[hop], sinks[hop + 1], topics[hop + 1], number * BATCH))

        async def send(turn: int) -> None:
            for _ in range(BATCH):
                await sinks[0].send(topics[0], b"%20d" % turn)

        sending = hops.create_task(steadily(send, number, RATE / BATCH))
        while len(arrivals) < number * BATCH:
            arrivals.append((int((await sources[2].getone()).value), time.perf_counter()))
    return _delays(sending.result(), arrivals)


def run(scale: float) -> Iterator[Row]:
    number = scaled(3000, scale, least=300)
    with load.cluster() as plan:
        theirs = uvloop.run(_theirs(plan.settings, number))
        ours = uvloop.run(_ours(plan, number))
    note = f"{RATE:,} documents/s in batches of {BATCH}, {STREAMS:,} streams through the gateway, a match a document"
    peer = "three-hop aiokafka relay"
    yield Row("Publish to notification, median", "ms", np.median(ours), peer, np.median(theirs), note=note)
    peer_note = f"{peer}: {np.quantile(theirs, 0.99):.1f} ms"
    yield Row("Publish to notification, p99", "ms", np.quantile(ours, 0.99), at_most=200, note=peer_note)
