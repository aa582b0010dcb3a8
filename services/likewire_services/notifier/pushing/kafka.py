"""Delivery into the operator's Kafka: a topic for each principal, in which a subscription keeps to one partition."""

import asyncio
import logging
import zlib
from collections.abc import Sequence

from aiokafka.protocol.metadata import MetadataRequest

from likewire.errors import LikewireError
from likewire.messages.control import Subscription
from likewire_services.notifier.pushing.events import CONTENT_TYPE, Event
from likewire_services.notifier.pushing.outlet import Undelivered
from likewire_services.runtime.destinations import kafka_topic
from likewire_services.runtime.settings import Settings
from likewire_services.storage.kafka.brokers import Brokers
from likewire_services.storage.kafka.connection import connection_options
from likewire_services.storage.kafka.log_settings import milliseconds
from likewire_services.storage.kafka.topics import TopicSetting, TopicSpec, create_topic, majority_of
from likewire_services.storage.kafka.writing import Writer

_HEADERS = [("content-type", CONTENT_TYPE.encode())]  # what marks a record as a whole CloudEvent


class _EventWriter(Writer):
    async def append_events(self, topic: str, partition: int, key: bytes, events: Sequence[Event]) -> None:
        async with self._writing([(key, event.body) for event in events]) as producer:
            writes = [await producer.send(topic, event.body, key, partition, headers=_HEADERS) for event in events]
            await asyncio.gather(*writes)


class KafkaOutlet:
    batch = 100

    def __init__(self, settings: Settings) -> None:
        logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # we report an outage once, not each connection's
        self._settings = settings
        options = connection_options(settings)
        self._brokers = Brokers(options)
        self._writer = _EventWriter(options)  # not the logs' own, since a failed write retires the producer
        self._partitions: dict[str, int] = {}

    async def _prepare(self, topic: str) -> int:
        """The topic's partitions. One that the operator has made is used as it is."""
        known = await self._brokers.ask_any(MetadataRequest(None))
        for _, name, _, partitions in known.topics:
            if name == topic and partitions:
                return len(partitions)
        copies = self._settings.replication or min(3, len(known.brokers))
        retention = milliseconds(self._settings.retention_seconds)
        kept = TopicSetting("retention.ms", retention, "notifications are kept as long as feeds are", required=True)
        await create_topic(self._brokers, TopicSpec(topic, 1, copies, [kept, majority_of(copies)]))
        return 1

    async def send(self, subscription: Subscription, events: Sequence[Event]) -> None:
        topic = kafka_topic(self._settings, subscription)
        key = subscription.id.encode()
        try:
            partitions = self._partitions[topic] = self._partitions.get(topic) or await self._prepare(topic)
            await self._writer.append_events(topic, zlib.crc32(key) % partitions, key, events)
        except LikewireError as error:
            self._partitions.pop(topic, None)  # it may have been deleted
            raise Undelivered(str(error), receiver=topic) from None

    async def aclose(self) -> None:
        await self._writer.aclose()
        await self._brokers.aclose()
