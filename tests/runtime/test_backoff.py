import asyncio

import pytest

from likewire.backoff import Backoff, Schedule


def test_pauses_double_up_to_the_longest_however_many_failures_there_were():
    assert [Schedule(0.5, 3).pause(failures) for failures in (1, 2, 3, 4, 10**6)] == [0.5, 1, 2, 3, 3]


def test_jitter_only_shortens_a_pause():
    pauses = {Schedule(1, 8, jitter=0.25).pause(9) for _ in range(50)}
    assert len(pauses) > 1
    assert all(6 <= pause <= 8 for pause in pauses)


async def test_a_success_starts_both_the_pauses_and_the_timeout_anew():
    pauses = []
    backoff = Backoff(0.5, lambda _, pause: pauses.append(pause), schedule=Schedule(0.001, 1))
    assert await backoff.wait()
    assert await backoff.wait(at_least=0.01)
    await asyncio.sleep(0.5)
    assert not await backoff.wait()
    backoff.reset()
    assert await backoff.wait()
    assert not await backoff.wait(at_least=1)
    assert pauses == pytest.approx([0.001, 0.012, 0.001])
