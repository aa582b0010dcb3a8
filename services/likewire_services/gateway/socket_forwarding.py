"""The gateway's side of a WebSocket that the notifier answers. It passes messages on, and reads none."""

import asyncio
from contextlib import suppress

import aiohttp
from fastapi import WebSocket, WebSocketDisconnect
from starlette.types import Receive, Scope, Send

from likewire.errors import Unavailable
from likewire.tasks import until_one_ends
from likewire_services.http import sockets
from likewire_services.http.peers import Peers
from likewire_services.http.sockets import REFUSED, RESTARTING, close, refuse

_HANDSHAKE_SECONDS = 3
_PING_SECONDS = 30


class ForwardSocket:
    """An ASGI endpoint."""

    def __init__(self, peers: Peers, stopping: asyncio.Event) -> None:
        self._peers = peers
        self._stopping = stopping

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reader = WebSocket(scope, receive, send)
        await reader.accept()
        try:
            notifier = await self._connect(reader)
        except Unavailable as error:
            await refuse(reader, error)
            return
        try:
            await until_one_ends(_pass_down(notifier, reader), _pass_up(reader, notifier), self._stopping.wait())
            await close(reader, RESTARTING)  # it does nothing after a refusal
        finally:
            await notifier.close()

    async def _connect(self, reader: WebSocket) -> aiohttp.ClientWebSocketResponse:
        target = (reader.scope["raw_path"] + b"?" + reader.scope["query_string"]).decode("latin-1").rstrip("?")
        headers = {name: value for name, value in reader.headers.items() if name == "authorization"}
        for url in self._peers.in_turn():
            with suppress(aiohttp.ClientError, TimeoutError):
                async with asyncio.timeout(_HANDSHAKE_SECONDS):
                    return await self._peers.session.ws_connect(url + target, headers=headers, heartbeat=_PING_SECONDS)
        raise Unavailable(f"the {self._peers.name} service does not answer")


async def _pass_down(notifier: aiohttp.ClientWebSocketResponse, reader: WebSocket) -> None:
    with suppress(WebSocketDisconnect):
        while (message := await notifier.receive()).type == aiohttp.WSMsgType.TEXT:
            await sockets.send(reader, message.data)
        if message.type == aiohttp.WSMsgType.CLOSE and message.data >= REFUSED:
            await close(reader, message.data, message.extra or "")


async def _pass_up(reader: WebSocket, notifier: aiohttp.ClientWebSocketResponse) -> None:
    while (message := await reader.receive())["type"] == "websocket.receive":
        with suppress(aiohttp.ClientError, ConnectionError):  # the other direction tells the reader why
            await notifier.send_bytes(message.get("bytes") or (message.get("text") or "").encode())
