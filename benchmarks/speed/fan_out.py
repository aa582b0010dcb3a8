"""Notifications to 10,000 open streams, beside a bare endpoint that writes as many events, as many to a write."""

import sys
import time
from collections.abc import Iterator

import uvloop

from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled

STREAMS = 10_000
BATCH = 100


async def _ours(url: str, count: int, number: int) -> tuple[float, dict[str, int]]:
    profiles = list(common.stored_profiles(count))
    streams = load.Streams()
    runs = []
    pool = load.by_matches(profiles)
    async with load.api(url) as client:
        await streams.open(url, await client.subscribe(profiles))
        for _ in range(3):
            (bodies, events) = load.batches(client, pool, BATCH, number)
            writes = streams.writes
            size = streams.size
            rate = events / await load.deliver(client, streams, bodies, events)
            shape = {"size": (streams.size - size) // events, "events": events, "writes": streams.writes - writes}
            runs.append((rate, shape))
    streams.close()
    return max(runs, key=lambda run: run[0])


async def _theirs(url: str, count: int, shape: dict[str, int]) -> float:
    streams = load.Streams()
    rates = []
    await streams.open(url, map(str, range(count)))
    async with load.api(url) as client:
        for _ in range(3):
            start = time.perf_counter()
            goal = streams.events + shape["events"]
            await client.call("POST", "/send", params=shape)
            await load.until(lambda goal=goal: streams.events >= goal)
            rates.append(shape["events"] / (time.perf_counter() - start))
    streams.close()
    return max(rates)


def run(scale: float) -> Iterator[Row]:
    count = scaled(STREAMS, scale)
    number = 20
    with load.scratch() as folder:
        with load.embedded(folder) as (url, _):
            ours, shape = uvloop.run(_ours(url, count, number))
        command = [sys.executable, "-m", "benchmarks.speed.bare_events", str(folder / "url")]
        with load.child(command, folder / "url", {}) as (url, _):
            theirs = uvloop.run(_theirs(url, count, shape))
    note = (
        f"one process, matching included; {shape['events'] / (BATCH * number):.0f} matches a document, "
        f"{shape['size']} bytes an event, {shape['events'] / shape['writes']:.1f} events a write"
    )
    yield Row(
        f"Fan-out to {count:,} streams", "events/s", ours, "bare FastAPI endpoint", theirs, at_least=0.7, note=note
    )
