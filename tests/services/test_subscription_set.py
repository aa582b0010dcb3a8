"""Profiles that change while they are being bound. Binding is the one thing that a pass of the matcher waits for."""

import asyncio
from functools import cache

import numpy as np

from likewire.messages.batch import Item
from likewire.messages.records import Submission
from likewire_services.cascade_selection.batches import ArchivedBatch, Basis
from likewire_services.cascade_selection.subscription_set import SubscriptionSet
from likewire_services.document_extension.service import extend
from support import toy


@cache
def sailing():
    return toy.model().profile(toy.texts("sport/sailing", 5), strictness="many")


def boat(space, origin=0):
    model = toy.model()
    items = [Item("boat", model.encode(toy.text("sport/sailing", 1000)))]
    submission = Submission.of(items, model.id, kind="codes", space=space, publisher="p")
    return ArchivedBatch(0, origin, 0, submission, extend(submission, model.stream()), np.arange(1))


async def match(subscriptions, *archived):
    assert await subscriptions.prepare_for(list(archived))
    return subscriptions.match(list(archived), 10)


def members(result):
    """One for each match."""
    return [member for member, matches in result.matches.items() for _ in matches]


async def test_a_profile_that_changes_while_another_is_bound_misses_nothing():
    async def bind(member, space, model):
        if member == "other":
            subscriptions.add("changing", "a")
        return sailing()

    subscriptions = SubscriptionSet(bind)
    subscriptions.add("changing", "a")
    subscriptions.add("other", "b")
    result = await match(subscriptions, boat("a"), boat("b", 1))
    assert members(result) == ["changing", "other"]


async def test_a_profile_that_keeps_changing_holds_no_one_up():
    binds = []

    async def bind(member, space, model):
        binds.append(member)
        assert len(binds) < 10
        await asyncio.sleep(0)
        subscriptions.add("restless", "a")
        return sailing()

    subscriptions = SubscriptionSet(bind)
    subscriptions.add("restless", "a")
    subscriptions.add("other", "a")
    result = await match(subscriptions, boat("a"))
    assert sorted(members(result)) == ["other", "restless"]


async def test_a_pass_waits_for_a_member_that_is_being_bound_ahead_of_time():
    began = asyncio.Event()
    release = asyncio.Event()

    async def bind(member, space, model):
        began.set()
        await release.wait()
        return sailing()

    subscriptions = SubscriptionSet(bind)
    subscriptions.add("slow", "a")
    ahead = asyncio.create_task(subscriptions.prepare("a", Basis(toy.model().id)))
    await began.wait()
    asyncio.get_running_loop().call_soon(release.set)
    assert len(members(await match(subscriptions, boat("a")))) == 1
    await ahead
