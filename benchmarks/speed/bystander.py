"""A subscriber in a space of its own, who times alerts. In its own process, the load does not delay it."""

import asyncio
import base64
import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection

import aiohttp
import httpx

import likewire

_PAUSE = 0.025
_PATIENCE = 30  # an alert that has not come by then counts as that late
_TEXT = "The volcano erupted, and lava and ash poured from its crater."


class Bystander:
    def __init__(self, url: str, first_token: str, model: likewire.Model) -> None:
        def post(path: str, token: str, **body: object) -> dict:
            answer = httpx.post(url + path, headers={"Authorization": f"Bearer {token}"}, timeout=60, **body)
            return answer.raise_for_status().json()

        owner = {"principal": "bystander", "roles": ["operator"], "space": "bystander"}
        self._token = post("/v1/tokens", first_token, json=owner)["token"]
        post("/v1/models", self._token, content=model.to_bytes())
        profile = model.profile([_TEXT]).to_dict()
        self._subscription = post("/v1/subscriptions", self._token, json={"profile": profile})["id"]
        self._model = model.id
        self._code = base64.b64encode(model.encode(_TEXT)).decode()
        self._cursor = ""

    @contextmanager
    def timing(self, url: str) -> Iterator[list[float]]:
        """It publishes 40 documents a second, whether or not the last has come. The list gets their delays."""
        context = get_context("fork")
        ours, theirs = context.Pipe()
        process = context.Process(target=lambda: asyncio.run(self._time(url, theirs)), daemon=True)
        process.start()
        theirs.close()
        delays: list[float] = []
        try:
            yield delays
            ours.send("stop")
            self._cursor, measured = ours.recv()
            delays += measured
        finally:
            process.kill()
            process.join()

    async def _time(self, url: str, parent: Connection) -> None:
        sent: dict[str, float] = {}
        delays = []

        async def publish(id_: str) -> None:
            body = {"model": self._model, "items": [{"id": id_, "code": self._code}]}
            async with session.post("/v1/codes", json=body) as answer:
                answer.raise_for_status()

        async def listen() -> None:
            route = f"/v1/subscriptions/{self._subscription}/events"
            async with session.get(route, params={"after": self._cursor}, raise_for_status=True) as events:
                async for line in events.content:
                    if line.startswith(b"data: "):
                        notification = json.loads(line[6:])
                        self._cursor = notification["cursor"]
                        delays.append(time.perf_counter() - sent.pop(notification["document"]))

        headers = {"Authorization": f"Bearer {self._token}"}
        async with aiohttp.ClientSession(url, headers=headers) as session, asyncio.TaskGroup() as tasks:
            listening = tasks.create_task(listen())
            while not parent.poll():
                sent[id_ := secrets.token_hex(6)] = time.perf_counter()
                tasks.create_task(publish(id_))
                await asyncio.sleep(_PAUSE)
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE):
                    while sent:
                        await asyncio.sleep(_PAUSE)
            listening.cancel()
            parent.send((self._cursor, delays + [time.perf_counter() - at for at in sent.values()]))
