"""Calls between services, when something else answers in a service's place."""

import io
import json

import httpx
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from likewire.client.fetching import download
from likewire.errors import InputError, Unavailable
from likewire.messages.schema import Message
from likewire_services.http.peers import open_peers
from likewire_services.runtime.settings import Settings

SETTINGS = Settings(operator_token="t" * 32)


class Note(Message):
    text: str


def answering(status, body):
    async def answer(_):
        return web.Response(status=status, body=body)

    app = web.Application()
    app.router.add_post("/internal/Note", answer)
    return Server(app, host="127.0.0.1")


async def call(*servers):
    async with open_peers("selection", ",".join(str(each.make_url("")) for each in servers), SETTINGS) as peers:
        return await peers.call(Note(text="asked"), Note)


@pytest.mark.parametrize("status", [200, 302, 413, 503])
@pytest.mark.parametrize(
    "body", [b"", b"<h1>Busy</h1>", b"\xff\xfe\xfd", b'{"message": "no upstream"}', b"[]", b"null"]
)
async def test_a_proxys_own_answer_is_an_outage_and_the_next_replica_is_asked(status, body):
    async with answering(status, body) as proxy, answering(200, Note(text="answered").to_bytes()) as replica:
        with pytest.raises(Unavailable, match=f"selection service does not answer .status {status}"):
            await call(proxy)
        assert (await call(proxy, replica)).text == "answered"


@pytest.mark.parametrize(("status", "error"), [(422, InputError), (503, Unavailable)])
async def test_a_services_own_refusal_keeps_its_reason(status, error):
    async with answering(status, json.dumps({"code": "some", "detail": "its reason"}).encode()) as replica:
        with pytest.raises(error, match="its reason"):
            await call(replica)


@pytest.mark.parametrize("fault", [httpx.ReadTimeout, httpx.DecodingError])
async def test_a_download_that_fails_with_no_message_still_says_why(monkeypatch, fault):
    async def fail(*_, **__):
        raise fault("")

    monkeypatch.setattr(httpx.AsyncClient, "send", fail)
    with pytest.raises((Unavailable, InputError), match=fault.__name__):
        await download("http://127.0.0.1/feed", io.BytesIO())
