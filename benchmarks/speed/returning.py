"""Readers who come back should pay for what they read, not for what was published meanwhile.

The same matching documents are spread evenly among ten times as many that match no one. So in the larger archive a
reader's notifications lie in many more batches, which is the hard case.
"""

from collections.abc import Iterator

import numpy as np
import psutil
import uvloop

from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled

READERS = 200
DOCUMENTS = 1_000_000
MATCHING = 5000
BATCH = 1000


async def _come_back(url: str, server: psutil.Process, documents: int, matching: int) -> tuple[float, int]:
    """The server's CPU seconds for all to read their feeds, and how many notifications they get."""
    profiles = list(common.stored_profiles(READERS))
    codes, counts = load.by_matches(profiles)
    chosen = np.resize(np.flatnonzero(counts == 0), documents)
    chosen[np.linspace(0, documents - 1, matching, dtype=int)] = np.resize(np.flatnonzero(counts), matching)
    read = 0

    async def publish(start: int) -> None:
        await client.publish(client.batch([codes[place] for place in chosen[start : start + BATCH].tolist()]))

    async def catch_up(subscription: str) -> None:
        nonlocal read
        query: dict[str, object] = {"limit": 1000}
        while (page := await client.call("GET", f"/v1/subscriptions/{subscription}/feed", params=query))["items"]:
            read += len(page["items"])
            query["after"] = page["cursor"]

    async with load.api(url) as client:
        subscriptions = await client.subscribe(profiles)
        await load.each(publish, range(0, documents, BATCH), 4)
        await client.archived(*await client.subscribe(profiles[:1]))
        await load.until_idle(server)
        before = load.cpu_of(server)
        await load.each(catch_up, subscriptions, READERS)
        seconds = load.cpu_of(server) - before
    if read != counts[chosen].sum():
        raise RuntimeError(f"{read} notifications, not {counts[chosen].sum()}")
    return seconds, read


def run(scale: float) -> Iterator[Row]:
    sizes = [scaled(DOCUMENTS // 10, scale, BATCH), scaled(DOCUMENTS, scale, 10 * BATCH)]
    seconds = []
    for documents in sizes:
        with load.scratch() as folder, load.embedded(folder) as (url, server):
            spent, read = uvloop.run(_come_back(url, server, documents, scaled(MATCHING, scale)))
        seconds.append(spent)
    work = f"{READERS} readers come back to {sizes[1]:,} documents"
    peer = f"the same notifications from {sizes[0]:,}"
    yield Row(work, "CPU seconds", seconds[1], peer, seconds[0], at_most=2, note=f"{read:,} notifications")
