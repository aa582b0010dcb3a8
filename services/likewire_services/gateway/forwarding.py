"""One public address with no proxy in front: the gateway passes on the routes that other services answer."""

import asyncio
from contextlib import suppress

import aiohttp
from fastapi import Request
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from likewire import limits
from likewire.errors import Unavailable
from likewire.tasks import until_one_ends
from likewire_services.http.hang_ups import while_connected
from likewire_services.http.peers import Peers
from likewire_services.http.routes import SERVERS_SEND, SPACE, admitted, read_bytes

_OF_ONE_HOP = {b"connection", b"keep-alive", b"transfer-encoding", b"upgrade", b"host", b"expect", b"date", b"server"}
_SILENCE_SECONDS = 60  # longer than any wait of a feed, and than a stream's heartbeat


class Forward:
    """An ASGI endpoint."""

    def __init__(self, peers: Peers, stopping: asyncio.Event, heartbeat_seconds: float) -> None:
        self._peers = peers
        self._stopping = stopping
        self._timeout = aiohttp.ClientTimeout(sock_connect=2, sock_read=max(_SILENCE_SECONDS, 2 * heartbeat_seconds))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body = b""
        if request.method not in ("GET", "HEAD", "DELETE"):
            is_model = request.url.path == "/v1/models"
            await admitted(request, "operator" if is_model else None)  # before it fills memory
            del scope[SPACE]  # the other service names the models
            body = await read_bytes(request, limits.MODEL_BYTES if is_model else limits.BODY_BYTES)
        async with while_connected(scope):
            answer = await self._ask(request, body)
        async with answer:
            headers = [(name.lower(), value) for name, value in answer.raw_headers if name.lower() not in _OF_ONE_HOP]
            await send({"type": "http.response.start", "status": answer.status, "headers": headers})
            if answer.content_type != "text/event-stream":
                await self._relay(answer, send)
            else:
                with suppress(aiohttp.ClientError, TimeoutError, ClientDisconnect):  # it resumes from its cursor
                    await until_one_ends(self._relay(answer, scope[SERVERS_SEND]), self._stopping.wait())
            await send({"type": "http.response.body"})

    async def _ask(self, request: Request, body: bytes) -> aiohttp.ClientResponse:
        dropped = _OF_ONE_HOP | {b"content-length"}
        headers = [(k.decode("latin-1"), v.decode("latin-1")) for k, v in request.headers.raw if k not in dropped]
        target = (request.scope["raw_path"] + b"?" + request.scope["query_string"]).decode("latin-1").rstrip("?")
        for url in self._peers.in_turn():
            with suppress(aiohttp.ClientError, TimeoutError):
                return await self._peers.session.request(
                    request.method,
                    url + target,
                    data=body or None,
                    headers=headers,
                    timeout=self._timeout,
                    allow_redirects=False,
                )
        raise Unavailable(f"the {self._peers.name} service does not answer")

    @staticmethod
    async def _relay(answer: aiohttp.ClientResponse, send: Send) -> None:
        async for chunk in answer.content.iter_any():
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
