"""From publishing to notification on the cluster, at steady rates, beside four bare hops through the same broker."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack

import numpy as np
import uvloop

from benchmarks.speed import load, relay, traffic
from benchmarks.speed.common import Row, scaled
from likewire_services.app.cluster.launcher import Cluster
from likewire_services.runtime.settings import Settings

STREAMS = 1000
HOPS = 4
SLOW_RATE = 5
FAST_RATE = 1000
BATCH = 10  # at the fast rate
PEER = "four-hop aiokafka relay"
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


class _Listeners:
    """A subscription's stream each, through the gateway. A document's id begins with its request's turn."""

    def __init__(self, client: load.Api) -> None:
        self._client = client
        self._arrivals: list[tuple[int, float]] = []
        self._runs = 0
        self.streams = load.Streams(self._note_arrivals)

    def _note_arrivals(self, data: bytes) -> None:
        now = time.perf_counter()
        self._arrivals += [(int(turn), now) for turn in re.findall(rb'ment":"(\d+)-', data)]

    async def delays(self, codes: list[bytes], counts: np.ndarray, number: int, rate: int, size: int) -> np.ndarray:
        """Of so many requests, with `size` documents in each."""
        self._arrivals = []
        self._runs += 1
        places = np.arange(number * size).reshape(number, size) % len(codes)
        bodies = [
            self._client.batch(
                [codes[place] for place in row], [b"%d-%d-%d" % (turn, item, self._runs) for item in range(size)]
            )
            for turn, row in enumerate(places.tolist())
        ]
        goal = self.streams.events + counts[places].sum()
        due = await steadily(lambda turn: self._client.publish(bodies[turn]), number, rate / size)
        await load.until(lambda: self.streams.events >= goal)
        return _delays(due, self._arrivals)


async def _relay_delays(kafka: Settings, number: int, rate: int, size: int, beat: float = 0) -> np.ndarray:
    topics = await relay.new_topics(kafka, HOPS)
    arrivals = []
    async with AsyncExitStack() as stack, asyncio.timeout(load.TIMEOUT), asyncio.TaskGroup() as hops:
        sinks = [await stack.enter_async_context(relay.producer(kafka)) for _ in topics]
        sources = [await stack.enter_async_context(relay.consumer(kafka, topic)) for topic in topics]
        for hop in range(1, HOPS):
            hops.create_task(relay.pass_on(sources[hop - 1], sinks[hop], topics[hop], number * size))

        async def send(turn: int) -> None:
            for _ in range(size):
                await sinks[0].send(topics[0], b"%20d" % turn)

        await asyncio.sleep((beat - time.perf_counter()) % (size / rate))  # in step with that moment
        sending = hops.create_task(steadily(send, number, rate / size))
        while len(arrivals) < number * size:
            arrivals.append((int((await sources[-1].getone()).value), time.perf_counter()))
    return _delays(sending.result(), arrivals)


def _rows(work: str, ours: np.ndarray, theirs: np.ndarray, note: str, at_most: float | None) -> Iterator[Row]:
    for name, share in (("median", 0.5), ("p99", 0.99)):
        figures = np.quantile(ours, share), PEER, np.quantile(theirs, share)
        yield Row(f"{work}, {name}", "ms", *figures, at_most=at_most, note=note)


async def _measure(plan: Cluster, scale: float, trained: bool) -> list[Row]:
    rows: list[Row] = []
    note = f"{traffic.label(trained)}, {STREAMS:,} streams through the gateway, a match a document"
    async with load.api(plan.url) as client:
        prepared = await traffic.prepare(client, trained, STREAMS)
        listeners = _Listeners(client)
        await listeners.streams.open(plan.url, prepared.subscriptions)

        # The peer's messages go halfway between ours, so both meet the same moments of the machine.
        number = scaled(250, scale, least=25)
        codes = prepared.matching(1)[::-1]
        ours, theirs = await asyncio.gather(
            listeners.delays(codes, np.ones(len(codes), int), number, SLOW_RATE, 1),
            _relay_delays(plan.settings, number, SLOW_RATE, 1, time.perf_counter() + 0.5 / SLOW_RATE),
        )
        rows += _rows(f"Publish to notification at {SLOW_RATE}/s", ours, theirs, note, at_most=4)

        number = scaled(2000, scale, least=300)
        theirs = await _relay_delays(plan.settings, number // 3, FAST_RATE, BATCH)
        ours = await listeners.delays(*prepared.pool(1), number, FAST_RATE, BATCH)
        work = f"Publish to notification at {FAST_RATE:,}/s in batches of {BATCH}"
        median, p99 = _rows(work, ours, theirs, note, at_most=None)
        rows += [median, Row(p99.work, "ms", p99.ours, at_most=100, note=f"{PEER}: {p99.theirs:.1f} ms")]
    listeners.streams.close()
    return rows


def run(scale: float, trained: bool = False) -> Iterator[Row]:
    with load.cluster(**traffic.model_setting(trained)) as plan:
        yield from uvloop.run(_measure(plan, scale, trained))
