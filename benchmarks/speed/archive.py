"""A large archive in a running server: its size, its memory, catching up through it, and its expiry."""

import asyncio
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import uvloop

from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled

DOCUMENTS = 10_000_000
BATCH = 1000
_ROUND = 100  # batches published before waiting for the archive


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _own_memory(server: psutil.Process) -> float:
    """Less mapped files, which the system takes back when it needs to."""
    memory = server.memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) / 1e6


def _settled_size(folder: Path) -> int:
    """Expiry begins only once the server has run for a moment."""
    sizes = [-1, _size(folder)]
    while sizes[-1] != sizes[-2]:
        time.sleep(3)
        sizes.append(_size(folder))
    return sizes[-1]


async def _fill(url: str, server: psutil.Process, documents: int) -> tuple[float, float, float]:
    """Peak memory in MB; seconds to catch up over the last tenth; and the slowest live delivery meanwhile, in ms."""
    behind, live = common.stored_profiles(2)
    codes, counts = load.by_matches([live])
    streams = load.Streams()
    memory = 0.0
    delays = []
    rounds = max(10, documents // (BATCH * _ROUND))
    async with load.api(url) as client:
        for turn in range(rounds):
            if turn == rounds - rounds // 10:
                [late] = await client.subscribe([behind])
            [probe] = await client.subscribe([live])
            await load.each(
                client.publish, load.batches(client, (codes, counts), BATCH, documents // BATCH // rounds)[0], 4
            )
            await client.archived(probe)
            memory = max(memory, _own_memory(server))
        await streams.open(url, await client.subscribe([live]))
        start = time.perf_counter()
        catching_up = asyncio.create_task(client.archived(late))
        while not catching_up.done():
            delays.append(await load.deliver(client, streams, [client.batch([codes[counts.argmax()]])], 1))
        seconds = time.perf_counter() - start
        await catching_up
    streams.close()
    return max(memory, _own_memory(server)), seconds, 1000 * max(delays)


def run(scale: float) -> Iterator[Row]:
    for documents in (scaled(DOCUMENTS // 10, scale, 10_000), scaled(DOCUMENTS, scale, 10_000)):
        with load.scratch() as folder:
            with load.embedded(folder) as (url, server):
                memory, seconds, slowest = uvloop.run(_fill(url, server, documents))
            archive = _size(folder / "data" / "archive")
            whole = _size(folder / "data")
            with load.embedded(folder, retention_seconds=1):
                left = _settled_size(folder / "data" / "archive")
        note = (
            f"{whole / documents:.0f} with the log; the server peaks at {memory:,.0f} MB; "
            f"{left / 1e6:.1f} MB of {archive / 1e6:,.0f} is left after expiry"
        )
        yield Row(f"Archive of {documents:,} documents", "bytes each", archive / documents, at_most=150, note=note)
        note = f"the slowest live delivery meanwhile took {slowest:.0f} ms"
        yield Row(f"Catch up over {documents // 10:,} of them", "s", seconds, at_most=10, note=note)
