"""What runtime/log.py promises, of SQLite and of Kafka alike."""

import asyncio
import os
import time
from contextlib import aclosing

import pytest

from likewire_services.storage.kafka import log_settings
from likewire_services.storage.kafka.logs import open_kafka
from likewire_services.storage.log import ALL_LOGS, CODES, RECORD_BYTES, SUBMISSIONS, TOKENS
from likewire_services.storage.sqlite.logs import open_sqlite
from support import backends
from support.backends import SHOUTING, files_holding, is_done, read, running, shout
from support.waits import eventually


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with backends.kafka(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


@pytest.fixture(params=["sqlite", pytest.param("kafka", marks=pytest.mark.server)])
def install(request, tmp_path):
    """A way to open one new set of logs, and the folder that holds their bytes."""
    if request.param == "sqlite":
        return lambda: open_sqlite(tmp_path, 3600, partitions=3), tmp_path
    broker = request.getfixturevalue("broker")
    settings = broker.settings()
    return lambda: open_kafka(settings), broker.program.folder


@pytest.fixture
async def logs(install):
    async with install[0]() as logs:
        yield logs


async def test_new_logs_are_empty_and_only_document_logs_are_partitioned(logs):
    for spec in ALL_LOGS:
        log = logs[spec]
        assert log.partitions == (3 if spec.partitioned else 1)
        assert await log.starts() == await log.ends() == [0] * log.partitions
    assert await logs.committed(SHOUTING) == [0, 0, 0]


async def test_an_entry_comes_back_as_it_was_given_with_its_offset_and_time(logs):
    given = [(b"a", b"one"), (b"b", b""), (b"c", None), (b"d", os.urandom(RECORD_BYTES))]
    before = time.time()
    assert [await logs[TOKENS].append(value, key=key) for key, value in given] == [0, 1, 2, 3]
    entries = await read(logs[TOKENS])
    assert [(entry.offset, entry.key, entry.value) for entry in entries] == [(n, *pair) for n, pair in enumerate(given)]
    assert all(before - 1 < entry.at / 1000 < time.time() + 1 for entry in entries)


async def test_a_key_keeps_to_one_partition_and_to_its_order(logs):
    async def publish(key):
        return [await logs[SUBMISSIONS].append(b"%d" % number, key=key) for number in range(5)]

    keys = [b"space/publisher-%d" % number for number in range(20)]
    offsets = await asyncio.gather(*map(publish, keys))
    entries = await read(logs[SUBMISSIONS])
    assert len(entries) == 100
    assert {entry.partition for entry in entries} == {0, 1, 2}
    for key, told in zip(keys, offsets, strict=True):
        own = [entry for entry in entries if entry.key == key]
        assert len({entry.partition for entry in own}) == 1
        assert [(entry.offset, int(entry.value)) for entry in own] == list(zip(told, range(5), strict=True))


async def test_ends_are_past_every_append_that_has_returned(logs):
    async def append_and_look(partition):
        for _ in range(30):
            offset = await logs[SUBMISSIONS].append(b"x", partition=partition)
            assert (await logs[SUBMISSIONS].ends())[partition] > offset

    await asyncio.gather(*(append_and_look(number % 3) for number in range(6)))
    assert await logs[SUBMISSIONS].ends() == [60, 60, 60]


async def test_a_follower_starts_where_it_is_told_and_waits_for_more(logs):
    log = logs[SUBMISSIONS]
    for value in (b"passed", b"unread"):
        await log.append(value, partition=1)
    async with aclosing(log.follow([0, 1, 0])) as stream:
        first = await anext(stream)
        waiting = asyncio.ensure_future(anext(stream))
        assert await log.ends() == [0, 2, 0]
        assert not waiting.done()
        await log.append(b"new", partition=2)
        second = await waiting
    assert ([entry.value for entry in first.entries], first.positions) == ([b"unread"], [0, 2, 0])
    assert ([entry.value for entry in second.entries], second.positions) == ([b"new"], [0, 2, 1])


async def test_a_follower_past_the_end_never_goes_back(logs):
    log = logs[SUBMISSIONS]
    await log.append(b"0", partition=0)
    await log.append(b"other", partition=1)
    async with aclosing(log.follow([2, 0, 0])) as stream:
        assert [entry.value for entry in (await anext(stream)).entries] == [b"other"]
        for value in (b"1", b"2"):
            await log.append(value, partition=0)
        assert [entry.value for entry in (await anext(stream)).entries] == [b"2"]


async def test_a_follower_of_erased_records_goes_on_from_the_start(logs):
    log = logs[SUBMISSIONS]
    for partition in (0, 0, 0, 1):
        await log.append(b"x", partition=partition)
    await log.erase([2, 1, 0])
    assert await log.starts() == [2, 1, 0]
    assert [(entry.partition, entry.offset) for entry in await read(log, [0, 0, 0])] == [(0, 2)]


async def test_erased_bytes_leave_the_disk_of_an_idle_log_which_then_stays_idle(install, monkeypatch):
    monkeypatch.setattr(log_settings, "SEGMENT_SECONDS", 1)
    opened, folder = install
    secret = os.urandom(16).hex().encode()
    async with opened() as logs:
        log = logs[SUBMISSIONS]
        await log.append(secret * 10, partition=0)
        assert files_holding(folder, secret)

        async def erased():
            await log.erase(await log.ends())
            return not files_holding(folder, secret)

        await eventually(erased, pause=0.3)
        await log.erase(await log.ends())
        assert all(entry.value == b"" for entry in await read(log))
        ends = await log.ends()
        monkeypatch.setattr(log_settings, "SEGMENT_SECONDS", -2)  # any filler that could come is due at once
        for _ in range(3):
            await log.erase(ends)
        assert await log.ends() == ends


async def test_records_and_identity_outlast_a_reopening(install):
    async with install[0]() as logs:
        identity = logs.identity
        await logs[TOKENS].append(b"kept", key=b"k")
    async with install[0]() as logs:
        assert logs.identity == identity
        assert len(identity) == 8
        assert [entry.value for entry in await read(logs[TOKENS])] == [b"kept"]


async def test_a_stage_gives_one_out_for_one_in_and_goes_on_where_it_stopped(logs):
    values = [b"", b"x" * RECORD_BYTES, *(b"record %d" % number for number in range(600))]
    for part in (values[:400], values[400:]):
        await asyncio.gather(*(logs[SUBMISSIONS].append(v, key=b"k", partition=n % 3) for n, v in enumerate(part)))
        async with running(logs.run_stage(SHOUTING)):
            await eventually(lambda: is_done(logs))
    given = sorted(await read(logs[SUBMISSIONS]))
    made = sorted(await read(logs[CODES]))
    assert len(given) == len(values)
    assert [(e.partition, e.key, e.value) for e in made] == [(e.partition, e.key, e.value.upper()) for e in given]


async def test_a_stage_that_fails_ends_and_commits_nothing_of_its_batch(logs):
    async def choke(entries):
        if any(entry.value == b"poison" for entry in entries):
            raise ZeroDivisionError
        return await shout(entries)

    for value in (b"before", b"poison", b"after"):
        await logs[SUBMISSIONS].append(value, partition=0)
    with pytest.raises(ZeroDivisionError):
        await logs.run_stage(SHOUTING._replace(process=choke))
    assert (await logs.committed(SHOUTING))[0] <= 1
    async with running(logs.run_stage(SHOUTING)):
        await eventually(lambda: is_done(logs))
    assert [entry.value for entry in await read(logs[CODES])][-2:] == [b"POISON", b"AFTER"]


async def test_a_lone_replica_owns_every_key(logs):
    async with aclosing(logs.share("lone")) as shares:
        is_mine = await anext(shares)
    assert all(is_mine(f"key {number}") for number in range(100))
