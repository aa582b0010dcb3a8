"""Subscriptions that are stored but not listening should cost a running server nothing."""

import json
import secrets
import time
import zlib
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import psutil
import uvloop

from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled
from likewire.messages.control import Subscription
from likewire_services.runtime import log
from likewire_services.runtime.sqlite_log import open_sqlite

STORED, LISTENING = 1_000_000, 10_000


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


async def _measure(url: str, server: psutil.Process, profiles: list[dict]) -> tuple[float, float, float]:
    """Documents a CPU second; the slowest change of a listening subscription, in ms; and the server's memory in MB."""
    streams, pool, rates, changes = load.Streams(), load.by_matches(profiles, 1), [], []
    async with load.api(url) as client:
        await streams.open(url, await client.subscribe(profiles))
        for _ in range(4):
            spent = sum(server.cpu_times()[:2])  # the three servers run minutes apart, so the clock would mislead
            await load.deliver(client, streams, *load.batches(client, pool, 1000, 30))
            rates.append(30_000 / (sum(server.cpu_times()[:2]) - spent))
        for profile in profiles[:50]:
            [extra] = await client.subscribe([profile])
            await streams.open(url, [extra])
            for method, body in (("PUT", {"profile": profile}), ("DELETE", None)):
                start = time.perf_counter()
                await client.call(method, f"/v1/subscriptions/{extra}", json=body)
                changes.append(time.perf_counter() - start)
    memory = server.memory_info().rss / 1e6
    streams.close()
    return max(rates), 1000 * max(changes), memory


def run(scale: float) -> Iterator[Row]:
    profiles, results = list(common.stored_profiles(scaled(LISTENING, scale))), {}
    for stored in (len(profiles), scaled(STORED // 10, scale), scaled(STORED, scale)):
        with load.scratch() as folder:
            (folder / "data").mkdir()
            uvloop.run(_store(folder / "data", stored - len(profiles)))
            with load.embedded(folder) as (url, server):
                results[stored] = uvloop.run(_measure(url, server, profiles))
    alone, _, least_memory = results.pop(len(profiles))
    for stored, (rate, slowest, memory) in results.items():
        note = f"{memory:,.0f} MB against {least_memory:,.0f}; slowest of 100 changes and deletions {slowest:.0f} ms"
        work, peer = f"{stored:,} stored subscriptions, {len(profiles):,} listening", "only the listeners stored"
        yield Row(work, "documents a CPU second", rate, peer, alone, at_least=0.8, note=note)
