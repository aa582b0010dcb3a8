"""Profiles that change while they are being bound. Binding is the one thing that a pass of the matcher waits for."""

import asyncio
from functools import cache

import numpy as np

from likewire.messages.batch import Item
from likewire.messages.records import Submission
from likewire_services.cascade_selection.audience import Audience
from likewire_services.cascade_selection.stretch import Basis, Stretch
from likewire_services.document_extension.service import extend
from support import toy


@cache
def sailing():
    return toy.model().profile(toy.texts("sport/sailing", 5), strictness="many")


def boat(space, origin=0):
    model = toy.model()
    items = [Item("boat", model.encode(toy.text("sport/sailing", 1000)))]
    submission = Submission.of(items, model.id, kind="codes", space=space, publisher="p")
    return Stretch(0, origin, 0, submission, extend(submission, model.stream()), np.arange(1))


async def hear(audience, *stretches):
    assert await audience.prepare_for(list(stretches))
    return audience.hear(list(stretches), 10)


def members(heard):
    """One for each match."""
    return [member for member, matches in heard.matches.items() for _ in matches]


async def test_a_profile_that_changes_while_another_is_bound_misses_nothing():
    async def bind(member, space, model):
        if member == "other":
            audience.add("changing", "a")
        return sailing()

    audience = Audience(bind)
    audience.add("changing", "a")
    audience.add("other", "b")
    heard = await hear(audience, boat("a"), boat("b", 1))
    assert members(heard) == ["changing", "other"]


async def test_a_profile_that_keeps_changing_holds_no_one_up():
    binds = []

    async def bind(member, space, model):
        binds.append(member)
        assert len(binds) < 10
        await asyncio.sleep(0)
        audience.add("restless", "a")
        return sailing()

    audience = Audience(bind)
    audience.add("restless", "a")
    audience.add("other", "a")
    heard = await hear(audience, boat("a"))
    assert sorted(members(heard)) == ["other", "restless"]


async def test_a_pass_waits_for_a_member_that_is_being_bound_ahead_of_time():
    began, release = asyncio.Event(), asyncio.Event()

    async def bind(member, space, model):
        began.set()
        await release.wait()
        return sailing()

    audience = Audience(bind)
    audience.add("slow", "a")
    ahead = asyncio.create_task(audience.prepare("a", Basis(toy.model().id)))
    await began.wait()
    asyncio.get_running_loop().call_soon(release.set)
    assert len(members(await hear(audience, boat("a")))) == 1
    await ahead
