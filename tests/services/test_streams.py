"""Streams through time, restarts and faults. These have servers of their own."""

import asyncio
import shutil
from contextlib import asynccontextmanager
from unittest.mock import Mock

import likewire
from likewire.messages.batch import Item
from likewire.messages.records import Submission
from likewire_services.app import wiring
from likewire_services.cascade_selection import binding
from likewire_services.cascade_selection.binding import Binder
from likewire_services.keyword_repository.stream_writer import StreamWriter
from likewire_services.runtime import stamping, streams
from likewire_services.runtime.settings import Settings
from likewire_services.storage import log
from support import general
from support.general import ERUPTION, RATES, VOLCANO, batches, codes, stream_of, subscribe, texts, told
from support.servers import Caller, embedded
from support.waits import eventually, until

TOKEN = "t" * 32


@asynccontextmanager
async def serving(folder, **settings):
    """A new install in the test's own loop. Call it from a thread."""
    settings = Settings(data=folder, port=0, operator_token=TOKEN, **settings)
    async with wiring.embedded(settings, partitions=3) as process, process.running() as url:
        await process.ready()
        yield process.public.state, Caller(url, TOKEN, general.model())


def test_a_new_install_has_the_starter_and_gives_the_same_feed_after_a_crash_and_from_its_logs_alone(tmp_path):
    with embedded(tmp_path) as server:
        server.model = general.model()
        assert [each["id"] for each in server.call("GET", "/v1/models", 200)["items"]] == [server.model.id]
        subscription = server.subscribe(general.sailing())
        for count in (20, 40, 80):
            server.publish(texts(count, count))
        server.kill()
        server.start()
        feed = server.feed(subscription)
        assert told(feed) == general.matched_by_the_library(server, subscription) != []
        assert sum(map(len, batches(server))) == 140
        server.stop()
        for name in ("archive", "copies"):
            shutil.rmtree(server.data / name)
        server.start()
        assert general.without_cursors(server.feed(subscription)) == general.without_cursors(feed)


async def test_a_data_folder_with_the_first_starter_keeps_it(tmp_path):
    old = likewire.Model.starter(version=1)
    old.save(tmp_path / "model")
    async with serving(tmp_path, model=tmp_path / "model") as (_, server):
        subscription = await asyncio.to_thread(subscribe, server, [VOLCANO])
        await asyncio.to_thread(server.publish, {"etna": ERUPTION}, old)
        feed = await asyncio.to_thread(server.feed, subscription)
    async with serving(tmp_path) as (_, server):
        models = await asyncio.to_thread(server.call, "GET", "/v1/models", 200)
        assert [each["id"] for each in models["items"]] == [old.id]
        assert await asyncio.to_thread(server.feed, subscription) == feed != []


async def test_a_stream_follows_the_live_codes_and_goes_with_the_last_batch_that_names_it(tmp_path):
    def check(server):
        server.publish(texts(8))
        first = batches(server)[0].stream
        server.withdraw("d0")
        until(lambda: set(stream_of(server).codes) == codes(texts(7, 1)))
        unnamed = stream_of(server).id
        server.withdraw("d1")
        until(lambda: server.http.get(f"/v1/streams/{unnamed}").status_code == 404)
        until(lambda: server.http.get(f"/v1/streams/{first}").status_code == 404)
        assert batches(server) == []
        until(lambda: stream_of(server).id == server.model.stream().id)

    async with serving(tmp_path, stream_renewal_seconds=1, retention_seconds=6) as (_, server):
        await asyncio.to_thread(check, server)


async def test_subscriptions_are_bound_to_a_renewed_stream_before_it_takes_over(tmp_path, monkeypatch):
    bound, bind = [], Binder.bind_some

    async def noting(self, share, stream, *others):
        count = await bind(self, share, stream, *others)
        bound.append((stream.id, services.keyword_repository.streams.head("default", stream.model.id).upcoming))
        return count

    monkeypatch.setattr(Binder, "bind_some", noting)
    async with serving(tmp_path, stream_renewal_seconds=600) as (services, server):
        await asyncio.to_thread(subscribe, server, [VOLCANO])
        for first in range(0, 4000, 1000):
            await asyncio.to_thread(server.publish, texts(1000, first))
        stamps = [batch.stream for batch in await asyncio.to_thread(batches, server)]
        assert stamps[1] == stamps[2] == stamps[3]
        upcoming = await eventually(
            lambda: services.keyword_repository.streams.head("default", server.model.id).upcoming
        )
        await eventually(lambda: (upcoming, upcoming) in bound, seconds=30)
        assert codes(texts(500, 3500)) <= set((await asyncio.to_thread(stream_of, server, upcoming)).codes)


async def test_a_version_is_bound_once_for_matching_and_for_its_reader(tmp_path, monkeypatch):
    opened = Mock(wraps=binding._opened)
    monkeypatch.setattr(binding, "_opened", opened)
    async with serving(tmp_path) as (_, server):
        id_ = await asyncio.to_thread(subscribe, server, [VOLCANO])
        await asyncio.to_thread(server.publish, {"eruption": ERUPTION})
        assert await asyncio.to_thread(server.feed, id_)
    bound = [(version.number, stream.id) for version, _, stream in (call.args for call in opened.call_args_list)]
    assert len(bound) == len(set(bound)) > 0


async def test_a_stream_that_is_being_learned_holds_up_no_other():
    slow = general.model().stream(sorted(codes(texts(3))))
    quick = general.model().stream(sorted(codes(texts(4))))
    with slow._learning:
        held = asyncio.create_task(asyncio.to_thread(streams._learn, slow))
        await asyncio.sleep(0.05)
        await asyncio.wait_for(asyncio.to_thread(streams._learn, quick), 30)
        assert not held.done()
    await held


async def test_with_no_writer_a_batch_waits_once_and_is_matched_under_the_stream_that_there_is(tmp_path, monkeypatch):
    back = asyncio.Event()
    run = StreamWriter.run

    async def late(self):
        await back.wait()
        await run(self)

    monkeypatch.setattr(StreamWriter, "run", late)
    monkeypatch.setattr(stamping, "_WAIT_SECONDS", 0.2)
    async with serving(tmp_path) as (services, server):
        subscription = await asyncio.to_thread(subscribe, server, [VOLCANO])
        for documents in ({"rates": RATES}, {"etna": ERUPTION}):
            await asyncio.to_thread(server.publish, documents)
        [notification] = await asyncio.to_thread(server.feed, subscription)
        assert notification["stream"] == server.model.stream().id
        assert await services.keyword_repository.logs[log.RENEWALS].ends() == [1]
        back.set()
        await eventually(lambda: services.keyword_repository.streams.head("default", server.model.id))
        assert len((await asyncio.to_thread(stream_of, server)).codes) == 2


async def test_a_match_whose_stream_is_gone_is_still_told(tmp_path):
    async with serving(tmp_path) as (services, server):
        subscription = await asyncio.to_thread(subscribe, server, [VOLCANO])
        await asyncio.to_thread(server.publish, {"etna": ERUPTION, "rates": RATES})
        [before] = await asyncio.to_thread(server.feed, subscription)
        await services.keyword_repository.streams.table.delete(f"default/{before['stream']}")
        feed = await asyncio.to_thread(server.feed, subscription)
        assert [(each["document"], each["stream"]) for each in feed] == [("etna", server.model.stream().id)]
        assert told(feed) == await asyncio.to_thread(general.matched_by_the_library, server, subscription)


async def test_a_direct_writers_malformed_code_is_set_aside_and_reaches_no_stream(tmp_path):
    async with serving(tmp_path) as (services, server):
        items = [Item("bad", b"\xff" * 20)]
        bad = Submission.of(items, server.model.id, kind="codes", space="default", publisher="operator")
        await services.keyword_repository.logs[log.SUBMISSIONS].append(bad.to_bytes(), key=bad.key)
        await asyncio.to_thread(server.publish, texts(3))
        [batch] = await asyncio.to_thread(batches, server)
        assert set((await asyncio.to_thread(stream_of, server, batch.stream)).codes) == codes(texts(3))
        assert services.gateway.dead_letters.count() == 1
