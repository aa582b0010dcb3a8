"""What only Kafka's logs have to do: many processes, shared brokers, and outages."""

import asyncio
import os
import signal
import socket
import threading
from contextlib import AsyncExitStack, aclosing
from types import SimpleNamespace

import msgpack
import pytest
import uvloop
from aiokafka import AIOKafkaProducer
from aiokafka.admin import NewPartitions
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.consumer.group_coordinator import GroupCoordinator
from aiokafka.errors import GroupAuthorizationFailedError, PolicyViolationError
from aiokafka.protocol.admin import CreateTopicsRequest
from mode.threads import WorkerThread
from structlog.testing import capture_logs

from likewire.errors import InputError, Unavailable
from likewire.messages.control import DeadLetter
from likewire_services.runtime.dead_letters import DeadLetters
from likewire_services.storage.kafka import erasing, log_settings, writing
from likewire_services.storage.kafka.brokers import END, Brokers
from likewire_services.storage.kafka.connection import connection_options
from likewire_services.storage.kafka.logs import open_kafka
from likewire_services.storage.log import CODES, DEAD_LETTERS, EXTENDED, RECORD_BYTES, SUBMISSIONS, TOKENS
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import persistently
from support import backends
from support.backends import SHOUTING, admin, files_holding, is_done, read, running, shout
from support.waits import eventually

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    # A broker that makes any topic it is asked about must still end up with ours as we state them.
    with backends.kafka(tmp_path_factory.mktemp("kafka"), lambda _: {"auto.create.topics.enable": "true"}) as broker:
        yield broker


async def settings_of(settings, name):
    async with admin(settings) as client:
        [answer] = await client.describe_configs(
            [ConfigResource(ConfigResourceType.TOPIC, f"{settings.prefix}.{name}")]
        )
    return {name: value for name, value, *_ in answer.resources[0][4]}


async def test_six_services_that_start_at_once_make_one_set_of_logs(broker):
    settings = broker.settings(retention_seconds=1000)
    async with AsyncExitStack() as stack:
        opened = await asyncio.gather(*(stack.enter_async_context(open_kafka(settings)) for _ in range(6)))
        assert len({logs.identity for logs in opened}) == 1
    submissions, extended, tokens = [await settings_of(settings, n) for n in ("submissions", "extended", "tokens")]
    assert (submissions["retention.ms"], extended["retention.ms"]) == ("-1", "1000000")
    assert (submissions["cleanup.policy"], tokens["cleanup.policy"]) == ("delete", "compact")
    assert (submissions["flush.messages"], submissions["message.timestamp.type"]) == ("1", "LogAppendTime")


@pytest.mark.parametrize(("copies", "needed"), [(1, "1"), (2, "2"), (3, "2"), (5, "3")])
def test_a_write_needs_most_of_the_copies(copies, needed):
    assert ("min.insync.replicas", int(needed)) in [each[:2] for each in log_settings.topic_settings(TOKENS, 1, copies)]


@pytest.fixture
def policy(monkeypatch):
    """Puts a vendor's rule, given a setting's name and value, in front of the real broker."""
    ask_any = Brokers.ask_any

    def enforce(allows):
        async def asked(brokers, request):
            if isinstance(request, CreateTopicsRequest):
                [(topic, *_, configs)] = request.create_topic_requests
                if not all(allows(name, value) for name, value in configs):
                    return SimpleNamespace(topic_errors=[(topic, PolicyViolationError.errno, "not on this plan")])
            return await ask_any(brokers, request)

        monkeypatch.setattr(Brokers, "ask_any", asked)

    return enforce


def broken_promises(events):
    return {each["setting"]: each for each in events if each["event"].startswith("cannot promise")}


async def test_a_kafka_that_allows_everything_gives_no_warning(broker):
    with capture_logs() as events:
        async with open_kafka(broker.settings()):
            assert not broken_promises(events)


async def test_a_kafka_with_five_settings_and_8_mib_is_enough_and_what_it_costs_is_said_at_each_start(broker, policy):
    serverless = {"cleanup.policy", "max.message.bytes", "message.timestamp.type", "retention.bytes", "retention.ms"}
    policy(lambda name, value: name in serverless and (name != "max.message.bytes" or int(value) <= 8_388_608))
    settings = broker.settings()
    for _ in range(2):
        with capture_logs() as events:
            async with open_kafka(settings) as logs:
                await logs[TOKENS].append(os.urandom(RECORD_BYTES), key=b"k" * 1000)
        broken = broken_promises(events)
        assert "power cut" in broken["flush.messages"]["event"]
        assert "sent text" in broken["file.delete.delay.ms"]["event"]
        assert "unclean.leader.election.enable" not in broken  # refused, but the broker's default is right
    assert (await settings_of(settings, "submissions"))["retention.ms"] == "-1"


async def test_a_floor_on_segments_gets_the_shortest_that_is_allowed(broker, policy):
    policy(lambda name, value: name != "segment.ms" or int(value) >= 600_000)
    with capture_logs() as events:
        async with open_kafka(broker.settings()):
            [(name, warning)] = broken_promises(events).items()
    assert (name, warning["actual"]) == ("segment.ms", "600000")


async def test_no_log_is_made_that_could_lose_records(broker, policy):
    policy(lambda name, value: (name, value) != ("retention.ms", "-1"))
    settings = broker.settings()
    with pytest.raises(InputError, match=r"retention.ms=-1 .*not on this plan.*no record is dropped"):
        async with open_kafka(settings):
            pass
    async with admin(settings) as client:
        assert not [topic for topic in await client.list_topics() if topic.startswith(settings.prefix)]


async def test_erased_text_leaves_a_broker_whose_segments_are_longer_than_we_think(broker, monkeypatch):
    monkeypatch.setattr(log_settings, "SEGMENT_SECONDS", 5)
    monkeypatch.setattr(erasing, "FILLER_SECONDS", 1)
    secret = os.urandom(16).hex().encode()
    async with open_kafka(broker.settings()) as logs:
        monkeypatch.setattr(log_settings, "SEGMENT_SECONDS", 0)
        log = logs[SUBMISSIONS]
        await log.append(secret, partition=0)
        assert files_holding(broker.program.folder, secret)

        async def erased():
            await log.erase(await log.ends())
            return not files_holding(broker.program.folder, secret)

        await eventually(erased, pause=0.5)


async def test_batches_in_every_codec_are_read_by_followers_and_stages(broker):
    settings = broker.settings()
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    values = [codec.encode() * 1000 for codec in codecs]
    async with open_kafka(settings) as logs:
        for codec, value in zip(codecs, values, strict=True):
            async with AIOKafkaProducer(**connection_options(settings), compression_type=codec) as producer:
                await producer.send_and_wait(logs[SUBMISSIONS].topic, value, partition=0)
        assert [entry.value for entry in await read(logs[SUBMISSIONS])] == values
        async with running(logs.run_stage(SHOUTING)):
            await eventually(lambda: is_done(logs))
        assert [entry.value for entry in await read(logs[CODES])] == [value.upper() for value in values]


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
async def test_batches_that_the_broker_compresses_are_read(broker, codec):
    settings = broker.settings()
    async with open_kafka(settings) as logs, admin(settings) as client:
        await client.alter_configs(
            [ConfigResource(ConfigResourceType.TOPIC, logs[TOKENS].topic, {"compression.type": codec})]
        )

        async def is_compressing():
            return (await settings_of(settings, "tokens"))["compression.type"] == codec

        await eventually(is_compressing)
        value = codec.encode() * 100_000
        await logs[TOKENS].append(value, key=b"k")
        assert not files_holding(broker.program.folder / "data" / f"{logs[TOKENS].topic}-0", value)
        assert [entry.value for entry in await read(logs[TOKENS])] == [value]


async def test_a_compressed_record_larger_than_we_may_write_can_still_be_set_aside(broker):
    settings = broker.settings()
    async with open_kafka(settings) as logs:
        value = msgpack.packb({"ids": bytes(RECORD_BYTES // 2), "codes": bytes(RECORD_BYTES // 2)})
        options = connection_options(settings) | {"compression_type": "zstd", "max_request_size": 2 * RECORD_BYTES}
        async with AIOKafkaProducer(**options) as producer:
            await producer.send_and_wait(logs[SUBMISSIONS].topic, value, partition=0)
        [entry] = await read(logs[SUBMISSIONS])
        table = Table(logs, DEAD_LETTERS, DeadLetter)
        async with running(table.run()):
            await DeadLetters(table, "topic-identification", SUBMISSIONS, 10).add(
                entry, InputError("too large"), None, 0
            )
            assert [letter.reason for letter in table.within()] == ["too large"]


async def test_a_later_start_keeps_the_partitions_and_only_lengthens_the_retention(broker):
    settings = broker.settings(retention_seconds=1000)
    for changes in ({}, {"retention_seconds": 2000, "partitions": 5}, {"retention_seconds": 10}):
        async with open_kafka(settings.model_copy(update=changes)) as logs:
            assert logs[EXTENDED].partitions == 3
    extended = await settings_of(settings, "extended")
    assert (extended["retention.ms"], extended["message.timestamp.type"]) == ("2000000", "LogAppendTime")


@pytest.mark.parametrize("damage", ["was deleted", "has 4 partitions"])
async def test_a_log_whose_offsets_no_longer_mean_the_same_is_refused(broker, damage):
    settings = broker.settings()
    topic = f"{settings.prefix}.submissions"
    async with open_kafka(settings), admin(settings) as client:
        before = await client.describe_topics()
        if damage == "was deleted":
            await client.delete_topics([topic])
        else:
            await client.create_partitions({topic: NewPartitions(4)})

        async def is_known():
            return await client.describe_topics() != before

        await eventually(is_known)
    with pytest.raises(InputError, match=f"{topic} {damage}"):
        async with open_kafka(settings):
            pass


async def test_two_prefixes_share_a_broker_and_nothing_else(broker):
    async with open_kafka(broker.settings()) as one, open_kafka(broker.settings()) as other:
        assert one.identity != other.identity
        for logs, value in ((one, b"one"), (other, b"other")):
            await logs[SUBMISSIONS].append(value, partition=0)
        async with running(one.run_stage(SHOUTING)), running(other.run_stage(SHOUTING)):
            await eventually(lambda: is_done(one))
            await eventually(lambda: is_done(other))
        assert [[entry.value for entry in await read(logs[CODES])] for logs in (one, other)] == [[b"ONE"], [b"OTHER"]]


async def test_a_stage_keeps_its_order_when_deliveries_skip_and_repeat(broker):
    async with open_kafka(broker.settings()) as logs:
        for number in range(8):
            await logs[SUBMISSIONS].append(b"r%d" % number, partition=1)
        entries = await read(logs[SUBMISSIONS])
        relay = logs.relay(SHOUTING)
        await relay.relay([entries[number] for number in (1, 0, 1, 5, 2, 7)])
        assert [entry.value for entry in await read(logs[CODES])] == [b"R%d" % number for number in range(8)]
        assert relay.done[1] == 8


async def test_a_stage_that_lingers_takes_a_lone_record_at_once_and_then_gathers_a_batch(broker, monkeypatch):
    monkeypatch.setattr("likewire_services.storage.kafka.faust_private.BATCH_BYTES", 10_000)
    batches = []

    async def process(entries):
        batches.append([entry.offset for entry in entries])
        return await shout(entries)

    async with open_kafka(broker.settings()) as logs:
        await logs[SUBMISSIONS].append(b"lone", partition=0)
        async with running(logs.run_stage(SHOUTING._replace(process=process, linger_seconds=4))):
            await eventually(lambda: batches)
            for value in (b"a", b"b", bytes(10_000)):
                await logs[SUBMISSIONS].append(value, partition=0)
                await asyncio.sleep(0.05)
            await eventually(lambda: is_done(logs))
    assert batches == [[0], [1, 2, 3]]


async def test_replicas_of_a_stage_share_its_partitions(broker):
    seen = [set(), set()]

    def replica(number):
        async def process(entries):
            seen[number].update(entry.partition for entry in entries)
            return await shout(entries)

        return running(logs.run_stage(SHOUTING._replace(process=process)))

    async def is_split():
        for partitions in seen:
            partitions.clear()
        for partition in range(3):
            await logs[SUBMISSIONS].append(b"x", partition=partition)
        await eventually(lambda: is_done(logs))
        return sorted(map(len, seen)) == [1, 2] and seen[0] | seen[1] == {0, 1, 2}

    async with open_kafka(broker.settings()) as logs, replica(0), replica(1):
        await eventually(is_split)


async def test_a_stage_rejoins_after_a_fatal_group_error(broker, monkeypatch):
    faults = []

    def check_errors(coordinator):
        if faults:
            raise faults.pop()

    monkeypatch.setattr(GroupCoordinator, "check_errors", check_errors)
    others = set(threading.enumerate())
    async with open_kafka(broker.settings()) as logs, running(logs.run_stage(SHOUTING)):
        await logs[SUBMISSIONS].append(b"before", partition=0)
        await eventually(lambda: is_done(logs))
        [consumer] = (each for each in set(threading.enumerate()) - others if isinstance(each, WorkerThread))
        faults.append(GroupAuthorizationFailedError())
        await eventually(lambda: not consumer.is_alive())
        await logs[SUBMISSIONS].append(b"after", partition=0)
        await eventually(lambda: is_done(logs))
        assert [entry.value for entry in await read(logs[CODES])] == [b"BEFORE", b"AFTER"]


async def test_every_key_has_one_owner_as_members_come_and_go(broker):
    keys = {f"key {number}" for number in range(60)}
    owned = {}

    async def member(name):
        async with aclosing(logs.share("deliveries")) as shares:
            async for is_mine in shares:
                owned[name] = set(filter(is_mine, keys))

    async with open_kafka(broker.settings()) as logs, running(member("stays")):
        async with running(member("leaves")):
            await eventually(lambda: owned.get("leaves") and owned.get("stays") == keys - owned["leaves"])
            assert owned["stays"]
        await eventually(lambda: owned["stays"] == keys)


async def test_writes_past_the_cap_are_refused_at_once(broker, monkeypatch):
    monkeypatch.setattr(writing, "MOST_WRITES", 3)
    async with open_kafka(broker.settings()) as logs:
        writes = (logs[TOKENS].append(b"x", key=b"k") for _ in range(5))
        results = await asyncio.gather(*writes, return_exceptions=True)
        assert [type(result) for result in results] == [int] * 3 + [Unavailable] * 2
        assert await logs[TOKENS].append(b"x", key=b"k") == 3


def test_calls_that_meet_a_connection_as_it_breaks_try_again_under_the_servers_event_loop(broker):
    async def ask_in_every_turn_of_the_loop():
        async with open_kafka(broker.settings()) as logs:
            await logs[TOKENS].ends()
            for connection in logs._brokers._client._conns.values():
                with connection._writer.get_extra_info("socket").dup() as own:
                    own.shutdown(socket.SHUT_WR)  # the next write fails, as it does to a killed broker
            calls = []
            for _ in range(10):
                calls.append(asyncio.create_task(logs._brokers.offsets(logs[TOKENS].topic, 1, END)))
                await asyncio.sleep(0)
            return await asyncio.gather(*calls, return_exceptions=True)

    assert uvloop.run(ask_in_every_turn_of_the_loop()) == [[0]] * 10


async def test_calls_fail_in_an_outage_and_followers_and_stages_ride_it_out(broker):
    async with open_kafka(broker.settings()) as logs, aclosing(logs[CODES].follow([0, 0, 0])) as stream:
        log = logs[SUBMISSIONS]
        async with running(logs.run_stage(SHOUTING)):
            await log.append(b"before", partition=0)
            assert (await anext(stream)).entries[0].value == b"BEFORE"
            await eventually(lambda: is_done(logs))
            waiting = asyncio.ensure_future(anext(stream))
            broker.supervisor.stop([broker.program.name], signal.SIGKILL)
            try:
                calls = log.append(b"refused"), log.ends(), log.starts(), logs.committed(SHOUTING), log.erase([1, 0, 0])
                results = await asyncio.gather(*calls, return_exceptions=True)
            finally:
                broker.supervisor.start(broker.program)
            assert [type(result) for result in results] == [Unavailable] * 5
            assert await persistently(log.ends) == [1, 0, 0]
            await persistently(lambda: log.append(b"after", partition=0))
            assert (await waiting).entries[0].value == b"AFTER"  # the refused write did not land late
