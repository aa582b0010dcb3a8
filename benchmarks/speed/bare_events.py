"""The peer of fan-out: fixed events on FastAPI and uvicorn. Run as a module, with the file to write its address to."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.responses import StreamingResponse

from likewire_services.storage.data_folder import write_private

app = FastAPI()
queues: list[asyncio.Queue[bytes]] = []


@app.get("/v1/subscriptions/{id}/events")
async def events() -> StreamingResponse:
    async def writes() -> AsyncIterator[bytes]:
        queues.append(queue := asyncio.Queue())
        yield b"id: 0\n\n"
        while True:
            yield await queue.get()

    return StreamingResponse(writes(), media_type="text/event-stream")


@app.post("/send")
async def send(size: int, events: int, writes: int) -> None:
    """So many events of that size in so many writes, going round the streams."""
    event = b"id: 0\ndata: {%b}\n\n" % (b" " * (size - 16))
    fewer = event * (events // writes)
    more = event * (events // writes + 1)
    for number in range(writes):
        queues[number % len(queues)].put_nowait(more if number < events % writes else fewer)
        if number % len(queues) == 0:
            await asyncio.sleep(0)


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    write_private(Path(sys.argv[1]), f"http://127.0.0.1:{listener.getsockname()[1]}")
    config = uvicorn.Config(app, log_level="critical", backlog=4096, timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])
