"""Servers on loopback, and a load on them that costs the shared cores as little as it can."""

import asyncio
import os
import resource
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import aiohttp
import numpy as np
import psutil
from yarl import URL

import likewire
from benchmarks.speed import common
from likewire.client.local import URL_FILE
from likewire.messages.batch import Batch
from likewire.messages.packing import MSGPACK, pack_column
from likewire_services.app.cluster.launcher import Cluster, planned
from likewire_services.runtime.settings import Settings

T = TypeVar("T")
TOKEN = secrets.token_hex(16)
TIMEOUT = 900
_PING = 0x89
_PONG = 0x8A
_MASKED = 0x80
QUOTAS = [name for name in Settings.model_fields if name == "rate_limit" or name.startswith("quota_")]


@contextmanager
def scratch() -> Iterator[Path]:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with tempfile.TemporaryDirectory() as folder:
        common.model().save(Path(folder, "model"))
        yield Path(folder)


def _settings(folder: Path) -> dict[str, Any]:
    """One token stands for every user here, so it has no quotas."""
    unlimited = dict.fromkeys(QUOTAS, 0)
    return {"data": folder / "data", "model": folder / "model", "port": 0, "operator_token": TOKEN, **unlimited}


@contextmanager
def child(command: Sequence[str], url_file: Path, environment: dict[str, str]) -> Iterator[tuple[str, psutil.Process]]:
    """A server that writes its address to a file once it is ready."""
    url_file.unlink(missing_ok=True)
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + TIMEOUT
            while not url_file.exists():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("the server did not start")
                time.sleep(0.05)
            yield url_file.read_text().strip(), psutil.Process(server.pid)
        finally:
            server.terminate()


@contextmanager
def embedded(folder: Path, **more: object) -> Iterator[tuple[str, psutil.Process]]:
    settings = _settings(folder) | {"log_level": "warning"} | more
    environment = {f"LIKEWIRE_{name.upper()}": str(value) for name, value in settings.items() if value is not None}
    with child([sys.executable, "-m", "likewire_services", "serve"], folder / "data" / URL_FILE, environment) as server:
        yield server


@contextmanager
def cluster(replicas: Mapping[str, int] = {}, **more: object) -> Iterator[Cluster]:
    with scratch() as folder, planned(Settings(**_settings(folder) | more), replicas, report=lambda line: None) as plan:
        plan.start(*plan.programs)
        plan.wait_until_ready()
        yield plan


async def each(work: Callable[[Any], Awaitable[T]], values: Iterable[Any], at_once: int) -> list[T]:
    """The results, in no particular order."""
    remaining = iter(values)
    results = []

    async def worker() -> None:
        for value in remaining:
            results.append(await work(value))

    await asyncio.gather(*(worker() for _ in range(at_once)))
    return results


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(TIMEOUT):
        while not condition():
            await asyncio.sleep(0.005)


def cpu_of(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


async def until_idle(process: psutil.Process) -> None:
    async with asyncio.timeout(TIMEOUT):
        while True:
            before = cpu_of(process)
            await asyncio.sleep(0.5)
            if cpu_of(process) - before < 0.03:
                return


class Api:
    def __init__(self, session: aiohttp.ClientSession) -> None:
        self._session = session
        self._numbers = np.random.default_rng()
        self.model: likewire.Model | None = None  # of its batches, if not the trained one

    async def call(self, method: str, path: str, **options: Any) -> Any:
        """A feed answers 503 while the archive is behind."""
        async with asyncio.timeout(TIMEOUT):
            while True:
                async with self._session.request(method, path, **options) as answer:
                    if answer.status != 503:
                        answer.raise_for_status()
                        return await answer.json(content_type=None)

    async def subscribe(self, profiles: Iterable[dict[str, Any]]) -> list[str]:
        made = await each(lambda one: self.call("POST", "/v1/subscriptions", json={"profile": one}), profiles, 8)
        return [subscription["id"] for subscription in made]

    def batch(self, codes: Sequence[bytes], ids: Sequence[bytes] | None = None) -> bytes:
        """With random ids of 8 bytes, unless they are given."""
        letters = self._numbers.integers(48, 123, (len(codes), 8), np.uint8).view("S8").ravel()
        model = self.model or common.model()
        return Batch(model=model.id, ids=pack_column(ids or letters.tolist()), codes=pack_column(codes)).to_bytes()

    async def download(self, path: str) -> bytes:
        async with self._session.get(path, raise_for_status=True) as answer:
            return await answer.read()

    async def publish(self, body: bytes) -> None:
        await self.call("POST", "/v1/codes", data=body, headers={"Content-Type": MSGPACK})

    async def archived(self, subscription: str, after: str | None = None) -> str:
        """Read a feed until it is up to date."""
        while True:
            query = {"limit": 1000} | ({"after": after} if after else {})
            page = await self.call("GET", f"/v1/subscriptions/{subscription}/feed", params=query)
            after = page["cursor"]
            if not page["items"]:
                return after


@asynccontextmanager
async def api(url: str, token: str = TOKEN) -> AsyncIterator[Api]:
    async with aiohttp.ClientSession(url, headers={"Authorization": f"Bearer {token}"}) as session:
        yield Api(session)


class Streams:
    """Open event streams or WebSockets, of which only the count is kept."""

    def __init__(self, listener: Callable[[bytes], None] | None = None) -> None:
        self.events = self.writes = self.size = 0
        self.listener = listener
        self.transports = []

    async def open(self, url: str, subscriptions: Iterable[str], sockets: bool = False, token: str = TOKEN) -> None:
        kind = _Socket if sockets else _Stream
        address = URL(url)
        loop = asyncio.get_running_loop()

        async def one(subscription: str) -> None:
            transport, stream = await loop.create_connection(lambda: kind(self), address.host, address.port)
            head = f"GET /v1/subscriptions/{subscription}/{kind.route} HTTP/1.1\r\nHost: {address.host}\r\n"
            transport.write(f"{head}{kind.headers}Authorization: Bearer {token}\r\n\r\n".encode())
            self.transports.append(transport)
            await asyncio.wait_for(stream.live.wait(), TIMEOUT)

        await each(one, subscriptions, 64)

    def close(self) -> None:
        while self.transports:
            self.transports.pop().close()


class _Stream(asyncio.Protocol):
    route = "events"
    headers = ""

    def __init__(self, streams: Streams) -> None:
        self._streams = streams
        self._tail = b""
        self.live = asyncio.Event()

    def data_received(self, data: bytes) -> None:
        streams = self._streams
        seen = self._tail + data
        self._tail = seen[-3:]
        writes = seen.count(b"}\n\n\r")  # each write is a chunk of HTTP
        if events := seen.count(b"}\n\ni") + writes:
            streams.events += events
            streams.writes += writes
            streams.size += len(data)
            if streams.listener:
                streams.listener(data)
        if not self.live.is_set() and b"id: " in data:
            self.live.set()


class _Socket(_Stream):
    """It counts notifications, none of which is over 64 KiB, and answers pings."""

    route = "socket"
    headers = (
        f"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n"
    )
    _upgraded = False

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        data = self._tail + data
        if not self._upgraded:
            _, ending, frames = data.partition(b"\r\n\r\n")
            self._upgraded = bool(ending)
            self._tail = data
            if not ending:
                return
            data = frames
        streams = self._streams
        before = streams.events
        start = 0
        while start + 4 <= len(data):
            is_long = data[start + 1] == 126
            end = start + (4 + (data[start + 2] << 8 | data[start + 3]) if is_long else 2 + data[start + 1])
            if end > len(data):
                break
            if data[start] == _PING:
                self._transport.write(bytes([_PONG, _MASKED | data[start + 1], 0, 0, 0, 0]) + data[start + 2 : end])
            elif data.startswith(b'{"type":"notification"', start + 4):
                streams.events += 1
                streams.size += end - start
            else:
                self.live.set()
            start = end
        self._tail = data[start:]
        streams.writes += streams.events > before


def by_matches(profiles: Sequence[dict[str, Any]], mean: float | None = None) -> tuple[list[bytes], np.ndarray]:
    """The test codes with their numbers of matches. With `mean`, only those that match least, up to that mean."""
    codes = common.codes()
    matcher = likewire.Matcher(likewire.Profile.from_dict(stored, common.model()) for stored in profiles)
    counts = np.bincount(matcher.match(codes)[0], minlength=len(codes))
    return (codes, counts) if mean is None else least_matching(codes, counts, mean)


def least_matching(codes: Sequence[bytes], counts: np.ndarray, mean: float) -> tuple[list[bytes], np.ndarray]:
    order = np.argsort(counts, kind="stable")
    kept = np.sort(order[np.cumsum(counts[order]) <= mean * np.arange(1, len(codes) + 1)])
    return [codes[place] for place in kept], counts[kept]


def batches(client: Api, pool: tuple[list[bytes], np.ndarray], size: int, number: int) -> tuple[list[bytes], int]:
    """Bodies that go round the pool, and the notifications that they must cause."""
    codes, counts = pool
    places = np.arange(size * number).reshape(number, size) % len(codes)
    return [client.batch([codes[place] for place in row]) for row in places.tolist()], int(counts[places].sum())


async def deliver(client: Api, streams: Streams, bodies: list[bytes], expected: int, at_once: int = 8) -> float:
    """Seconds from the first request to the last notification, of which none may be missing or extra."""
    goal = streams.events + expected
    start = time.perf_counter()
    await each(client.publish, bodies, at_once)
    await until(lambda: streams.events >= goal)
    seconds = time.perf_counter() - start
    if streams.events != goal:
        raise RuntimeError(f"{streams.events - goal} notifications too many")
    return seconds
