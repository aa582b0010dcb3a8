"""What one subscriber asks for, or has stored, must not stop the others."""

import asyncio
import threading
from contextlib import aclosing

import pytest

from likewire.errors import Unavailable
from likewire.messages.selection import Select
from likewire.methods import building
from likewire.model import Model
from likewire_services.cascade_selection import selector
from support import toy
from support.in_process import documents, gateway_of, serving, write
from support.waits import eventually


async def subscribe_again(http, subscription, **options):
    profile = (await http.get(f"/v1/subscriptions/{subscription}")).json()["profile"]
    return (await http.post("/v1/subscriptions", json={"profile": profile}, **options)).json()["id"]


async def test_a_queue_of_profiles_to_build_holds_up_no_text(tmp_path, monkeypatch):
    release = threading.Event()
    profile = Model.profile
    async with serving(tmp_path, patience_seconds=50) as (process, http, subscription):
        await write(process, ["first"], texts=[toy.text("sport/sailing", 1000)])
        assert await documents(http, subscription) == ["first"]
        monkeypatch.setattr(Model, "profile", lambda *given, **options: release.wait() and profile(*given, **options))
        queue = asyncio.gather(*(http.post("/v1/profiles", json={"texts": []}) for _ in range(40)))
        try:
            await http.get("/v1/whoami")
            await http.post("/v1/documents", json={"items": [{"id": "b", "text": toy.text("sport/sailing", 1000)}]})
            assert sorted(await documents(http, subscription)) == ["b", "first"]
        finally:
            release.set()
            await queue


async def test_a_profile_is_rebound_off_the_loop_and_one_that_fails_stops_no_other(tmp_path, monkeypatch):
    later = toy.model(first=100)
    threads = []

    def fail(*_):
        threads.append(threading.current_thread())
        raise ZeroDivisionError

    async with serving(tmp_path) as (process, http, failing):
        monkeypatch.setattr(building, "rebind", fail)
        await http.post("/v1/models", content=later.to_bytes())
        profile = later.profile(toy.texts("sport/sailing", 5), strictness="many").to_dict()
        sound = (await http.post("/v1/subscriptions", json={"profile": profile})).json()["id"]
        await write(process, ["a"], later)
        await documents(http, sound)
        request = Select(subscriptions=[failing, sound], after=(0, 0, 0), limit=10, group="g")
        assert list((await gateway_of(process).selection.select(request)).matches) == [sound]
    assert threads and threading.current_thread() not in threads


async def test_a_group_too_large_to_bind_in_one_call_is_bound_over_several(tmp_path, monkeypatch):
    """A call that outlasted the notifier's timeout would be made again with a new group, for ever."""
    async with serving(tmp_path) as (process, http, first):
        members = [first, await subscribe_again(http, first), await subscribe_again(http, first)]
        await write(process, ["a"])
        await documents(http, first)
        monkeypatch.setattr(selector, "_BINDING_SECONDS", 0)
        monkeypatch.setattr(selector, "_CALL_SECONDS", 0)
        select = gateway_of(process).selection.select
        call = {"after": (0, 0, 0), "limit": 10, "group": "g"}
        turns = [await select(Select(subscriptions=members, **call))]
        while turns[-1].more:
            assert (turns[-1].positions, turns[-1].matches) == ((0, 0, 0), {})
            turns.append(await select(Select(subscriptions=[], turn=len(turns), **call)))
        assert 1 < len(turns) <= 4
        assert sorted(turns[-1].matches) == sorted(members)


async def test_a_group_whose_call_failed_is_not_kept(tmp_path, monkeypatch):
    """The notifier tries again with a new one, four times a second."""

    async def away(*_):
        raise Unavailable("no models")

    async with serving(tmp_path) as (process, http, first):
        unbound = await subscribe_again(http, first)
        await write(process, ["a"])
        await documents(http, first)
        select = gateway_of(process).selection.select
        call = {"after": (0, 0, 0), "limit": 10, "group": "g"}
        with monkeypatch.context() as patch, pytest.raises(Unavailable):
            patch.setattr(gateway_of(process).models, "get", away)
            await select(Select(subscriptions=[unbound], **call))
        assert (await select(Select(subscriptions=[], turn=1, **call))).lost


async def test_a_stalled_reader_of_a_deleted_subscription_does_not_silence_its_namesake(tmp_path):
    async with serving(tmp_path, heartbeat_seconds=100) as (process, http, first):
        feeds = process.public.state.notifier.feeds
        key = {"headers": {"Idempotency-Key": "k"}}

        async def listen():
            id_ = await subscribe_again(http, first, **key)
            reader, ends = await feeds.open(gateway_of(process).subscriptions.get(id_), None)
            await anext(pages := feeds.stream(reader, ends))
            return reader, aclosing(pages)

        stalled, old = await listen()
        async with old:
            await http.delete(f"/v1/subscriptions/{stalled.subscription}")
            await eventually(lambda: stalled.ended)
            _, new = await listen()
            async with new as pages:
                await write(process, ["a"])
                assert len((await anext(pages)).deliveries) == 1
