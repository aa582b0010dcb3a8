"""Calls between services: msgpack over HTTP on the private port, with the service token."""

import hmac
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeVar, cast, get_type_hints

import aiohttp
from fastapi import APIRouter, Request, Response

from likewire.errors import InputError, LikewireError, Unavailable
from likewire.messages.packing import MSGPACK, unpack
from likewire.messages.schema import Message
from likewire.messages.selection import BACKFILL_SECONDS, ReadFeeds, Selection
from likewire_services.http.hang_ups import while_connected
from likewire_services.http.routes import bearer
from likewire_services.runtime.models import Parts, WantedParts
from likewire_services.runtime.settings import Settings

A = TypeVar("A", bound=Message)
Calls = dict[type[Message], Callable[[Any], Awaitable[Message]]]
_LONGEST_ARRAY = 1 << 24
_ANSWER_SECONDS = 10  # beyond any wait that the call itself asks for
_SELECTION_CALLS = {name: get_type_hints(call) for name, call in vars(Selection).items() if not name.startswith("_")}


def service_token(settings: Settings) -> str:
    if settings.service_token is not None:
        return settings.service_token.get_secret_value()
    assert settings.operator_token is not None
    return hmac.new(settings.operator_token.get_secret_value().encode(), b"service token", "sha256").hexdigest()


def answering(settings: Settings, calls: Calls) -> APIRouter:
    """A route for each kind of request."""
    router = APIRouter()
    expected = service_token(settings).encode()
    by_name = {kind.__name__: (kind, call) for kind, call in calls.items()}

    async def answer(request: Request) -> Response:
        if not hmac.compare_digest((bearer(request) or "").encode(), expected):
            raise LikewireError("this needs the service token", code="unauthenticated")
        kind, call = by_name[request.url.path.rpartition("/")[2]]
        asked = kind.checked(unpack(await request.body(), _LONGEST_ARRAY))
        async with while_connected(request.scope):
            result = await call(asked)
        return Response(result.to_bytes(), media_type=MSGPACK)

    for name in by_name:
        router.add_route(f"/internal/{name}", answer, ["POST"])
    return router


def _read_answer(status: int, body: bytes, kind: type[A]) -> A:
    """Only the service's own refusal blames the request. A proxy may answer anything, with any status."""
    try:
        if status == 200:
            return kind.checked(unpack(body, _LONGEST_ARRAY))
        problem = json.loads(body)
        detail = str(problem["detail"])
        code = str(problem["code"])
    except (ValueError, LookupError, TypeError):
        raise Unavailable(f"status {status}, but not as likewire answers") from None
    if status in (409, 413, 422):
        raise InputError(detail, code=code)
    raise Unavailable(detail)


class Peers:
    """The replicas of one service. It stays with one that answers, which only saves work: any of them will do."""

    def __init__(self, name: str, urls: str | None, settings: Settings, connections: int = 0) -> None:
        if not urls:
            raise InputError(f"LIKEWIRE_{name.upper()}_URL is not set", code="invalid_setting")
        self.name = name
        self._urls = [url.strip().rstrip("/") for url in urls.split(",")]
        self._headers = {"Authorization": f"Bearer {service_token(settings)}"}
        connector = aiohttp.TCPConnector(limit=connections, keepalive_timeout=30)
        self.session = aiohttp.ClientSession(
            connector=connector, cookie_jar=aiohttp.DummyCookieJar(), auto_decompress=False
        )

    def in_turn(self) -> list[str]:
        """Every replica, beginning with another each time."""
        self._demote(self._urls[0])
        return list(self._urls)

    def _demote(self, url: str) -> None:
        self._urls.remove(url)
        self._urls.append(url)

    async def call(self, request: Message, answer: type[A]) -> A:
        body = request.to_bytes()
        reason = ""
        wait = getattr(request, "wait", 0) + (BACKFILL_SECONDS if isinstance(request, ReadFeeds) else 0)
        timeout = aiohttp.ClientTimeout(total=wait + _ANSWER_SECONDS, sock_connect=2)
        for url in list(self._urls):
            try:
                route = f"{url}/internal/{type(request).__name__}"
                async with self.session.post(
                    route, data=body, headers=self._headers, timeout=timeout, allow_redirects=False
                ) as response:
                    return _read_answer(response.status, await response.read(), answer)
            except Unavailable as error:
                reason = str(error)
            except (aiohttp.ClientError, TimeoutError) as error:
                reason = type(error).__name__
            self._demote(url)
        raise Unavailable(f"the {self.name} service does not answer ({reason})")


@asynccontextmanager
async def open_peers(name: str, urls: str | None, settings: Settings, connections: int = 0) -> AsyncIterator[Peers]:
    peers = Peers(name, urls, settings, connections)
    async with peers.session:
        yield peers


class RemoteRepository:
    def __init__(self, peers: Peers) -> None:
        self._peers = peers

    async def parts(self, request: WantedParts) -> Parts:
        return await self._peers.call(request, Parts)


def selection_calls(local: Selection) -> Calls:
    return {kinds["request"]: getattr(local, name) for name, kinds in _SELECTION_CALLS.items()}


def remote_selection(peers: Peers, group_peers: Peers) -> Selection:
    """A group has a connection of its own, so that behind a load balancer it keeps meeting the same replica."""
    calls = {
        name: partial((group_peers if name == "listen" else peers).call, answer=kinds["return"])
        for name, kinds in _SELECTION_CALLS.items()
    }
    return cast(Selection, SimpleNamespace(**calls))
