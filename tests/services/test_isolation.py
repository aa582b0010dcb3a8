"""What one subscriber asks for, or has stored, must not stop the others."""

import asyncio
import threading
from contextlib import aclosing

from likewire.methods import building
from likewire.model import Model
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
        assert (await documents(http, sound), await documents(http, failing)) == (["a"], [])
    assert threads and threading.current_thread() not in threads


async def test_a_space_whose_binding_never_ends_holds_up_no_other_and_shows_as_lag(tmp_path, monkeypatch):
    later, release, rebind = toy.model(first=100), threading.Event(), building.rebind
    async with serving(tmp_path, patience_seconds=0.5) as (process, http, stuck):
        token = (await http.post("/v1/tokens", json={"principal": "o", "roles": ["operator"], "space": "b"})).json()
        other = {"headers": {"Authorization": f"Bearer {token['token']}"}}
        await http.post("/v1/models", content=toy.model().to_bytes(), **other)
        bystander = await subscribe_again(http, stuck, **other)
        monkeypatch.setattr(building, "rebind", lambda *given: release.wait() and rebind(*given))
        try:
            await http.post("/v1/models", content=later.to_bytes())
            await write(process, ["held"], later)
            await write(process, ["prompt"], space="b")

            async def told():
                return (await http.get(f"/v1/subscriptions/{bystander}/feed", **other)).json().get("items")

            assert [each["document"] for each in await eventually(told)] == ["prompt"]
            lag = process.public.state.cascade_selection.matching.lag
            await eventually(lambda: lag()[0] == 1 and lag()[1] > 0)
        finally:
            release.set()
        await eventually(lambda: not process.public.state.cascade_selection.queued())
        assert await documents(http, stuck) == ["held"]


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
