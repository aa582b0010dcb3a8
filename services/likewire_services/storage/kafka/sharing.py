"""Sharing out keys: a consumer group assigns a log's partitions, which are never read, and each key hashes to one."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from typing import Any

import structlog
from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition

from likewire.messages.matches import shard_of
from likewire_services.storage.kafka.aiokafka_private import leave
from likewire_services.storage.kafka.brokers import FAULTS

log = structlog.get_logger()


class _AssignmentListener(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, consumer: AIOKafkaConsumer, assignments: asyncio.Queue[set[int]]) -> None:
        self._consumer = consumer
        self._assignments = assignments

    def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        """The old share stands until the new one comes, so that a rebalance pauses nothing."""

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        self._assignments.put_nowait({each.partition for each in assigned})


async def _stay_a_member(options: dict[str, Any], topic: str, assignments: asyncio.Queue[set[int]]) -> None:
    while True:
        consumer = AIOKafkaConsumer(**options)
        try:
            consumer.subscribe([topic], listener=_AssignmentListener(consumer, assignments))
            await consumer.start()
            while True:
                await consumer.getmany(timeout_ms=1000)  # shows the group that we live, and raises its errors
        except FAULTS as error:
            log.warning("rejoining a group", group=options["group_id"], reason=repr(error))
        finally:
            await leave(consumer)
        await asyncio.sleep(1)


def _owner(assignment: set[int], partitions: int) -> Callable[[str], bool]:
    return lambda key: shard_of(key, partitions) in assignment


async def share(options: dict[str, Any], topic: str, partitions: int) -> AsyncGenerator[Callable[[str], bool], None]:
    assignments: asyncio.Queue[set[int]] = asyncio.Queue()
    member = asyncio.create_task(_stay_a_member(options, topic, assignments))
    member.add_done_callback(lambda _: assignments.put_nowait(set()))
    try:
        while True:
            assignment = await assignments.get()
            if member.done():
                member.result()
            if assignments.empty():
                yield _owner(assignment, partitions)
    finally:
        member.cancel()
        await asyncio.wait([member])
