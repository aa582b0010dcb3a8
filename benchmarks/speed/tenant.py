"""What one tenant may do to a server. Each load prepares, yields, and then runs until it is done or cancelled."""

import asyncio
import base64
import json
import socket
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from functools import cache
from itertools import count, cycle, islice
from typing import Any

import aiohttp

import likewire
from benchmarks.speed import common, load
from benchmarks.speed.common import scaled
from likewire.messages.batch import Batch
from likewire.messages.packing import MSGPACK, pack_column

BATCH = 1000
_ARCHIVED = 100_000
_LARGE_BYTES = 3_900_000
_UNHEARD_OF = "Quilting a patchwork blanket: stitch the fabric squares, add batting, and hem with a thimble and needle."


@cache
def _texts() -> list[str]:
    return common.corpus("test")[0]


@cache
def _codes() -> list[bytes]:
    return likewire.Model.starter().encode_many(_texts())


def _profiles(number: int) -> list[dict[str, Any]]:
    """Each from five documents of one newsgroup."""
    return [each.to_dict() for each in islice(common.built_profiles(likewire.Model.starter().stream(), 0), number)]


def _large_texts(number: int, round_: int) -> list[str]:
    """So many that fill a request."""
    joined = _joined_texts()
    size = _LARGE_BYTES // number
    starts = ((round_ * number + place) * 7919 % (len(joined) - size) for place in range(number))
    return [joined[start : start + size] for start in starts]


@cache
def _joined_texts() -> str:
    return " ".join(" ".join(_texts()).replace('"', " ").replace("\\", " ").split())


class Tenant:
    """The first token, in the space `default`. It keeps no pause after a 429, though real clients do."""

    def __init__(self, scale: float) -> None:
        self.url = ""
        self.statuses: Counter[int] = Counter()
        self.streams = load.Streams()
        self.scale = scale
        self._ids = count()

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        headers = {"Authorization": f"Bearer {load.TOKEN}"}
        async with aiohttp.ClientSession(self.url, headers=headers, connector=aiohttp.TCPConnector(limit=0)) as session:
            self.session = session
            self.api = load.Api(session)
            with closing(self.streams):
                yield

    async def post(self, path: str, body: bytes, content_type: str = "application/json") -> int:
        async with self.session.post(path, data=body, headers={"Content-Type": content_type}) as answer:
            await answer.read()
            if answer.status != 429:
                answer.raise_for_status()
            self.statuses[answer.status] += 1
            return answer.status

    async def publish(self, codes: list[bytes]) -> int:
        ids = [b"%08x" % next(self._ids) for _ in codes]
        batch = Batch(model=likewire.Model.starter().id, ids=pack_column(ids), codes=pack_column(codes))
        return await self.post("/v1/codes", batch.to_bytes(), MSGPACK)

    async def fill(self, documents: int, witness: str, codes: list[bytes] | None = None) -> None:
        """Publish, and wait until it has all been matched."""
        pool = cycle(codes or _codes())
        for _ in range(scaled(documents, self.scale, BATCH) // BATCH):
            batch = list(islice(pool, BATCH))
            while await self.publish(batch) == 429:
                await asyncio.sleep(0.1)
        await self.api.archived(witness)

    async def subscribe(self, number: int, profile: dict[str, Any], **fields: Any) -> list[str]:
        body = {"profile": profile, **fields}
        made = await load.each(lambda _: self.api.call("POST", "/v1/subscriptions", json=body), range(number), 8)
        return [each["id"] for each in made]

    async def idle(self, number: int = 1, **fields: Any) -> list[str]:
        """Subscriptions that match next to nothing."""
        profile = likewire.Model.starter().profile([_UNHEARD_OF], strictness="strict")
        return await self.subscribe(number, profile.to_dict(), **fields)

    async def matching(self, number: int, **fields: Any) -> tuple[list[str], list[bytes]]:
        """Subscriptions in a space whose stream is full, and codes that they all match."""
        [witness] = await self.idle()
        await self.fill(4 * BATCH / self.scale, witness)
        [probe] = await self.subscribe(1, profile := _profiles(1)[0])
        await self.fill(8 * BATCH / self.scale, witness)
        page = await self.api.call("GET", f"/v1/subscriptions/{probe}/feed", params={"limit": BATCH})
        codes = [base64.b64decode(item["code"]) for item in page["items"]]
        return await self.subscribe(number, profile, **fields), codes


Load = Callable[[Tenant], AsyncIterator[None]]
LOADS: dict[str, tuple[str, Load]] = {}
RESTARTING = "restart"  # the load before which the server is stopped and started


def _load(work: str) -> Callable[[Load], Load]:
    def register(function: Load) -> Load:
        LOADS[function.__name__] = work, function
        return function

    return register


@_load("200 readers come back to 100,000 documents")
async def returning(tenant: Tenant) -> AsyncIterator[None]:
    subscriptions = await tenant.api.subscribe(_profiles(200))
    await tenant.fill(_ARCHIVED, *await tenant.idle())
    yield
    await tenant.streams.open(tenant.url, subscriptions)


@_load("30 feed requests hang up at once, every second")
async def hang_ups(tenant: Tenant) -> AsyncIterator[None]:
    async def hang_up(subscription: str) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(0.05):
                await tenant.api.call("GET", f"/v1/subscriptions/{subscription}/feed")

    await tenant.fill(_ARCHIVED, *await tenant.idle())
    yield
    for _ in range(5):
        await asyncio.gather(*map(hang_up, await tenant.idle(30, since="earliest")))
        await asyncio.sleep(1)


def _dead_webhook(unused: socket.socket) -> dict[str, str]:
    unused.bind(("127.0.0.1", 0))  # held, and never listened on
    return {"to": "webhook", "url": f"http://127.0.0.1:{unused.getsockname()[1]}/"}


@_load("A clean restart with 200 idle webhooks, after 100,000 documents")
async def restart(tenant: Tenant) -> AsyncIterator[None]:
    with socket.socket() as unused:
        subscriptions = await tenant.idle(200, deliver=_dead_webhook(unused))
        await tenant.fill(_ARCHIVED, subscriptions[0])
        yield
        await asyncio.Event().wait()


@_load("500 subscriptions point at a dead webhook, and 1,000 documents match each")
async def dead_webhook(tenant: Tenant) -> AsyncIterator[None]:
    with socket.socket() as unused:
        _, codes = await tenant.matching(500, deliver=_dead_webhook(unused))
        yield
        await tenant.publish(list(islice(cycle(codes), BATCH)))
        await asyncio.Event().wait()


@_load("Large texts on one connection: 100 in each request of 3.9 MB")
async def texts(tenant: Tenant) -> AsyncIterator[None]:
    _joined_texts()
    yield
    for round_ in count():
        items = [{"id": f"{round_}-{place}", "text": text} for place, text in enumerate(_large_texts(100, round_))]
        await tenant.post("/v1/documents", json.dumps({"items": items}, ensure_ascii=False).encode())


@_load("100 profile requests at once, each of 200 texts and 3.9 MB")
async def profiles(tenant: Tenant) -> AsyncIterator[None]:
    body = json.dumps({"texts": _large_texts(200, 0)}, ensure_ascii=False).encode()
    yield
    while True:
        await asyncio.gather(*(tenant.post("/v1/profiles", body) for _ in range(100)))


@_load("300 event streams match everything, and one connection publishes batches of 1,000")
async def streams(tenant: Tenant) -> AsyncIterator[None]:
    subscriptions, codes = await tenant.matching(300)
    await tenant.streams.open(tenant.url, subscriptions)
    yield
    while True:
        await tenant.publish(list(islice(cycle(codes), BATCH)))


@_load("10,000 event streams of ten principals match everything, and a batch of 10 comes each second")
async def crowd(tenant: Tenant) -> AsyncIterator[None]:
    _, codes = await tenant.matching(0)
    profiles = _profiles(1) * scaled(1000, tenant.scale)
    for number in range(10):
        member = await tenant.api.call("POST", "/v1/tokens", json={"principal": f"p{number}", "roles": ["subscriber"]})
        async with load.api(tenant.url, member["token"]) as client:
            subscriptions = await client.subscribe(profiles)
        await tenant.streams.open(tenant.url, subscriptions, token=member["token"])
    yield
    while True:
        await tenant.publish(codes[:10])
        await asyncio.sleep(1)
