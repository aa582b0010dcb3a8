"""Writes logs of three partitions with a release's own code, and what it answered, for tests/formats/test_releases.py.

    PYTHONPATH=RELEASE/shared:RELEASE/services:RELEASE/tests python tools/samples/release.py FOLDER

So it uses only HTTP, and those of the tests' helpers that every release has.
"""

import asyncio
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import httpx

from support import toy
from support.in_process import serving

_TOPICS = {"boat": "sport/sailing", "loaf": "home/baking"}
_PUBLISHERS = ("pier", "buoy", "mill", "kiln", "dock")


async def _populate(http: httpx.AsyncClient) -> dict:
    async def call(method: str, path: str, **options: object) -> dict:
        return (await http.request(method, f"/v1{path}", **options)).raise_for_status().json()

    async def post_as(publisher: str, path: str, items: list[dict]) -> None:
        await call("POST", path, json={"items": items}, headers={"Authorization": f"Bearer {tokens[publisher]}"})

    async def publish(round_: str) -> None:
        for publisher in tokens:
            items = [{"id": f"{round_} {name}", "text": toy.text(topic, 1000)} for name, topic in _TOPICS.items()]
            await post_as(publisher, "/documents", items)

    async def read(id_: str, after: str | None = None) -> list[dict]:
        page = await call("GET", f"/subscriptions/{id_}/feed", params={"after": after} if after else {})
        return page["items"] and page["items"] + await read(id_, page["cursor"])

    tokens = {}
    for name in _PUBLISHERS:
        tokens[name] = (await call("POST", "/tokens", json={"principal": name, "roles": ["publisher"]}))["token"]
    sailing, baking = ({"texts": toy.texts(topic, 5)} for topic in _TOPICS.values())
    await publish("first")
    bodies = {"from-now": sailing, "backfilled": sailing | {"since": "earliest"}, "edited": sailing}
    ids = {name: (await call("POST", "/subscriptions", json=body))["id"] for name, body in bodies.items()}
    await publish("second")
    await call("PUT", f"/subscriptions/{ids['edited']}", json=baking)
    await post_as("pier", "/withdrawals", [{"id": "second boat"}])
    await post_as("buoy", "/documents", [{"id": "second boat", "text": toy.text("sport/sailing", 1001)}])
    await publish("third")
    fields = ("id", "revision", "publisher", "document", "code", "score", "cursor")
    return {
        name: {"id": id_, "feed": [{field: each[field] for field in fields} for each in await read(id_)]}
        for name, id_ in ids.items()
    }


async def write(folder: Path) -> None:
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        async with serving(Path(scratch)) as (_, http, unused):
            await http.delete(f"/v1/subscriptions/{unused}")
            expected = await _populate(http)
        with closing(sqlite3.connect(Path(scratch, "logs.sqlite"))) as database:
            database.execute("VACUUM INTO ?", (str(folder / "logs.sqlite"),))
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    asyncio.run(write(Path(sys.argv[1])))
