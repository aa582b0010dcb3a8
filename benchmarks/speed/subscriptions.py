"""Subscriptions that are stored but not listening should cost a running server nothing.

The servers run side by side and take turns, so that a busy spell of the machine falls on all alike. Each has a load
process of its own, as their streams together may be more files than one process can open.
"""

import asyncio
import json
import multiprocessing
import secrets
import time
import zlib
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager
from itertools import cycle
from pathlib import Path
from threading import Barrier
from typing import NamedTuple

import psutil
import uvloop

from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled
from likewire.messages.control import Subscription
from likewire_services.storage import log
from likewire_services.storage.sqlite.logs import open_sqlite

STORED = 1_000_000
LISTENING = 10_000
TURNS = 15
BATCHES = 30
BATCH = 1000


class _Participant(NamedTuple):
    barrier: Barrier
    place: int

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        await self._wait(self.place + 1)
        yield
        await self._wait(self.barrier.parties - self.place)

    async def _wait(self, times: int) -> None:
        for _ in range(times):
            await asyncio.to_thread(self.barrier.wait, load.TIMEOUT)


async def _store(folder: Path, count: int) -> None:
    """Straight into the log, which takes a minute where HTTP would take an hour."""
    texts = common.corpus("test")[0]
    whole = (common.model().profile(texts[start : start + common.EXAMPLES]).to_dict() for start in range(0, 500, 5))
    profiles = cycle([zlib.compress(json.dumps(profile).encode()) for profile in whole])
    alike = {"space": "default", "created_at": 0, "model": common.model().id, "interests": []}
    async with open_sqlite(folder, 86_400) as logs:
        target = logs[log.SUBSCRIPTIONS]
        for start in range(0, count, 5000):
            records = [
                Subscription(id=secrets.token_hex(12), principal=f"p{number}", profile=next(profiles), **alike)
                for number in range(start, min(count, start + 5000))
            ]
            await target.write(
                lambda database, records=records: [
                    target.insert(database, 0, record.key.encode(), record.to_bytes()) for record in records
                ]
            )


async def _measure(
    url: str, server: psutil.Process, profiles: list[dict], participant: _Participant
) -> tuple[float, float, float]:
    """Documents a CPU second; the slowest change of a listening subscription, in ms; and the server's memory in MB."""
    streams = load.Streams()
    pool = load.by_matches(profiles, 1)
    seconds = []
    async with load.api(url) as client:
        await streams.open(url, await client.subscribe(profiles))
        for _ in range(1 + TURNS):  # the first warms up
            async with participant.turn():
                spent = sum(server.cpu_times()[:2])
                await load.deliver(client, streams, *load.batches(client, pool, BATCH, BATCHES))
                seconds.append(sum(server.cpu_times()[:2]) - spent)
        async with participant.turn():
            slowest = await _slowest_change(client, url, streams, profiles[:50])
    memory = server.memory_info().rss / 1e6
    streams.close()
    return TURNS * BATCHES * BATCH / sum(seconds[1:]), 1000 * slowest, memory


async def _slowest_change(client: load.Api, url: str, streams: load.Streams, profiles: list[dict]) -> float:
    changes = []
    for profile in profiles:
        [extra] = await client.subscribe([profile])
        await streams.open(url, [extra])
        for method, body in (("PUT", {"profile": profile}), ("DELETE", None)):
            start = time.perf_counter()
            await client.call(method, f"/v1/subscriptions/{extra}", json=body)
            changes.append(time.perf_counter() - start)
    return max(changes)


def _serve_and_measure(stored: int, profiles: list[dict], participant: _Participant) -> tuple[float, float, float]:
    try:
        with load.scratch() as folder:
            (folder / "data").mkdir()
            uvloop.run(_store(folder / "data", stored - len(profiles)))
            with load.embedded(folder) as (url, server):
                return uvloop.run(_measure(url, server, profiles, participant))
    except BaseException:
        participant.barrier.abort()
        raise


def run(scale: float) -> Iterator[Row]:
    profiles = list(common.stored_profiles(scaled(LISTENING, scale)))
    context = multiprocessing.get_context("spawn")
    sizes = [len(profiles), scaled(STORED // 10, scale), scaled(STORED, scale)]
    with context.Manager() as manager, ProcessPoolExecutor(len(sizes), context) as loads:
        barrier = manager.Barrier(len(sizes))
        participants = [_Participant(barrier, place) for place in range(len(sizes))]
        try:
            (alone, _, least_memory), *results = loads.map(
                _serve_and_measure, sizes, [profiles] * len(sizes), participants
            )
        finally:
            barrier.abort()
    for stored, (rate, slowest, memory) in zip(sizes[1:], results, strict=True):
        note = f"{memory:,.0f} MB against {least_memory:,.0f}; slowest of 100 changes and deletions {slowest:.0f} ms"
        work = f"{stored:,} stored subscriptions, {len(profiles):,} listening"
        peer = "only the listeners stored"
        yield Row(work, "documents a CPU second", rate, peer, alone, at_least=0.8, note=note)
