"""Notifications to 10,000 open readers, beside a bare endpoint that sends as many, as many at a time."""

import sys
import time
from collections.abc import Iterator

import psutil
import uvloop

from benchmarks.speed import load, traffic
from benchmarks.speed.common import Row, scaled

READERS = 10_000
BATCH = 100
BATCHES = 20


async def _ours(
    url: str, server: psutil.Process, count: int, trained: bool, sockets: bool
) -> tuple[float, dict[str, int]]:
    streams = load.Streams()
    runs = []
    async with load.api(url) as client:
        prepared = await traffic.prepare(client, trained, count, documents=3 * BATCH * BATCHES)
        await streams.open(url, prepared.subscriptions, sockets)
        await load.until_idle(server)  # until the profiles are bound
        for turn in range(3):
            pool = prepared.codes[turn::3], prepared.counts[turn::3]
            bodies, events = load.batches(client, pool, BATCH, BATCHES)
            writes = streams.writes
            size = streams.size
            rate = events / await load.deliver(client, streams, bodies, events)
            shape = {"size": (streams.size - size) // events, "events": events, "writes": streams.writes - writes}
            runs.append((rate, shape))
    streams.close()
    return max(runs, key=lambda run: run[0])


async def _theirs(url: str, count: int, shape: dict[str, int], sockets: bool) -> float:
    streams = load.Streams()
    rates = []
    await streams.open(url, map(str, range(count)), sockets)
    async with load.api(url) as client:
        for _ in range(3):
            start = time.perf_counter()
            goal = streams.events + shape["events"]
            await client.call("POST", "/send", params=shape | {"sockets": int(sockets)})
            await load.until(lambda goal=goal: streams.events >= goal)
            rates.append(shape["events"] / (time.perf_counter() - start))
    streams.close()
    return max(rates)


def run(scale: float, trained: bool = False, sockets: bool = False) -> Iterator[Row]:
    count = scaled(READERS, scale)
    with load.scratch() as folder:
        with load.embedded(folder, **traffic.model_setting(trained)) as (url, server):
            ours, shape = uvloop.run(_ours(url, server, count, trained, sockets))
        command = [sys.executable, "-m", "benchmarks.speed.bare_events", str(folder / "url")]
        with load.child(command, folder / "url", {}) as (url, _):
            theirs = uvloop.run(_theirs(url, count, shape, sockets))
    note = (
        f"{traffic.label(trained)}, one process, matching included; "
        f"{shape['events'] / (BATCH * BATCHES):.0f} matches a document, "
        f"{shape['size']} bytes an event, {shape['events'] / shape['writes']:.1f} events at a time"
    )
    work = f"Fan-out to {count:,} {'WebSockets' if sockets else 'event streams'}"
    yield Row(work, "events/s", ours, "bare FastAPI endpoint", theirs, at_least=0.8 if sockets else 0.7, note=note)
