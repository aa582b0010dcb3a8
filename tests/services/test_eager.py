"""Work that is begun at once, and gets a task only if it has to wait."""

import asyncio

import pytest

from likewire_services.runtime.eager import begin


async def test_work_that_need_not_wait_is_done_on_return():
    queue = asyncio.Queue()
    assert begin(queue.put, "a") is None
    assert queue.get_nowait() == "a"


@pytest.mark.parametrize("opened_at_once", [False, True])
async def test_work_that_waits_goes_on_where_it_stopped(opened_at_once):
    gate, steps = asyncio.Event(), []

    async def work(name):
        steps.append(name)
        await gate.wait()
        steps.append("through")
        await asyncio.sleep(0.001)
        steps.append("done")

    rest = begin(work, "begun")
    if not opened_at_once:
        await asyncio.sleep(0.01)
    assert steps == ["begun"]
    gate.set()
    await rest
    assert steps == ["begun", "through", "done"]


@pytest.mark.parametrize("pause", [None, 0, 0.001])
async def test_a_failure_goes_to_whoever_awaits_the_rest(pause):
    async def work(pause):
        if pause is not None:
            await asyncio.sleep(pause)
        raise OSError("broken pipe")

    rest = begin(work, pause)
    with pytest.raises(OSError, match="broken pipe"):
        await rest


async def test_the_work_itself_sees_the_failure_of_what_it_waits_for():
    async def work(awaited):
        with pytest.raises(OSError, match="reset"):
            await awaited

    rest = begin(work, awaited := asyncio.get_running_loop().create_future())
    awaited.set_exception(OSError("reset"))
    await rest


async def test_cancelling_the_rest_unwinds_the_work():
    async def work(lock):
        async with lock:
            await asyncio.Event().wait()

    rest = begin(work, lock := asyncio.Lock())
    await asyncio.sleep(0)
    assert lock.locked()
    rest.cancel()
    await asyncio.wait([rest])
    assert not lock.locked()
