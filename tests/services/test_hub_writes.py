"""Pages that the hub writes itself, to streams that sleep. They obey every rule that a stream's own pages do."""

import asyncio
import json
from contextlib import aclosing, asynccontextmanager

import pytest

from likewire.messages.packing import pack_column
from likewire_services.http.access import FIRST
from likewire_services.notifier import hub, hubs
from likewire_services.notifier.reader import DirectWriter
from support import toy
from support.in_process import gateway_of, serving, write
from support.waits import eventually


class Listener:
    """A stream whose socket the test can stall or break. `by_hub` counts the pages that the hub offers it."""

    def __init__(self, reader):
        self.reader = reader
        self.heard = []
        self.task = None
        self.by_hub = 0
        self.under_way = 0
        self.broken = False
        self.writable = asyncio.Event()
        self.writable.set()

    def is_writable(self):
        self.by_hub += 1
        return self.writable.is_set()

    async def write(self, page):
        self.under_way += 1
        assert self.under_way == 1
        try:
            await self.writable.wait()
        finally:
            self.under_way -= 1
        if self.broken:
            raise OSError("broken pipe")
        if page.gap:
            self.heard.append("gap")
        self.heard += [json.loads(each.notification)["document"] for each in page.deliveries]

    async def follow(self, pages):
        async with aclosing(pages):
            async for page in pages:
                await self.write(page)

    async def asleep(self):
        await eventually(lambda: self.reader.writer)


@asynccontextmanager
async def listening(process, id_):
    feeds = process.public.state.notifier.feeds
    reader, ends = await feeds.open(gateway_of(process).subscriptions.get(id_), None)
    listener = Listener(reader)
    writer = DirectWriter(listener.write, listener.is_writable)
    listener.task = asyncio.create_task(listener.follow(feeds.stream(reader, ends, FIRST, writer)))
    try:
        await listener.asleep()
        yield listener
    finally:
        listener.task.cancel()
        await asyncio.wait([listener.task])


def quietly_serving(folder):
    return serving(folder, heartbeat_seconds=1000)


def amend_news(monkeypatch, process, changes):
    """News that brings matches also brings these."""
    listen = gateway_of(process).selection.listen

    async def amended(request):
        heard = await listen(request)
        return heard.model_copy(update={"news": [n.model_copy(update=changes) if n.matches else n for n in heard.news]})

    monkeypatch.setattr(gateway_of(process).selection, "listen", amended)


@pytest.mark.parametrize("batch", [2, 200], ids=["kept by the hub", "put out to catch up"])
async def test_a_write_that_stalls_delays_no_one_and_keeps_its_place(tmp_path, batch):
    async with (
        quietly_serving(tmp_path) as (process, _, id_),
        listening(process, id_) as stalled,
        listening(process, id_) as brisk,
    ):
        stalled.writable.clear()
        sent = []
        for turn in range(5):
            await write(process, ids := [f"{turn}-{number}" for number in range(batch)])
            sent += ids
            await eventually(lambda sent=sent: brisk.heard == sent)
        assert (brisk.by_hub, stalled.by_hub, stalled.heard) == (5, 1, [])
        stalled.writable.set()
        await eventually(lambda: len(stalled.heard) >= len(sent))
        await stalled.asleep()
        await write(process, ["last"])
        await eventually(lambda: "last" in stalled.heard)
        assert (stalled.heard, stalled.by_hub) == ([*sent, "last"], 2)


async def test_the_hub_never_waits_for_a_real_socket_that_is_full(tmp_path):
    async with (
        quietly_serving(tmp_path) as (process, http, id_),
        listening(process, id_) as brisk,
        http.stream("GET", f"/v1/subscriptions/{id_}/events"),  # and never read
    ):
        shared = process.public.state.notifier.feeds.hubs.shared
        await eventually(lambda: len(shared._synced) == 2)
        sent = 0
        while len(shared._synced) == 2:
            assert sent < 30_000
            await write(process, [str(sent + number) for number in range(300)], urls=pack_column([b"u" * 2000] * 300))
            sent += 300
            await eventually(lambda sent=sent: len(brisk.heard) == sent)
        assert shared.holds(brisk.reader)


async def test_a_write_that_fails_ends_its_own_stream_only(tmp_path):
    async with (
        quietly_serving(tmp_path) as (process, _, id_),
        listening(process, id_) as failing,
        listening(process, id_) as sound,
    ):
        failing.broken = True
        await write(process, ["a"])
        with pytest.raises(OSError, match="broken pipe"):
            await failing.task
        await write(process, ["b"])
        await eventually(lambda: sound.heard == ["a", "b"])
        assert (failing.by_hub, sound.by_hub) == (1, 2)


async def test_a_stream_that_is_cancelled_takes_its_stalled_write_along(tmp_path):
    async with quietly_serving(tmp_path) as (process, _, id_), listening(process, id_) as stalled:
        stalled.writable.clear()
        await write(process, ["a"])
        await eventually(lambda: stalled.under_way)
    await eventually(lambda: not stalled.under_way)
    assert stalled.heard == []


async def test_nothing_is_written_while_revocations_cannot_arrive(tmp_path, monkeypatch):
    async with quietly_serving(tmp_path) as (process, _, id_), listening(process, id_) as listener:
        with monkeypatch.context() as patch:
            never_fresh = process.settings.model_copy(update={"patience_seconds": 0})
            patch.setattr(gateway_of(process).access, "_settings", never_fresh)
            await write(process, ["a"])
            await eventually(lambda: listener.reader.writer is None or listener.heard)
            assert listener.heard == []
        await eventually(lambda: listener.heard == ["a"])


async def test_a_gap_is_told_before_the_matches_that_come_with_it(tmp_path, monkeypatch):
    async with quietly_serving(tmp_path) as (process, _, id_):
        store = process.public.state.cascade_selection.store
        await write(process, ["read"])
        async with listening(process, id_) as listener:
            floor = tuple(end + 1 for end in await gateway_of(process).submissions.ends())
            monkeypatch.setattr(store, "floor", lambda *_: tuple(each * (each > 1) for each in floor))
            await write(process, ["expired", "kept"])
            await eventually(lambda: "kept" in listener.heard)
            assert listener.heard == ["read", "gap", "kept"]


async def test_a_deleted_subscription_gets_none_of_the_matches_that_come_with_its_end(tmp_path, monkeypatch):
    async with quietly_serving(tmp_path) as (process, _, id_):
        amend_news(monkeypatch, process, {"gone": [id_]})
        async with listening(process, id_) as listener:
            await eventually(lambda: process.public.state.notifier.feeds.hubs.shared._synced)
            await write(process, ["a"])
            await listener.task
            assert listener.heard == []


async def test_a_space_with_many_streams_keeps_its_long_writing_out_of_the_shared_hub(tmp_path, monkeypatch):
    monkeypatch.setattr(hubs, "_MOST_SHARING", 1)
    async with (
        quietly_serving(tmp_path) as (process, _, id_),
        listening(process, id_) as sharing,
        listening(process, id_) as crowd,
    ):
        crowd.writable.clear()
        crowd.reader.writer = DirectWriter(crowd.write, lambda: True)  # so its hub is at work until the test ends that
        await write(process, ["a"])
        await eventually(lambda: crowd.under_way)
        await write(process, ["b"])
        await eventually(lambda: sharing.heard == ["a", "b"])
        crowd.writable.set()
        await eventually(lambda: crowd.heard == ["a", "b"])


async def test_a_reader_that_wakes_while_others_are_written_to_passes_no_match(tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "_SUBSCRIPTIONS_AT_ONCE", 1)
    monkeypatch.setattr(hubs, "_MOST_SHARING", 0)
    async with quietly_serving(tmp_path) as (process, http, id_):
        own = process.public.state.notifier.feeds.hubs.assign("default")
        process.public.state.notifier.feeds.hubs.assign("another space")
        profile = toy.model().profile(toy.texts("sport/sailing", 5), strictness="many")
        other = (await http.post("/v1/subscriptions", json={"profile": profile.to_dict()})).json()["id"]
        async with listening(process, id_) as first, listening(process, other) as second:
            await eventually(lambda: len(own._synced) == 2)

            async def write_and_wake(page):
                second.reader.wake()  # as a heartbeat does
                await first.write(page)

            first.reader.writer = DirectWriter(write_and_wake, first.is_writable)
            await write(process, ["a"])
            await eventually(lambda: first.heard)
            await write(process, ["b"])
            await eventually(lambda: "b" in second.heard)
            assert first.heard == second.heard == ["a", "b"]
