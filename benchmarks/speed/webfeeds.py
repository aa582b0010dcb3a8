"""The processor time that following 1,000 web feeds adds to `likewire serve`, under the starter model.

Each feed has 50 entries. A round of looks is run at once, and its time is spread over the usual 15 minutes. That counts
the parser's process, and the encoding and archiving of the news.
"""

import asyncio
import tempfile
import time
import zlib
from collections.abc import Iterator
from html import escape
from pathlib import Path

import psutil
from aiohttp import web
from aiohttp.test_utils import RawTestServer

import likewire
from benchmarks.speed import load
from benchmarks.speed.common import Row, corpus, scaled
from likewire.webfeeds.decoding import as_xml
from likewire.webfeeds.opml import Outline, write_opml
from likewire_services.runtime.settings import Settings

_ENTRIES = 50
_CHARACTERS = 1200
_IDLE_SECONDS = 5


class _Site:
    def __init__(self) -> None:
        self.newest = _ENTRIES
        self.requests = 0

    async def answer(self, request: web.BaseRequest) -> web.Response:
        self.requests += 1
        tag = f'"{self.newest}"'
        if request.headers.get("If-None-Match") == tag:
            return web.Response(status=304)
        items = "".join(_item(f"{request.path}/{place}") for place in range(self.newest, self.newest - _ENTRIES, -1))
        return web.Response(text=f"<rss version='2.0'><channel>{items}</channel></rss>", headers={"ETag": tag})


def _item(path: str) -> str:
    texts = corpus("train")[0]
    halves = (texts[zlib.crc32(f"{path}{half}".encode()) % len(texts)][: _CHARACTERS // 2] for half in "ab")
    fields = f"<title>Post {path}</title><link>https://example.org{path}</link><guid>{path}</guid>"
    return f"<item>{fields}<description>{escape(as_xml(' '.join(halves)))}</description></item>"


def _cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in (server, *server.children()))


async def _measure(url: str, server: psutil.Process, feeds: int) -> list[Row]:
    site = _Site()
    async with RawTestServer(site.answer) as host, likewire.AsyncClient(url, load.TOKEN) as client:
        opml = write_opml(Outline(str(host.make_url(f"/{number}"))) for number in range(feeds))

        async def look_at_all() -> float:
            """Following a feed again asks for a look at once. The cost of these requests is counted too."""
            before = _cpu_seconds(server)
            expected = site.requests + feeds
            await client.follow_opml(opml)
            await load.until(lambda: site.requests >= expected)
            while (states := {feed["state"] for feed in await client.webfeeds()}) != {"ok"}:
                assert states <= {"ok", "waiting"}
                await asyncio.sleep(1)
            while any(each["lag"] for each in (await client.request("GET", "/v1/status")).json()["services"]):
                await asyncio.sleep(1)
            return _cpu_seconds(server) - before

        first = await look_at_all()
        await asyncio.sleep(_IDLE_SECONDS)
        start = time.monotonic()
        before = _cpu_seconds(server)
        await asyncio.sleep(_IDLE_SECONDS)
        idle = (_cpu_seconds(server) - before) / (time.monotonic() - start)
        unchanged = await look_at_all()
        site.newest += 2
        changed = await look_at_all()
    percent = 100 / Settings.model_fields["webfeed_seconds"].default
    note = f"The first look took {first:.0f} s of a core. Between looks the whole server takes {idle:.1%}"
    return [
        Row(f"{feeds:,} web feeds, none changed", "% of a core", percent * unchanged, at_most=5),
        Row(f"{feeds:,} web feeds, each with two new entries", "% of a core", percent * changed, at_most=5, note=note),
    ]


def run(scale: float) -> Iterator[Row]:
    settings = {"model": "", "webfeed_networks": "127.0.0.1", "webfeed_seconds": 86_400}
    with tempfile.TemporaryDirectory() as folder, load.embedded(Path(folder), **settings) as (url, server):
        yield from asyncio.run(_measure(url, server, scaled(1000, scale)))
