"""A space waits for its own backlog and its young stream outside the logs, where no other space is behind it."""

import asyncio
import base64

import likewire
from likewire_services.document_extension.service import DocumentExtension
from likewire_services.gateway import shared_logs
from likewire_services.runtime.stamping import Stamper
from likewire_services.storage import log
from support import toy
from support.in_process import documents, logs_of, serving
from support.waits import eventually


async def another_space(http, model):
    body = {"principal": "p", "roles": ["operator"], "space": "other"}
    headers = {"Authorization": f"Bearer {(await http.post('/v1/tokens', json=body)).json()['token']}"}
    await http.post("/v1/models", content=model.to_bytes(), headers=headers)
    return headers


def codes(*ids):
    code = base64.b64encode(toy.model().encode(toy.text("sport/sailing", 1000))).decode()
    return {"model": toy.model().id, "items": [{"id": id_, "code": code} for id_ in ids]}


async def test_a_backlog_first_slows_its_own_space_and_then_meets_the_quota(tmp_path, monkeypatch):
    running, transform = asyncio.Event(), DocumentExtension.transform_all

    async def held(*given):
        await running.wait()
        return await transform(*given)

    monkeypatch.setattr(DocumentExtension, "transform_all", held)
    monkeypatch.setattr(shared_logs, "_WAIT_SECONDS", 60)
    async with serving(tmp_path, queued_documents=1, quota_queued_documents=3) as (_, http, subscription):
        other = await another_space(http, toy.model())
        assert (await http.post("/v1/codes", json=codes("a", "b"))).status_code == 202
        waiting = asyncio.create_task(http.post("/v1/codes", json=codes("c")))
        assert (await http.post("/v1/codes", json=codes("x"), headers=other)).status_code == 202
        assert not waiting.done()
        running.set()
        assert (await waiting).status_code == 202
        assert await documents(http, subscription) == list("abc")

        running.clear()
        monkeypatch.setattr(shared_logs, "_WAIT_SECONDS", 0.05)
        assert (await http.post("/v1/codes", json=codes("d", "e", "f"))).status_code == 202
        refused = await http.post("/v1/codes", json=codes("g"))
        assert (refused.status_code, refused.json()["quota"]) == (429, "quota_queued_documents")
        running.set()
        assert await documents(http, subscription) == list("abcdef")
        assert (await http.post("/v1/codes", json=codes("g"))).status_code == 202


async def test_a_young_stream_is_waited_for_before_the_log_and_includes_its_batch(tmp_path, monkeypatch):
    model, waits, wait = likewire.Model.starter(), [], Stamper._wait_for_answer
    monkeypatch.setattr(Stamper, "_wait_for_answer", lambda self, *given: waits.append(self) or wait(self, *given))
    texts = ["Lava poured from the volcano.", "The striker scored a goal.", "Knead the dough and bake the bread."]
    async with serving(tmp_path) as (process, http, _):
        other = await another_space(http, model)
        items = [{"id": text, "text": text} for text in texts]
        assert (await http.post("/v1/documents", json={"items": items}, headers=other)).status_code == 202
        stream = await http.get("/v1/streams/current", headers=other | {"Accept": "application/json"})
        assert stream.json()["codes"] == len(texts)

        async def extended():
            return sum(await logs_of(process)[log.EXTENDED].ends())

        await eventually(extended)
        assert waits == [process.public.state.gateway.shared_logs._stamper]
