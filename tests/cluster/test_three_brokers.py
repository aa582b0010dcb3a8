import asyncio

import pytest

from likewire_services.storage.kafka.logs import open_kafka
from likewire_services.storage.log import TRANSFERS
from likewire_services.storage.waiting import persistently
from support.backends import admin, running
from support.traffic import steady
from support.waits import eventually

pytestmark = pytest.mark.server

SETTINGS = {"brokers": 3, "spares": False}


async def first_partition(settings, name):
    """Once all three copies are in step."""

    async def in_step():
        async with admin(settings) as client:
            [topic] = await client.describe_topics([f"{settings.prefix}.{name}"])
        partition = min(topic["partitions"], key=lambda each: each["partition"])
        return len(partition["isr"]) == 3 and partition

    return await eventually(in_step, pause=0.5)


def test_the_leader_of_three_brokers_killed(server, space):
    with steady(space) as traffic:
        leader = f"kafka-{asyncio.run(first_partition(server.settings, 'submissions'))['leader']}"
        server.kill(leader)
        traffic.flows()  # on the two that are left
        server.start(leader)


async def test_an_end_is_never_short_of_an_acknowledged_write_while_the_leader_changes(server):
    acknowledged = []

    async def write_and_look(log):
        while True:
            acknowledged.append(await persistently(lambda: log.append(b"", key=b"")))
            floor = max(acknowledged)
            assert (await persistently(log.ends))[0] > floor

    leader = f"kafka-{(await first_partition(server.settings, TRANSFERS.name))['leader']}"
    async with open_kafka(server.settings) as logs, running(write_and_look(logs[TRANSFERS])) as writer:
        await eventually(lambda: len(acknowledged) > 20 or writer.done())
        server.kill(leader)
        before = len(acknowledged)
        await eventually(lambda: len(acknowledged) > before + 20 or writer.done())
    assert acknowledged == sorted(set(acknowledged))
