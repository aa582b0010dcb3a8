"""One code a request, from 100 gateways that are each a publisher: the CPU of all of `serve`, and what it stores."""

import asyncio
import base64
import json
import sys
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from yarl import URL

import likewire
from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled

GATEWAYS = 100
_REQUESTS = 20_000
_WARM_UP = 4000  # fills the starter's stream
_ROUNDS = 4
_BATCH = 100
_ERASING_SECONDS = 3  # by then the stages have erased the records that they passed on
_PEER = "A bare FastAPI endpoint that commits in groups"


class _Gateways:
    """Each has a connection, and one request under way."""

    def __init__(self, url: str, tokens: list[str], model: likewire.Model, codes: list[bytes]) -> None:
        self.address = URL(url)
        self._tokens = tokens
        self._model = model.id
        self._codes = [base64.b64encode(code).decode() for code in codes]
        self._numbers = count()

    def _request(self, token: str, size: int) -> bytes:
        numbers = [next(self._numbers) for _ in range(size)]
        items = [{"id": f"{number:08x}", "code": self._codes[number % len(self._codes)]} for number in numbers]
        body = json.dumps({"model": self._model, "items": items})
        head = f"POST /v1/codes HTTP/1.1\r\nHost: {self.address.host}\r\nAuthorization: Bearer {token}\r\n"
        return f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()

    async def publish(self, documents: int, size: int = 1) -> None:
        remaining = iter(range(documents // size))

        async def gateway(token: str) -> None:
            reader, writer = await asyncio.open_connection(self.address.host, self.address.port)
            for _ in remaining:
                writer.write(self._request(token, size))
                if not (answer := await reader.readuntil(b"}")).startswith(b"HTTP/1.1 202"):
                    raise RuntimeError(answer)
            writer.close()

        await asyncio.gather(*map(gateway, self._tokens[: max(1, GATEWAYS // size)]))


def _stored(folder: Path) -> int:
    """Of a stopped server."""
    return sum(path.stat().st_size for path in (folder / "data").rglob("*") if path.is_file())


async def _ours(url: str, model: likewire.Model, codes: list[bytes]) -> tuple[_Gateways, str]:
    async with load.api(url) as api:
        owners = [{"principal": f"gateway-{number}", "roles": ["publisher"]} for number in range(GATEWAYS)]
        tokens = [(await api.call("POST", "/v1/tokens", json=owner))["token"] for owner in owners]
        [subscription] = await api.subscribe([model.profile(common.corpus("test")[0][:1]).to_dict()])
    return _Gateways(url, tokens, model, codes), subscription


async def _settle(url: str, subscription: str, after: str | None) -> str:
    async with load.api(url) as api:
        return await api.archived(subscription, after)


def _rows(name: str, model: likewire.Model, documents: int) -> Iterator[Row]:
    codes = model.encode_many(common.corpus("test")[0])
    with load.scratch() as folder:
        model.save(folder / "model")
        with load.embedded(folder) as (url, _):
            gateways, subscription = asyncio.run(_ours(url, model, codes))
            asyncio.run(gateways.publish(_WARM_UP, _BATCH))
            cursor = asyncio.run(_settle(url, subscription, None))

        def grown_by(work: Callable[[Callable[[int, int], float]], None]) -> float:
            """Bytes a document. `work` is given a way to publish, which returns the server's CPU time."""
            before = _stored(folder)
            with load.embedded(folder) as (url, server):
                gateways.address = URL(url)

                def publish(number: int, size: int) -> float:
                    nonlocal cursor
                    began = load.cpu_of(server)
                    asyncio.run(gateways.publish(number, size))
                    cursor = asyncio.run(_settle(url, subscription, cursor))
                    return load.cpu_of(server) - began

                work(publish)
                time.sleep(_ERASING_SECONDS)
            return (_stored(folder) - before) / documents

        ours: list[float] = []
        theirs: list[float] = []
        command = [sys.executable, "-m", "benchmarks.speed.bare_intake", str(folder / "bare")]
        with load.child(command, folder / "bare", {}) as (bare_url, bare):
            bare_gateways = _Gateways(bare_url, [load.TOKEN] * GATEWAYS, model, codes)

            def in_turns(publish: Callable[[int, int], float]) -> None:
                for _ in range(_ROUNDS):
                    ours.append(publish(documents // _ROUNDS, 1))
                    began = load.cpu_of(bare)
                    asyncio.run(bare_gateways.publish(documents // _ROUNDS))
                    theirs.append(load.cpu_of(bare) - began)

            singly = grown_by(in_turns)
        batched = grown_by(lambda publish: publish(documents, _BATCH))
    each = 1e6 * _ROUNDS / documents
    work = f"One code a request from {GATEWAYS} gateways, {name}"
    yield Row(f"{work}: CPU up to the match", "µs a code", each * min(ours), _PEER, each * min(theirs), at_most=2)
    yield Row("The same: on disk", "bytes a code", singly, f"Batches of {_BATCH}", batched, at_most=1.25)


def run(scale: float) -> Iterator[Row]:
    documents = scaled(_REQUESTS, scale, _ROUNDS * _BATCH)
    yield from _rows("starter model", likewire.Model.starter(), documents)
    yield from _rows("trained model", common.model(), documents)
