import asyncio
import json

from websockets.asyncio.client import connect

from likewire_services.notifier import sockets
from support.in_process import TOKEN, serving, write


async def documents(socket, count):
    found = []
    while len(found) < count:
        if (message := json.loads(await socket.recv()))["type"] == "notification":
            found.append(message["data"]["document"])
    return found


async def test_a_full_socket_delays_no_other_and_misses_nothing(tmp_path, monkeypatch):
    protocols = []
    batching = sockets.batching
    monkeypatch.setattr(sockets, "batching", lambda socket: protocols.append(batching(socket)) or protocols[-1])
    async with serving(tmp_path) as (process, http, id_), asyncio.timeout(30):
        url = f"ws://{http.base_url.netloc.decode()}/v1/subscriptions/{id_}/socket"
        options = {"additional_headers": {"Authorization": f"Bearer {TOKEN}"}, "proxy": None}
        async with connect(url, **options) as slow:
            await slow.recv()
            async with connect(url, **options) as quick:
                await quick.recv()
                protocols[0].pause_writing()
                for ids in (["a", "b"], ["c"]):
                    await write(process, ids)
                    assert await documents(quick, len(ids)) == ids
            waiting = asyncio.create_task(documents(slow, 3))
            assert not (await asyncio.wait([waiting], timeout=0.05))[0]
            protocols[0].resume_writing()
            assert await waiting == ["a", "b", "c"]
