"""Sharing out keys: a consumer group deals out a log's partitions, which are never read, and each key hashes to one."""

import asyncio
import zlib
from collections.abc import AsyncGenerator, Callable
from typing import Any

import structlog
from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition

from likewire_services.storage.kafka.aiokafka_private import leave
from likewire_services.storage.kafka.brokers import FAULTS

log = structlog.get_logger()


class _Dealt(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, consumer: AIOKafkaConsumer, hands: asyncio.Queue[set[int]]) -> None:
        self._consumer = consumer
        self._hands = hands

    def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        """The old share stands until the new one comes, so that a rebalance pauses nothing."""

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        self._hands.put_nowait({each.partition for each in assigned})


async def _stay_a_member(options: dict[str, Any], topic: str, hands: asyncio.Queue[set[int]]) -> None:
    while True:
        consumer = AIOKafkaConsumer(**options)
        try:
            consumer.subscribe([topic], listener=_Dealt(consumer, hands))
            await consumer.start()
            while True:
                await consumer.getmany(timeout_ms=1000)  # shows the group that we live, and raises its errors
        except FAULTS as error:
            log.warning("rejoining a group", group=options["group_id"], reason=repr(error))
        finally:
            await leave(consumer)
        await asyncio.sleep(1)


def _owner(hand: set[int], partitions: int) -> Callable[[str], bool]:
    return lambda key: zlib.crc32(key.encode()) % partitions in hand


async def share(options: dict[str, Any], topic: str, partitions: int) -> AsyncGenerator[Callable[[str], bool], None]:
    hands: asyncio.Queue[set[int]] = asyncio.Queue()
    member = asyncio.create_task(_stay_a_member(options, topic, hands))
    member.add_done_callback(lambda _: hands.put_nowait(set()))
    try:
        while True:
            hand = await hands.get()
            if member.done():
                member.result()
            if hands.empty():
                yield _owner(hand, partitions)
    finally:
        member.cancel()
        await asyncio.wait([member])
