"""Faults that no HTTP request can cause, on the embedded runtime with three partitions, in the test's own loop."""

import asyncio
import gc
import sqlite3
from contextlib import aclosing

import pytest
from uvicorn.protocols.http.httptools_impl import RequestResponseCycle

from likewire.errors import Unavailable
from likewire.messages.packing import pack
from likewire_services.runtime.dead_letters import Flood
from likewire_services.storage import log
from likewire_services.storage.sqlite.logs import SqliteLogs
from support import toy
from support.in_process import documents, gateway_of, logs_of, serving, write
from support.waits import eventually


async def test_a_bad_record_blocks_nothing_and_is_replayed_once_its_cause_is_mended(tmp_path):
    unpushed = toy.model(first=100)
    async with serving(tmp_path) as (process, http, subscription):
        await write(process, ["early", "withdrawn"], unpushed, publisher="operator")
        await write(process, ["text"], unpushed, texts=["confidential"])
        for junk in (b"confidential", pack({"kind": "codes", "texts": "confidential"})):
            await logs_of(process)[log.SUBMISSIONS].append(junk, partition=0)
        await http.delete("/v1/codes/withdrawn")
        await write(process, ["good"])
        assert await documents(http, subscription) == ["good"]
        letters = (await http.get("/v1/dead-letters")).json()["items"]
        assert sorted(letter["replayable"] for letter in letters) == [False, False, False, True]
        assert not any(b"confidential" in letter.to_bytes() for letter in gateway_of(process).dead_letters.within())

        [letter] = [letter for letter in letters if letter["replayable"]]
        assert f"no model '{unpushed.id}'" in letter["reason"]
        await http.post("/v1/models", content=unpushed.to_bytes())
        assert (await http.post(f"/v1/dead-letters/{letter['id']}/replay")).status_code == 202
        assert await documents(http, subscription) == ["good", "early"]
        assert len((await http.get("/v1/dead-letters")).json()["items"]) == 3


async def test_a_flood_of_dead_letters_stops_the_service_and_a_restart_drains_no_more(tmp_path):
    for attempt in range(2):
        with pytest.raises(ExceptionGroup) as stopped:
            async with serving(tmp_path, dead_letter_flood=3) as (process, _, _):
                junk = (logs_of(process)[log.SUBMISSIONS].append(b"junk", partition=0) for _ in range(10))
                await asyncio.gather(*(junk if attempt == 0 else ()))
                await asyncio.sleep(60)
        assert stopped.group_contains(Flood)
    async with serving(tmp_path, dead_letter_flood=100) as (process, http, subscription):
        await documents(http, subscription)
        assert gateway_of(process).dead_letters.count() == 10


async def test_a_stuck_stage_gives_503_and_fails_liveness_never_an_empty_page(tmp_path, monkeypatch):
    async with serving(tmp_path, patience_seconds=0.3, stall_seconds=0.1) as (process, http, subscription):

        async def away(*_):
            raise Unavailable("no models")

        async def is_unwell():
            return (await http.get("/healthz")).status_code == 503

        with monkeypatch.context() as patch:
            patch.setattr(gateway_of(process).models, "get", away)
            await write(process, ["a"])
            answer = await http.get(f"/v1/subscriptions/{subscription}/feed")
            assert (answer.status_code, answer.headers["retry-after"]) == (503, "1")
            await eventually(is_unwell)

        async def has_recovered():
            return (await http.get(f"/v1/subscriptions/{subscription}/feed")).status_code == 200

        await eventually(has_recovered)
        assert await documents(http, subscription) == ["a"]


async def test_a_stalled_reader_holds_little_delays_no_one_and_misses_nothing(tmp_path):
    async with serving(tmp_path) as (process, _, id_):
        feeds = process.public.state.notifier.feeds
        subscription = gateway_of(process).subscriptions.get(id_)
        stalled, ends = await feeds.open(subscription, None)
        brisk, _ = await feeds.open(subscription, None)

        async def count(pages, wanted):
            seen = []
            while len(seen) < wanted:
                seen += [delivery.notification.split(b",", 1)[1] for delivery in (await anext(pages)).deliveries]
            return seen

        async with aclosing(feeds.stream(stalled, ends)) as slow, aclosing(feeds.stream(brisk, ends)) as fast:
            await anext(slow), await anext(fast)
            seen = []
            for turn in range(12):
                await write(process, [f"{turn}-{n}" for n in range(200)], publisher=f"p{turn}")
                seen += await count(fast, 200)
                assert len(stalled.waiting) <= 400
            assert sorted(await count(slow, 2400)) == sorted(set(seen))


async def test_a_request_leaves_nothing_to_the_garbage_collector(tmp_path):
    """Its sweeps would pause every open stream."""
    async with serving(tmp_path) as (_, http, _):
        gc.collect()
        gc.disable()
        try:
            for _ in range(50):
                (await http.post("/v1/withdrawals", json={"items": []})).raise_for_status()
            assert sum(isinstance(each, RequestResponseCycle) for each in gc.get_objects()) < 10
        finally:
            gc.enable()


async def test_a_service_that_is_slow_to_leave_its_group_stops_cleanly(tmp_path, monkeypatch):
    async def share(self, group):
        try:
            yield lambda key: True
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(1.5)  # its other tasks go on meanwhile, and one reads a table every second

    monkeypatch.setattr(SqliteLogs, "share", share)
    async with serving(tmp_path) as (process, http, subscription):
        await write(process, ["one"])
        assert await documents(http, subscription) == ["one"]
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        list(gateway_of(process).subscriptions.within())
