"""Counts and the inbox should cost little more after a long absence than after a short one.

One principal has 1,000 subscriptions and has read nothing. Every document matches at least one of them.
"""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial

import numpy as np
import psutil
import uvloop

from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled

SUBSCRIPTIONS = 1000
MATCHES = 1_000_000
FEW_MATCHES = 10_000
BATCH = 1000
REPEATS = 10


async def _measure(url: str, server: psutil.Process, matches: int) -> dict[str, float]:
    """The server's CPU milliseconds for each kind of request."""
    profiles = list(common.stored_profiles(SUBSCRIPTIONS))
    codes, counts = load.by_matches(profiles)
    chosen = np.resize(np.flatnonzero(counts), matches)
    chosen = chosen[: np.cumsum(counts[chosen]).searchsorted(matches) + 1]

    async def publish(start: int) -> None:
        await client.publish(client.batch([codes[place] for place in chosen[start : start + BATCH].tolist()]))

    async def revise() -> None:
        """A superseded document voids the counts that the server remembers."""
        await client.publish(client.batch([codes[next(unmatched)]], [b"revised"]))

    async def timed(path: str, prepare: Callable[[], Awaitable[None]] | None = None, **query: object) -> float:
        await client.call("GET", path, params=query)
        await load.until_idle(server)
        began = load.cpu_of(server)
        for _ in range(REPEATS):
            if prepare:
                await prepare()
            await client.call("GET", path, params=query)
        return 1000 * (load.cpu_of(server) - began) / REPEATS

    unmatched = iter(np.flatnonzero(counts == 0).tolist())
    async with load.api(url) as client:
        await client.subscribe(profiles)
        await publish(0)
        await load.until_idle(server)
        early = (await client.call("GET", "/v1/inbox"))["cursor"]
        await load.each(publish, range(BATCH, len(chosen), BATCH), 2)
        await revise()
        await load.until_idle(server)
        unread = sum(each["unread"] for each in (await client.call("GET", "/v1/subscriptions"))["items"])
        if unread != counts[chosen].sum():
            raise RuntimeError(f"{unread} unread, not {counts[chosen].sum()}")
        listing = partial(timed, "/v1/subscriptions")
        return {
            "List with no counts": await listing(unread="false"),
            "List with counts": await listing(),
            "List with counts, after a revision": await listing(revise),
            "The inbox's first 50": await timed("/v1/inbox"),
            "50 from the inbox's oldest batch": await timed("/v1/inbox", before=early),
        }


def run(scale: float) -> Iterator[Row]:
    sizes = [FEW_MATCHES, scaled(MATCHES, scale, FEW_MATCHES)]
    spent = []
    for matches in sizes:
        with load.scratch() as folder, load.embedded(folder) as (url, server):
            spent.append(uvloop.run(_measure(url, server, matches)))
    for work, few in spent[0].items():
        about = f"{work}: {SUBSCRIPTIONS:,} subscriptions, {sizes[1]:,} unread"
        yield Row(about, "CPU ms", spent[1][work], f"the same with {sizes[0]:,} unread", few)
