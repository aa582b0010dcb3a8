"""What a kept match takes on disk: the pages of its log in `logs.sqlite`, and the whole file of its index."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import uvloop

from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled
from likewire.messages.matches import Matched, unpack_matches
from likewire_services.storage import log

SUBSCRIPTIONS = 5000
CASES = ((1000, 100, None), (1000, 300, 5), (1, 3000, None))  # a batch's size, batches, and matches a document


async def _publish(url: str, profiles: list[dict], size: int, batches: int, mean: float | None) -> None:
    async with load.api(url) as client:
        await client.subscribe(profiles)
        for body in load.batches(client, load.by_matches(profiles, mean), size, batches)[0]:
            await client.publish(body)
        await client.archived(*await client.subscribe(profiles[:1]))


def _measured(data: Path) -> tuple[int, float, float]:
    """The matches, and the bytes of each in the log and in the index. The index has yet to write the newest."""
    with closing(sqlite3.connect(data / "logs.sqlite", isolation_level=None)) as logs:
        logs.execute("DELETE FROM records WHERE log != ?", (log.MATCHES.name,))
        logs.executescript("DELETE FROM latest; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        records = [Matched.from_bytes(value) for (value,) in logs.execute("SELECT value FROM records")]
    logged = sum(len(unpack_matches(record.matches)) for record in records if record.matches)
    [path] = data.glob("archive/*/matches.sqlite")
    with closing(sqlite3.connect(path)) as index:
        [(indexed,)] = index.execute("SELECT total(size) FROM runs")
    return logged, (data / "logs.sqlite").stat().st_size / logged, path.stat().st_size / max(indexed, 1)


def run(scale: float) -> Iterator[Row]:
    profiles = list(common.stored_profiles(scaled(SUBSCRIPTIONS, scale)))
    for size, batches, mean in CASES:
        with load.scratch() as folder:
            with load.embedded(folder) as (url, _):
                uvloop.run(_publish(url, profiles, size, batches, mean))
            matches, logged, indexed = _measured(folder / "data")
        work = f"Kept matches of {len(profiles):,} subscriptions, batches of {size:,}"
        note = f"{matches / (size * batches):,.0f} a document; {logged:.2f} in the log and {indexed:.2f} in the index"
        yield Row(work, "bytes each", logged + indexed, at_most=6, note=note)
