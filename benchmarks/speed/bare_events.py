"""The peer of fan-out: fixed events on FastAPI and uvicorn. Run as a module, with the file to write its address to."""

import asyncio
import gc
import socket
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, WebSocket
from fastapi.responses import StreamingResponse

from likewire_services.storage.data_folder import write_private

app = FastAPI()
queues: list[asyncio.Queue[Any]] = []


@app.get("/v1/subscriptions/{id}/events")
async def events() -> StreamingResponse:
    async def writes() -> AsyncIterator[bytes]:
        queues.append(queue := asyncio.Queue())
        yield b"id: 0\n\n"
        while True:
            yield await queue.get()

    return StreamingResponse(writes(), media_type="text/event-stream")


@app.websocket("/v1/subscriptions/{id}/socket")
async def messages(websocket: WebSocket) -> None:
    await websocket.accept()
    queues.append(queue := asyncio.Queue())
    await websocket.send_text('{"type":"heartbeat"}')
    while True:
        for message in await queue.get():
            await websocket.send_text(message)


@app.post("/send")
async def send(size: int, events: int, writes: int, sockets: bool = False) -> None:
    """So many events of that size in so many turns, going round the readers."""
    message = '{"type":"notification"}'.ljust(size - 4)
    event = [message] if sockets else b"id: 0\ndata: {%b}\n\n" % (b" " * (size - 16))
    fewer = event * (events // writes)
    more = event * (events // writes + 1)
    for number in range(writes):
        queues[number % len(queues)].put_nowait(more if number < events % writes else fewer)
        if number % len(queues) == 0:
            await asyncio.sleep(0)


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    write_private(Path(sys.argv[1]), f"http://127.0.0.1:{listener.getsockname()[1]}")
    config = uvicorn.Config(
        app, log_level="critical", backlog=4096, timeout_graceful_shutdown=1, ws_per_message_deflate=False
    )
    gc.disable()  # its sweeps would go over every open connection
    uvicorn.Server(config).run([listener])
