"""Sending on a WebSocket and ending it, when its other end may be gone."""

import json
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect

from likewire.errors import LikewireError
from likewire_services.http.problems import STATUS_OF
from likewire_services.http.quotas import OverQuota

RESTARTING = 1012
REFUSED = 4000  # and the status that HTTP would have given


async def send(socket: WebSocket, text: str) -> None:
    try:
        await socket.send_text(text)
    except RuntimeError:  # uvicorn has closed the socket itself, for want of a pong
        raise WebSocketDisconnect from None


async def close(socket: WebSocket, code: int, reason: str = "") -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        await socket.close(code, reason)


async def refuse(socket: WebSocket, error: LikewireError) -> None:
    status = STATUS_OF.get(error.code, 500)
    message = {"type": "error", "status": status, "code": error.code, "detail": str(error)}
    if isinstance(error, OverQuota):
        message |= {"quota": error.quota, "retry_after": error.retry_after}
    with suppress(WebSocketDisconnect):
        await send(socket, json.dumps(message))
    await close(socket, REFUSED + status, error.code)
