import shutil
import time
from contextlib import closing

import pytest
from structlog.testing import capture_logs

from likewire_services.notifier.pushing import pusher
from likewire_services.storage import clock, log
from likewire_services.storage.clock import ExpiryClock
from likewire_services.storage.sqlite.logs import SqliteLogs
from likewire_services.storage.waiting import now_ms
from support.backends import read
from support.in_process import documents, logs_of, serving, write

HOUR = 3600
DAY = 24 * HOUR


class FakeTime:
    """Moves the clocks as this process sees them."""

    def __init__(self, monkeypatch):
        self._set = self._passed = 0
        wall = time.time_ns
        monotonic = clock._monotonic_ms
        monkeypatch.setattr(time, "time_ns", lambda: wall() + 10**9 * (self._set + self._passed))
        monkeypatch.setattr(clock, "_monotonic_ms", lambda: monotonic() + 1000 * self._passed)

    def jump(self, seconds):
        self._set += seconds

    def run(self, seconds):
        self._passed += seconds


@pytest.fixture
def fake(monkeypatch):
    return FakeTime(monkeypatch)


@pytest.fixture
def logs(tmp_path, fake):
    with closing(SqliteLogs(tmp_path / "logs.sqlite", 1, 30 * DAY)) as opened:
        yield opened


async def kept_after(logs, fake, hours):
    await logs.expire()
    for _ in range(hours):
        fake.run(HOUR)
        await logs.expire()
    return [entry.value for entry in await read(logs[log.EXTENDED])]


async def test_a_start_with_the_clock_far_ahead_expires_nothing_and_says_so(tmp_path, fake):
    async with serving(tmp_path) as (process, http, subscription):
        await write(process, ["a"])
        assert await documents(http, subscription) == ["a"]
    fake.run(2 * DAY)
    async with serving(tmp_path):
        fake.run(2 * DAY)
    fake.jump(40 * DAY)
    with capture_logs() as lines:
        async with serving(tmp_path) as (process, http, _):
            await logs_of(process).expire()
            assert await documents(http, subscription) == ["a"]
    assert any("the clock has jumped" in line["event"] and line["jump_hours"] == 40 * 24 for line in lines)
    fake.jump(-40 * DAY)
    shutil.rmtree(tmp_path / "archive")
    async with serving(tmp_path) as (_, http, _):
        assert await documents(http, subscription) == ["a"]


async def test_a_server_that_was_really_off_catches_up_after_a_day_of_running_over_any_restarts(tmp_path, fake):
    async with serving(tmp_path) as (process, http, subscription):
        await write(process, ["a"])
        await documents(http, subscription)
    fake.jump(40 * DAY)
    for expected in (["a"], ["a"], []):
        async with serving(tmp_path) as (process, http, _):
            assert await documents(http, subscription) == expected
            assert len(await read(logs_of(process)[log.EXTENDED])) == len(expected)
            fake.run(12 * HOUR + 1)
        fake.jump(12 * HOUR)


async def test_a_jump_that_is_mended_within_the_day_changes_nothing(logs, fake):
    await logs[log.EXTENDED].append(b"a")
    await kept_after(logs, fake, 48)
    fake.jump(40 * DAY)
    assert await kept_after(logs, fake, 23) == [b"a"]
    fake.jump(-40 * DAY)
    assert await kept_after(logs, fake, 27 * 24) == [b"a"]
    assert await kept_after(logs, fake, 2) == []


async def test_a_record_taken_under_a_clock_that_was_behind_is_kept_for_the_whole_retention(logs, fake):
    fake.jump(-40 * DAY)
    await logs[log.EXTENDED].append(b"a")
    await kept_after(logs, fake, 1)
    fake.jump(40 * DAY)
    assert await kept_after(logs, fake, 29 * 24) == [b"a"]
    assert await kept_after(logs, fake, 24) == []


async def test_a_record_from_the_future_does_not_hold_up_expiry(logs, fake):
    fake.jump(4000 * DAY)
    await logs[log.EXTENDED].append(b"future")
    fake.jump(-4000 * DAY)
    await logs[log.EXTENDED].append(b"a")
    assert await kept_after(logs, fake, 29 * 24) == [b"future", b"a"]
    assert await kept_after(logs, fake, 25) == []


def test_any_damage_to_the_saved_clock_only_delays_expiry(tmp_path, fake):
    path = tmp_path / "clock"
    with closing(ExpiryClock(path, 30 * DAY)):
        fake.run(2 * DAY)
    whole = path.read_bytes()
    assert ExpiryClock(path, 30 * DAY).cutoff().oldest > 0
    flips = [whole[:n] + bytes([whole[n] ^ 1 << bit]) + whole[n + 1 :] for n in range(len(whole)) for bit in range(8)]
    for damaged in [*flips, *(whole[:size] for size in range(len(whole)))]:
        path.write_bytes(damaged)
        assert ExpiryClock(path, 30 * DAY).cutoff().oldest == float("-inf")


def test_a_retry_that_was_set_under_a_clock_far_ahead_waits_no_longer_than_any_other():
    assert pusher._seconds_until(now_ms() + 40_000 * DAY, longest_seconds=0.01) == 0.01
