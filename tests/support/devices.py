"""Devices for tests: a wire that records and breaks, an agent in this process, and commands in their own."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import httpx

from likewire.agent.agent import Agent, AgentOptions
from likewire.agent.folder import Scope, Waits
from support import toy

NO_WAIT = Waits(settle=0)


def write(folder, topic, count, first=1000):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{topic.split('/')[1]}-{seed}.txt" for seed in range(first, first + count)]
    for path, text in zip(paths, toy.texts(topic, count, first), strict=True):
        path.write_text(text)
    return paths


class Wire:
    """A TCP relay on loopback that keeps every byte of both directions."""

    def __init__(self, url):
        self.up = bytearray()
        self.down = bytearray()
        self.open = True
        self._target = ("127.0.0.1", httpx.URL(url).port)
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.open:
                    near.close()
                    continue
                far = socket.create_connection(self._target)
                self._sockets += [near, far]
                for ends in ((near, far, self.up), (far, near, self.down)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink, record):
        with suppress(OSError):
            while data := source.recv(65536):
                record += data
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def size(self):
        return len(self.up) + len(self.down)

    def cut(self):
        while self._sockets:
            with suppress(OSError), self._sockets.pop() as one:
                one.shutdown(socket.SHUT_RDWR)

    def close(self):
        with suppress(OSError), self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)
        self.cut()


class LosingAnswers(httpx.AsyncHTTPTransport):
    """While `losing`, what is posted to /v1/codes lands, but its answer never comes back."""

    def __init__(self, then=lambda: None):
        super().__init__(verify=False)
        self.losing = True
        self.then = then

    async def handle_async_request(self, request):
        response = await super().handle_async_request(request)
        if self.losing and (request.method, request.url.path) == ("POST", "/v1/codes"):
            await response.aclose()
            self.then()
            raise httpx.ReadError("the link dropped")
        return response


class Heard:
    def __init__(self):
        self.notes = []
        self.events = []
        self.entries = []
        self.profile = None
        self.note = self.notes.append
        self.notified = self.events.append
        self.sent = self.entries.extend

    def profiled(self, profile):
        self.profile = profile

    def documents(self):
        return [event.document for event in self.events]


@contextmanager
def agent(client, home, shared=("shared",), **options):
    """An agent of the folder `home/documents`, with what it has reported as `.heard`."""
    folder = home / "documents"
    heard = Heard()
    folder.mkdir(parents=True, exist_ok=True)
    scope = Scope(folder, tuple(folder / name for name in shared))
    with Agent(
        client, scope, home / "state", AgentOptions(**{"waits": NO_WAIT, "interval": 0.05, **options}), heard
    ) as made:
        made.heard = heard
        yield made


class running:
    """An agent's `run`, for as long as an `async with` lasts."""

    def __init__(self, agent):
        self._agent = agent

    async def __aenter__(self):
        self._task = asyncio.create_task(self._agent.run())

    async def __aexit__(self, *_):
        self._task.cancel()
        with suppress(asyncio.CancelledError):
            await self._task


@contextmanager
def started(caller, home, *arguments):
    """A command in a process of its own, whose output goes to `home/out` and `home/err`."""
    settings = {"LIKEWIRE_URL": caller.url, "LIKEWIRE_TOKEN": caller.token, "LIKEWIRE_STATE": str(home / "state")}
    command = [sys.executable, "-m", "likewire_services", *map(str, arguments)]
    home.mkdir(exist_ok=True)
    with (home / "out").open("ab") as out, (home / "err").open("ab") as err:
        process = subprocess.Popen(command, env=os.environ | settings, stdout=out, stderr=err)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def json_lines(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]
