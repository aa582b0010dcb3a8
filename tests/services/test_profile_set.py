"""Profiles that change while they are being bound. Binding is the one thing that a pass of the matcher waits for."""

import asyncio
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from likewire.errors import Unavailable
from likewire.messages.batch import Item
from likewire.messages.records import Submission
from likewire_services.cascade_selection.batches import ArchivedBatch
from likewire_services.document_extension.service import extend_all
from support import toy
from support.profile_sets import OneByOneBinder, profile_set, version


@cache
def sailing():
    return toy.model().profile(toy.texts("sport/sailing", 5), strictness="many")


def boat():
    model = toy.model()
    items = [Item("boat", model.encode(toy.text("sport/sailing", 1000)))]
    submission = Submission.of(items, model.id, kind="codes", space="s", publisher="p")
    return ArchivedBatch(0, 0, 0, submission, *extend_all([submission], model.stream()), np.arange(1))


async def matched(profiles):
    return sorted((await profiles.find([boat()])).versions.tolist())


async def test_a_version_that_is_removed_while_it_is_bound_leaves_the_matcher():
    async def bind(number, model):
        profiles.remove(1)
        return sailing()

    profiles = profile_set(bind, [0, 1])
    await matched(profiles)
    assert await matched(profiles) == [0]


async def test_no_profile_is_bound_to_the_stream_that_stands_in_for_an_expired_one(monkeypatch):
    async def stand_in(self, space, basis):
        return SimpleNamespace(id="the empty one")

    async def bind(number, model):
        return sailing()

    monkeypatch.setattr(OneByOneBinder, "stream", stand_in)
    with pytest.raises(Unavailable, match="expired"):
        await profile_set(bind, [0]).matchers([replace(boat(), stream="expired")])


async def test_a_match_is_scored_anew_if_its_stream_has_gone_since_it_was_found(monkeypatch):
    async def bind(number, model):
        return sailing()

    async def under_another_stream(self, space, batches):
        return [replace(batch) for batch in batches]

    profiles = profile_set(bind, [0])
    found = await profiles.find([boat()])
    told, _ = await profiles.notify(found)
    found.verdicts["score"] += 1
    assert (await profiles.notify(found))[0] != told
    monkeypatch.setattr(OneByOneBinder, "under_kept_streams", under_another_stream)
    assert (await profiles.notify(found))[0] == told


async def test_versions_that_keep_coming_hold_no_one_up():
    async def bind(number, model):
        assert len(profiles.members) < 10
        profiles.add(version(len(profiles.members)))
        return sailing()

    profiles = profile_set(bind, [0, 1])
    assert await matched(profiles) == [0, 1]


async def test_a_pass_waits_for_a_version_that_another_task_is_binding():
    began, release = asyncio.Event(), asyncio.Event()

    async def bind(number, model):
        assert not began.is_set()
        began.set()
        await release.wait()
        return sailing()

    profiles = profile_set(bind, [0])
    ahead = asyncio.create_task(profiles.matchers([boat()]))
    await began.wait()
    asyncio.get_running_loop().call_soon(release.set)
    assert await matched(profiles) == [0]
    await ahead
