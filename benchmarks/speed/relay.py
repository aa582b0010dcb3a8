"""The peer of the pipeline: aiokafka passing single 20-byte messages from one topic to the next, and no more."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from likewire_services.runtime.settings import Settings
from likewire_services.storage.kafka.connection import connection_options

MESSAGE = bytes(20)


async def new_topics(kafka: Settings, count: int) -> list[str]:
    names = [f"peer-{secrets.token_hex(4)}" for _ in range(count)]
    admin = AIOKafkaAdminClient(**connection_options(kafka))
    await admin.start()
    await admin.create_topics([NewTopic(name, 1, 1) for name in names])
    await admin.close()
    return names


def producer(kafka: Settings) -> AIOKafkaProducer:
    return AIOKafkaProducer(**connection_options(kafka), enable_idempotence=True)


@asynccontextmanager
async def consumer(kafka: Settings, topic: str) -> AsyncIterator[AIOKafkaConsumer]:
    async with AIOKafkaConsumer(**connection_options(kafka), auto_offset_reset="earliest") as source:
        source.assign([TopicPartition(topic, 0)])
        yield source


async def pass_on(source: AIOKafkaConsumer, sink: AIOKafkaProducer, topic: str, count: int) -> None:
    while count > 0:
        for records in (await source.getmany(timeout_ms=1000)).values():
            for record in records:
                await sink.send(topic, record.value)
            count -= len(records)
    await sink.flush()


async def drain_rate(kafka: Settings, count: int) -> float:
    """Messages a second, working off a backlog."""
    first, second = await new_topics(kafka, 2)
    async with producer(kafka) as sink:
        await sink.send_and_wait(second, MESSAGE)  # so that the topic is known and led before the clock starts
        for _ in range(count):
            await sink.send(first, MESSAGE)
        await sink.flush()
        async with consumer(kafka, first) as source:
            start = time.perf_counter()
            await asyncio.wait_for(pass_on(source, sink, second, count), 600)
            return count / (time.perf_counter() - start)
