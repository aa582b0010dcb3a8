"""The peer of intake: FastAPI and uvicorn, which put each body into SQLite, in one commit for all that wait.

Run as a module, with the file to write its address to. It checks nothing, and does nothing further with a body.
"""

import asyncio
import socket
import sqlite3
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response

from likewire_services.storage.data_folder import write_private
from likewire_services.storage.waiting import Coalesced

app = FastAPI()
waiting: list[tuple[bytes]] = []


def insert(rows: list[tuple[bytes]]) -> None:
    with database:
        database.executemany("INSERT INTO bodies VALUES (?)", rows)


@Coalesced
async def commit() -> None:
    rows = waiting.copy()
    waiting.clear()
    await asyncio.to_thread(insert, rows)


@app.post("/v1/codes")
async def publish(request: Request) -> Response:
    waiting.append((await request.body(),))
    await commit()
    return Response(b'{"accepted":1}', 202, media_type="application/json")


if __name__ == "__main__":
    url_file = Path(sys.argv[1])
    database = sqlite3.connect(url_file.with_suffix(".sqlite"), check_same_thread=False)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE bodies (body BLOB)")
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    write_private(url_file, f"http://127.0.0.1:{listener.getsockname()[1]}")
    uvicorn.Server(uvicorn.Config(app, log_level="critical", access_log=False)).run([listener])
