"""Durable writes, with a deadline and a cap on those in flight.

An idempotent aiokafka producer retries for ever, and once it has given up on a batch its sequence numbers are wrong
for good. So any failure retires the producer. What it had not sent is dropped with it, and cannot land long after the
caller was told to try again.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaProducer

from likewire.errors import InputError, Unavailable
from likewire_services.storage.kafka.aiokafka_private import abandon
from likewire_services.storage.kafka.brokers import FAULTS, deadline
from likewire_services.storage.log import RECORD_BYTES

MESSAGE_BYTES = RECORD_BYTES + (64 << 10)  # with the key and Kafka's own framing
MOST_WRITES = 4096
MOST_BYTES = 128 << 20
_BATCH_BYTES = 1 << 20

Pair = tuple[bytes | None, bytes | None]  # a key and a value


class Writer:
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._producer: AIOKafkaProducer | None = None
        self._starting = asyncio.Lock()
        self._retiring: set[asyncio.Task[None]] = set()
        self._writes = self._bytes = 0

    async def append(self, topic: str, partition: int, key: bytes | None, value: bytes | None) -> int:
        async with self._writing([(key, value)]) as producer:
            offset: int = (await (await producer.send(topic, value, key, partition))).offset
            return offset

    async def append_some(self, topic: str, partition: int, pairs: Sequence[Pair]) -> int:
        """Write as many as fit one batch, which lands whole or not at all, and say how many."""
        async with self._writing(pairs) as producer:
            batch = producer.create_batch()
            for key, value in pairs:
                if batch.append(timestamp=None, key=key, value=value) is None:
                    break
            await (await producer.send_batch(batch, topic, partition=partition))
            count: int = batch.record_count()
            return count

    @asynccontextmanager
    async def _writing(self, pairs: Sequence[Pair]) -> AsyncIterator[AIOKafkaProducer]:
        sizes = [len(value or b"") for _, value in pairs]
        if max(sizes) > RECORD_BYTES:
            raise InputError(f"over the limit of {RECORD_BYTES:,} bytes for a record", code="limit_exceeded")
        size = min(sum(sizes), RECORD_BYTES)
        if self._writes >= MOST_WRITES or self._bytes + size > MOST_BYTES:
            raise Unavailable("too many writes are waiting for Kafka")
        self._writes = self._writes + 1
        self._bytes = self._bytes + size
        producer = self._producer
        try:
            async with deadline():
                try:
                    producer = producer or await self._start()
                    yield producer
                except FAULTS as error:
                    raise Unavailable(f"Kafka did not take the write ({type(error).__name__})") from None
        except Unavailable:
            if producer is self._producer:
                self._retire()
            raise
        finally:
            self._writes = self._writes - 1
            self._bytes = self._bytes - size

    async def _start(self) -> AIOKafkaProducer:
        async with self._starting:
            if self._producer is None:
                producer = AIOKafkaProducer(
                    **self._options,
                    enable_idempotence=True,
                    acks="all",
                    max_batch_size=_BATCH_BYTES,
                    max_request_size=MESSAGE_BYTES,
                )
                try:
                    await producer.start()
                except BaseException:
                    self._retire(producer)
                    raise
                self._producer = producer
            return self._producer

    def _retire(self, unstarted: AIOKafkaProducer | None = None) -> None:
        producer = unstarted or self._producer
        self._producer = None
        if producer is not None:
            task = asyncio.create_task(abandon(producer))
            self._retiring.add(task)
            task.add_done_callback(self._retiring.discard)

    async def aclose(self) -> None:
        self._retire()
        await asyncio.gather(*self._retiring)
