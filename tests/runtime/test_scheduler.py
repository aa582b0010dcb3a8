import asyncio
import threading

import pytest

from likewire_services.runtime.scheduler import Scheduler, reading


async def test_time_is_shared_between_spaces_and_then_between_principals_however_many_callers_each_has():
    now = [0.0]
    scheduler = Scheduler(clock=lambda: now[0])
    taken = []

    async def work(share):
        while len(taken) < 400:
            async with scheduler.turn(share):
                now[0] += 0.001
                taken.append(share)

    crowd = [reading("a", "greedy")] * 20 + [reading("a", "modest")] * 2
    shares = crowd + [reading(space, "p") for space in "bcd" for _ in range(2)]
    await asyncio.gather(*map(work, shares))
    assert all(80 <= sum(share[0] == space for share in taken) <= 130 for space in "abcd")
    assert taken.count(reading("a", "modest")) >= 40


async def test_a_caller_who_goes_gives_up_its_place_and_a_running_thread_keeps_its_space_to_itself():
    scheduler = Scheduler()
    began = threading.Event()
    release = threading.Event()
    done = []

    def slow():
        began.set()
        release.wait()
        done.append("slow")

    running = asyncio.create_task(scheduler.run(("a",), slow))
    gone = asyncio.create_task(scheduler.run(("a",), lambda: done.append("gone")))
    following = asyncio.create_task(scheduler.run(("a",), lambda: done.append("following")))
    await asyncio.to_thread(began.wait)
    running.cancel()
    gone.cancel()
    try:
        await scheduler.run(("b",), lambda: done.append("other"))
    finally:
        release.set()
    await following
    assert done == ["other", "slow", "following"]


async def test_brief_work_waits_for_no_thread():
    scheduler = Scheduler()
    release = threading.Event()
    heavy = [asyncio.create_task(scheduler.run((space,), release.wait)) for space in "abcdef"]
    try:
        await asyncio.sleep(0)
        async with asyncio.timeout(30):
            thread = await scheduler.run(("light",), threading.current_thread, is_brief=True)
    finally:
        release.set()
    await asyncio.gather(*heavy)
    assert thread is threading.current_thread()


@pytest.mark.parametrize("other", ["heavy", "light"])
async def test_a_space_rests_after_a_long_turn_only_while_another_is_at_work(other):
    now = [0.0]
    scheduler = Scheduler(clock=lambda: now[0], rests=True)

    def long_turn():
        now[0] += 0.3

    await scheduler.run((other,), list, is_brief=True)
    await scheduler.run(("heavy",), long_turn)
    following = asyncio.create_task(scheduler.run(("heavy",), list, is_brief=True))
    await scheduler.run(("third",), list, is_brief=True)
    for _ in range(5):
        await asyncio.sleep(0)
    assert following.done() == (other == "heavy")
    await following
