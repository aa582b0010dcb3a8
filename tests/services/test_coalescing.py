"""Requests that share a record keep their order, their identity and their own answers."""

import asyncio
import base64
import random

import pytest

from likewire.errors import InputError, Unavailable
from likewire.messages.batch import Item
from likewire.messages.identity import document_keys
from likewire.messages.pages import CodePage
from likewire.messages.records import Submission
from likewire_services.gateway.coalescing import Coalescer
from support import toy
from support.in_process import gateway_of, serving


class Log:
    def __init__(self):
        self.records = []
        self.open = asyncio.Event()
        self.failure = None

    def partition_of(self, key):
        return key[-1] % 2

    async def append(self, value, key):
        await self.open.wait()
        if self.failure:
            raise self.failure
        record = Submission.from_bytes(value)
        record.check()
        assert {self.partition_of(name.encode()) for name in record.item_publishers()} == {self.partition_of(key)}
        self.records.append(record)
        return len(self.records)


class Alone:
    """Stands for the logs of a server with one space."""

    window = 0

    async def wait_for_room(self, *_):
        pass

    wait_for_stream = wait_for_room


def boat():
    return toy.model().encode(toy.text("sport/sailing", 1000))


def submission(publisher, items, space="a", kind="codes"):
    model = toy.model().id if kind == "codes" else None
    return Submission.of(items, model, kind=kind, space=space, publisher=publisher)


def by_publisher(records):
    found = {}
    for record in records:
        for publisher, item in zip(record.item_publishers(), record.items(), strict=True):
            found.setdefault((record.space, publisher), []).append((record.kind, item))
    return found


@pytest.mark.parametrize("seed", range(5))
async def test_any_mix_of_requests_is_stored_as_sent_in_each_publishers_order(seed):
    rng = random.Random(seed)
    log = Log()
    log.open.set()
    coalescer = Coalescer(log, Alone())
    code = boat()
    sent, answers = [], []
    for number in range(200):
        kind = rng.choice(["codes", "codes", "codes", "withdrawals"])
        fields = {"source": rng.choice([None, "s"]), "version": rng.choice([None, number])}
        is_bad = kind == "codes" and rng.random() < 0.1
        if kind == "codes":
            fields |= {"code": code, "title": rng.choice([None, "t"])}
        items = [Item(f"{number}-{place}", **fields) for place in range(rng.choices([1, 3, 600], [80, 18, 2])[0])]
        each = submission(f"p{rng.randrange(12)}", items + [Item("bad", b"")] * is_bad, rng.choice("ab"), kind)
        answers.append(coalescer.submit(each, toy.model() if kind == "codes" else None, number % 20))
        sent.append((each, is_bad))
        if rng.random() < 0.03:
            await asyncio.sleep(0)
    for (each, is_bad), answer in zip(sent, await asyncio.gather(*answers, return_exceptions=True), strict=True):
        assert (isinstance(answer, InputError) and list(answer.items) == [len(each) - 1]) if is_bad else answer is None
    assert by_publisher(log.records) == by_publisher(each for each, is_bad in sent if not is_bad)
    assert len(log.records) < len(sent) / 2


async def test_no_request_is_answered_before_its_record_is_durable_and_a_failure_reaches_each():
    log = Log()
    coalescer = Coalescer(log, Alone())
    answers = []
    for name in ("p0", "p2", "p4"):
        answers.append(coalescer.submit(submission(name, [Item("x", boat())]), toy.model(), name))
        await asyncio.sleep(0.01)
    assert not any(answer.done() for answer in answers)
    log.failure = Unavailable("away")
    log.open.set()
    assert await asyncio.gather(*answers, return_exceptions=True) == [log.failure] * 3
    log.failure = None
    await coalescer.submit(submission("p0", [Item("x", boat())]), toy.model(), "p0")
    assert len(log.records) == 1


async def test_documents_of_a_joined_record_are_each_their_publishers_own(tmp_path):
    names = [f"gateway-{number}" for number in range(12)]
    async with serving(tmp_path) as (process, http, subscription):
        submit = gateway_of(process).coalescer.submit
        each = [submission(name, [Item("same", boat())], "default") for name in names]
        await asyncio.gather(*(submit(one, toy.model(), one.publisher) for one in each))
        page = (await http.get(f"/v1/subscriptions/{subscription}/feed")).json()
        assert len({item["revision"] for item in page["items"]}) == 1  # one record in each partition
        keys = {name: document_keys("default", name, [b""], [b"same"])[0].hex() for name in names}
        assert {item["publisher"]: item["id"] for item in page["items"]} == keys

        for name, path, body in (
            (
                names[0],
                "codes",
                {"model": toy.model().id, "items": [{"id": "same", "code": base64.b64encode(boat()).decode()}]},
            ),
            (names[1], "withdrawals", {"items": [{"id": "same"}]}),
        ):
            token = (await http.post("/v1/tokens", json={"principal": name, "roles": ["publisher"]})).json()["token"]
            answer = await http.post(f"/v1/{path}", json=body, headers={"Authorization": f"Bearer {token}"})
            assert answer.status_code == 202
            listed = (await http.get("/v1/documents", headers={"Authorization": f"Bearer {token}"})).json()["items"]
            assert [each["document"] for each in listed] == (["same"] if path == "codes" else [])
        after = await http.get(f"/v1/subscriptions/{subscription}/feed", params={"after": page["cursor"]})
        assert after.json()["items"] == []
        batches = CodePage.from_bytes((await http.get("/v1/codes")).content).batches
        assert sorted((batch.publisher, len(batch)) for batch in batches) == sorted(
            (name, 1) for name in names if name != names[1]
        )
