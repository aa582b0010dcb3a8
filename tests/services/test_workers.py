"""Large texts and profiles are worked on in another process, with the same results."""

import asyncio

import pytest

from likewire_services.runtime import metrics
from likewire_services.runtime.workers import SMALL_BYTES
from support import toy
from support.in_process import documents, gateway_of, serving
from support.waits import eventually


@pytest.mark.server
async def test_large_texts_and_profiles_go_to_a_worker_which_may_die(tmp_path):
    text = toy.text("sport/sailing", 1000)
    large = "secretword " + " ".join([text] * (2 * SMALL_BYTES // len(text)))
    async with serving(tmp_path, queued_text_bytes=100_000) as (process, http, subscription):

        async def publish(id_, text):
            return (await http.post("/v1/documents", json={"items": [{"id": id_, "text": text}]})).status_code

        assert await publish("small", text) == 202
        assert not any(worker._process for worker in gateway_of(process).workers._idle)
        assert await publish("large", large) == 202
        assert not any(b"secretword" in path.read_bytes() for path in tmp_path.glob("logs.sqlite*"))
        assert await publish("large", large) == 202
        assert await documents(http, subscription) == ["small", "large"]

        built = await http.post("/v1/profiles", json={"texts": [large]})
        assert built.json()["profile"] == toy.model().profile([large]).to_dict()
        refused = await http.post("/v1/profiles", json={"texts": ["zzzz " * SMALL_BYTES]})
        assert (refused.status_code, refused.json()["code"]) == (422, "no_known_words")

        [worker] = [each._process for each in gateway_of(process).workers._idle if each._process]
        worker.kill()
        assert await publish("again", large) == 503
        # While its successor starts, one request is in it and two wait. Those two hang up.
        first = asyncio.create_task(publish("again", large))
        await eventually(lambda: metrics.WORKER_JOBS._value.get() == 1)
        waiting = [asyncio.create_task(publish(f"gone-{number}", large)) for number in range(2)]
        await eventually(lambda: metrics.WORKER_JOBS._value.get() == 3)
        for each in waiting:
            each.cancel()
        assert await first == 202
        await eventually(lambda: not metrics.WORKER_JOBS._value.get())
        assert await documents(http, subscription) == ["small", "large", "again"]
        [worker] = [each._process for each in gateway_of(process).workers._idle if each._process]
    assert worker.poll() is not None
