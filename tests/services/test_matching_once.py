"""Versions of profiles and kept matches, on the embedded runtime with three partitions, in the test's own loop."""

import asyncio
import json
import shutil
from functools import cache

import numpy as np
import pytest

from likewire.matching.matcher import Matcher
from likewire.messages.batch import Item
from likewire.messages.cursor import Cursor
from likewire.messages.matches import MATCH, Matched, pack_matches, shard_of
from likewire.messages.records import Submission
from likewire_services.cascade_selection import match_store, upkeep
from likewire_services.cascade_selection.binding import ProfileSet
from likewire_services.cascade_selection.space_matching import SpaceMatching
from likewire_services.storage import log
from likewire_services.storage.clock import Cutoff
from likewire_services.storage.sqlite.logs import SqliteLogs
from support import toy
from support.in_process import documents, gateway_of, logs_of, serving, write
from support.waits import eventually

TOPICS = {"boat": "sport/sailing", "bread": "home/baking"}


@cache
def profile(subject):
    return toy.model().profile(toy.texts(TOPICS[subject], 5), strictness="many").to_dict()


def selection_of(process):
    return process.public.state.cascade_selection


def versions_of(process):
    return list(selection_of(process).upkeep._versions.table.within())


async def publish_both(process, name):
    model = toy.model()
    items = [Item(f"{subject} {name}", model.encode(toy.text(topic, 1000))) for subject, topic in TOPICS.items()]
    submission = Submission.of(items, model.id, kind="codes", space="default", publisher=f"p{name}")
    await logs_of(process)[log.SUBMISSIONS].append(submission.to_bytes(), key=submission.key)


async def change(http, id_, subject):
    (await http.put(f"/v1/subscriptions/{id_}", json={"profile": profile(subject)})).raise_for_status()


async def feed(http, id_, **query):
    return (await http.get(f"/v1/subscriptions/{id_}/feed", params=query)).raise_for_status().json()


async def test_a_backlog_is_judged_by_the_versions_of_its_time_and_a_rebuilt_replica_tells_the_same(
    tmp_path, monkeypatch
):
    release = asyncio.Event()
    step = SpaceMatching._step

    async def held(self):
        await release.wait()
        await step(self)

    monkeypatch.setattr(SpaceMatching, "_step", held)
    async with serving(tmp_path) as (process, http, id_):
        for number, subject in enumerate(["bread", "boat", "bread"]):
            await publish_both(process, number)
            await change(http, id_, subject)
        late = (await http.post("/v1/subscriptions", json={"profile": profile("boat")})).json()["id"]
        await publish_both(process, 3)
        release.set()
        before = await feed(http, id_)
        assert [each["document"] for each in before["items"]] == ["boat 0", "bread 1", "boat 2", "bread 3"]
        assert await documents(http, late) == ["boat 3"]
    for name in ("archive", "copies"):
        shutil.rmtree(tmp_path / name)
    async with serving(tmp_path) as (process, http, _):
        assert await feed(http, id_) == before


async def test_a_version_is_kept_only_while_a_match_needs_it_and_goes_with_its_subscription(tmp_path):
    async with serving(tmp_path) as (process, http, id_):
        selection = selection_of(process)
        await write(process, ["a"])
        for subject in ("bread", "boat", "bread"):
            await change(http, id_, subject)
        before = await feed(http, id_)
        first, *_, last = sorted(each.number for each in versions_of(process))

        async def only(*numbers):
            await selection.upkeep.sweep()
            return sorted(each.number for each in versions_of(process)) == list(numbers)

        await eventually(lambda: only(first, last))
        assert await feed(http, id_) == before
        selection._archive.expire(Cutoff(oldest=float("inf"), latest=float("inf")))
        await eventually(lambda: only(last))
        assert (await feed(http, id_))["gap"]
        await http.delete(f"/v1/subscriptions/{id_}")
        await eventually(lambda: not versions_of(process))


async def test_a_version_whose_gateway_failed_is_undone_or_erased(tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep, "_GRACE_SECONDS", 0.2)
    async with serving(tmp_path) as (process, http, id_):
        gateway = gateway_of(process)
        other = (await http.post("/v1/subscriptions", json={"profile": profile("bread")})).json()["id"]
        stored = gateway.subscriptions.get(id_)
        await gateway.versions.begin(stored.model_copy(update={"profile": gateway.subscriptions.get(other).profile}))
        await gateway.subscriptions.delete(other)

        async def is_mended():
            await selection_of(process).upkeep.look_again()
            return [each.subscription for each in versions_of(process)] == [id_] * 3

        await eventually(is_mended)
        await publish_both(process, 0)
        assert await documents(http, id_) == ["boat 0"]


async def test_a_subscription_of_an_earlier_release_keeps_its_feed_though_it_is_edited_at_once(tmp_path, monkeypatch):
    """Cascade selection may still be rebuilding its archive, and so has not given it a version yet."""
    monkeypatch.setattr(upkeep.Upkeep, "_needs_mending", lambda *_: False)
    async with serving(tmp_path) as (process, http, id_):
        subscriptions = gateway_of(process).subscriptions
        await subscriptions.put(subscriptions.get(id_).model_copy(update={"id": "earlier"}))
        await publish_both(process, 0)
        await change(http, "earlier", "bread")
        await publish_both(process, 1)
        await change(http, "earlier", "boat")
        assert await documents(http, "earlier") == ["boat 0", "bread 1"]


async def test_a_backfill_that_is_settled_late_does_not_overrule_a_later_edit(tmp_path, monkeypatch):
    release = asyncio.Event()
    check = upkeep.Upkeep._check

    async def held(self, taken):
        await release.wait()
        await check(self, taken)

    monkeypatch.setattr(upkeep.Upkeep, "_check", held)
    async with serving(tmp_path) as (process, http, id_):
        await publish_both(process, 0)
        backfill = {"profile": profile("bread"), "since": "earliest"}
        (await http.put(f"/v1/subscriptions/{id_}", json=backfill)).raise_for_status()
        await change(http, id_, "boat")
        await publish_both(process, 1)
        release.set()
        assert await documents(http, id_) == ["bread 0", "boat 1"]


async def listening(process, http, id_):
    """Listeners whose news the test asks for, with one member who is up to date."""
    selection = selection_of(process)
    listeners = selection._groups._new_listeners("default")
    selection.store.watchers.append(lambda _, matches: listeners.add(matches))
    listeners.join((0, id_, "default", Cursor.parse((await feed(http, id_))["cursor"]).positions))
    assert (await listeners.news()).joined == [0]
    return listeners


async def replace_by_backfill(process, http, id_):
    """Until the subscription's earlier version is deleted."""
    [old] = [each for each in versions_of(process) if each.kind == "profile"]
    body = {"profile": profile("boat"), "since": "earliest"}
    (await http.put(f"/v1/subscriptions/{id_}", json=body)).raise_for_status()

    async def is_deleted():
        await selection_of(process).upkeep.sweep()
        return old not in versions_of(process)

    await eventually(is_deleted)


def before_next_notifying(monkeypatch, interruption):
    notify = ProfileSet.notify

    async def interrupted(self, found):
        monkeypatch.setattr(ProfileSet, "notify", notify)
        await interruption()
        return await notify(self, found)

    monkeypatch.setattr(ProfileSet, "notify", interrupted)


async def test_no_cursor_passes_a_match_that_was_being_written_when_the_queue_overflowed(tmp_path, monkeypatch):
    monkeypatch.setattr("likewire_services.cascade_selection.listeners._MOST_QUEUED", 1)
    async with serving(tmp_path) as (process, http, id_):
        listeners = await listening(process, http, id_)
        await write(process, ["a"])
        await feed(http, id_)

        async def overflow():
            await write(process, ["b", "c"])
            await feed(http, id_)

        before_next_notifying(monkeypatch, overflow)
        news = await listeners.news()
        assert (news.matches, news.through) == ({}, None)
        assert (await listeners.news()).behind == [id_]


async def test_a_listener_is_sent_to_the_backfill_that_has_replaced_its_untold_matches(tmp_path):
    async with serving(tmp_path) as (process, http, id_):
        listeners = await listening(process, http, id_)
        await write(process, ["a"])
        await feed(http, id_)
        await replace_by_backfill(process, http, id_)
        listeners.note_edit(id_)
        assert (await listeners.news()).behind == [id_]


async def test_a_page_misses_nothing_when_a_backfill_replaces_its_version_as_it_is_written(tmp_path, monkeypatch):
    async with serving(tmp_path) as (process, http, id_):
        await write(process, ["a"])
        before_next_notifying(monkeypatch, lambda: replace_by_backfill(process, http, id_))
        assert await documents(http, id_) == ["a"]


async def test_nor_does_a_page_of_the_inbox(tmp_path, monkeypatch):
    async with serving(tmp_path) as (process, http, id_):
        await write(process, ["a"])
        before_next_notifying(monkeypatch, lambda: replace_by_backfill(process, http, id_))
        assert [item["document"] for item in (await http.get("/v1/inbox")).json()["items"]] == ["a"]


async def test_a_listener_is_told_what_a_page_tells_with_no_second_pass_of_the_matcher(tmp_path, monkeypatch):
    async with serving(tmp_path) as (process, http, id_):
        listeners = await listening(process, http, id_)
        await write(process, ["a", "b"])
        paged = (await feed(http, id_))["items"]
        monkeypatch.delattr(Matcher, "rescore")
        told = [json.loads(b"{" + body) for _, _, body in (await listeners.news()).matches[id_]]
        assert [live | {"cursor": page["cursor"]} for live, page in zip(told, paged, strict=True)] == paged != []


async def test_a_pass_is_done_again_if_an_acknowledged_edit_was_still_on_its_way(tmp_path, monkeypatch):
    async with serving(tmp_path) as (process, http, id_):
        await feed(http, id_)
        matching = selection_of(process).matching
        table = matching._versions.table
        watchers = matching._versions.watchers
        watchers.remove(matching._edited)
        await change(http, id_, "bread")

        async def arrive():
            monkeypatch.undo()
            watchers.append(matching._edited)
            await asyncio.sleep(0.05)
            matching._edited("default", id_)

        monkeypatch.setattr(table, "confirm", arrive)
        await publish_both(process, 0)
        await eventually(lambda: matching._edited in watchers)
        assert await documents(http, id_) == ["bread 0"]


async def test_a_reader_who_joins_ahead_makes_no_other_of_that_subscription_skip_a_match(tmp_path):
    """A reader drops whatever lies before the last match that it was told of."""
    async with serving(tmp_path) as (process, http, id_):
        await write(process, ["a"])
        listeners = await listening(process, http, id_)
        await write(process, ["b"])
        ahead = Cursor.parse((await feed(http, id_))["cursor"]).positions
        await write(process, ["c"])
        await feed(http, id_)
        listeners.join((1, id_, "default", ahead))
        told = (await listeners.news()).matches[id_]
        assert [json.loads(b"{" + body)["document"] for _, _, body in told] == ["b", "c"]


async def test_a_shard_skips_nothing_when_another_owner_moves_one_that_it_was_grouped_with(tmp_path, monkeypatch):
    release = asyncio.Event()
    step = SpaceMatching._step
    together = SpaceMatching._together
    stale = [[[0, 1, 2]]]  # the groups as they were before the other owner's record

    async def held(self):
        await release.wait()
        await step(self)

    monkeypatch.setattr(SpaceMatching, "_step", held)
    monkeypatch.setattr(SpaceMatching, "_together", lambda *given: stale.pop() if stale else together(*given))
    async with serving(tmp_path) as (process, http, id_):
        await write(process, ["a"])
        ends = await gateway_of(process).submissions.ends()
        partition = int(np.argmax(ends))
        other = (shard_of(id_, 3) + 1) % 3
        record = Matched(space="default", shards=[other], spans=[(partition, 0, 0, ends[partition])])
        await selection_of(process).store.append(record)
        release.set()
        assert await documents(http, id_) == ["a"]


async def test_a_second_record_for_the_same_documents_is_void(tmp_path):
    async with serving(tmp_path) as (process, http, id_):
        await publish_both(process, 0)
        before = await feed(http, id_)
        [version] = versions_of(process)
        ends = await gateway_of(process).submissions.ends()
        partition = int(np.argmax(ends))
        bread = pack_matches(np.array([(version.number, partition, 1)], MATCH))
        spans = [(partition, 0, 0, ends[partition])]
        await selection_of(process).store.append(Matched(space="default", shards=[0, 1, 2], spans=spans, matches=bread))
        assert await feed(http, id_) == before


async def test_a_subscription_over_its_quota_gets_a_gap_and_keeps_its_newest(tmp_path):
    async with serving(tmp_path, quota_matches=5) as (process, http, id_):
        await write(process, ["a", "b", "c", "d"])
        read = await feed(http, id_)
        await http.put(f"/v1/subscriptions/{id_}", json={"texts": toy.texts("sport/sailing", 6), "strictness": "many"})
        await write(process, ["e", "f", "g"])
        await eventually(lambda: len(selection_of(process).store.index) == 5 == selection_of(process).store.added - 2)
        page = await feed(http, id_)
        assert (page["gap"], [each["document"] for each in page["items"]]) == (True, list("cdefg"))
        assert not (await feed(http, id_, after=read["cursor"]))["gap"]


@pytest.mark.server
async def test_shards_that_come_and_go_lose_and_repeat_nothing(tmp_path, monkeypatch):
    assignments = asyncio.Queue()
    share = SqliteLogs.share

    async def moving(self, group):
        if group != "matching":
            async for is_mine in share(self, group):
                yield is_mine
        while True:
            yield await assignments.get()

    monkeypatch.setattr(SqliteLogs, "share", moving)
    async with serving(tmp_path) as (process, http, _):
        made = [await http.post("/v1/subscriptions", json={"profile": profile("boat")}) for _ in range(20)]
        ids = [each.json()["id"] for each in made]
        selection = selection_of(process)
        for number, held in enumerate([{0}, {1, 2}, set(), {0, 2}, {0, 1, 2}]):
            assignments.put_nowait(lambda key, held=held: shard_of(key, 3) in held)
            await publish_both(process, number)
            ends = await gateway_of(process).submissions.ends()
            await eventually(lambda h=held, e=ends: all(selection.store.through("default", each) == e for each in h))
            if held:
                mine = selection.matching.spaces["default"].subscriptions
                assert {id_ for id_ in ids if shard_of(id_, 3) in held} == mine.keys() & ids
        for id_ in ids:
            assert sorted(await documents(http, id_)) == [f"boat {number}" for number in range(5)]
        assert len(selection.store.index) == 21 * 5


async def test_a_step_with_many_matches_waits_for_the_index_and_one_with_few_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr(match_store, "_FEW_MATCHES", 1)
    monkeypatch.setattr(match_store, "_GATHERED_MATCHES", 1)
    async with serving(tmp_path) as (process, http, id_):
        store = selection_of(process).store
        async with store._writing:
            for ids in (["a"], ["b", "c"]):
                await write(process, ids)
                assert (await documents(http, id_))[-1] == ids[-1]
            await write(process, ["d"])
            await asyncio.sleep(0.2)
            assert store.added == 3
        assert await documents(http, id_) == list("abcd")
