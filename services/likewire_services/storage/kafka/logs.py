"""The logs of the production runtime, in Kafka."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from functools import partial

from aiokafka.partitioner import murmur2

from likewire_services.storage.kafka import creation, reading, sharing
from likewire_services.storage.kafka.agent import run_agent
from likewire_services.storage.kafka.brokers import END, START, Brokers, deadline
from likewire_services.storage.kafka.connection import (
    connection_options,
    group_name,
    group_options,
    wait_for_brokers,
    warn_of_exposed_password,
)
from likewire_services.storage.kafka.creation import Install, topic_name
from likewire_services.storage.kafka.erasing import Eraser
from likewire_services.storage.kafka.relay import Relay
from likewire_services.storage.kafka.writing import Writer
from likewire_services.storage.log import ALL_LOGS, SUBMISSIONS, Fetched, LogSpec, Stage
from likewire_services.storage.settings import KafkaSettings
from likewire_services.storage.waiting import Coalesced, persistently


class KafkaLog:
    def __init__(self, settings: KafkaSettings, topic: str, partitions: int, brokers: Brokers, writer: Writer) -> None:
        self.topic = topic
        self.partitions = partitions
        self._settings = settings
        self._brokers = brokers
        self._writer = writer
        self._ends = Coalesced(partial(brokers.offsets, topic, partitions, END))
        self._eraser = Eraser(brokers, writer, topic, partitions)

    def partition_of(self, key: bytes | None) -> int:
        """The Java client's choice, so that a gateway that writes to Kafka directly agrees with ours."""
        return (murmur2(key) & 0x7FFFFFFF) % self.partitions if key and self.partitions > 1 else 0

    async def append(self, value: bytes | None, *, key: bytes | None = None, partition: int | None = None) -> int:
        if partition is None:
            partition = self.partition_of(key)
        return await self._writer.append(self.topic, partition, key, value)

    async def starts(self) -> list[int]:
        return await self._brokers.offsets(self.topic, self.partitions, START)

    async def ends(self) -> list[int]:
        async with deadline():
            return list(await self._ends())

    def follow(self, positions: Sequence[int]) -> AsyncGenerator[Fetched, None]:
        return reading.follow(connection_options(self._settings), self.topic, positions)

    async def erase(self, before: Sequence[int]) -> None:
        await self._eraser.erase(before)


class KafkaLogs:
    def __init__(self, settings: KafkaSettings, install: Install, brokers: Brokers, writer: Writer) -> None:
        self.identity = install.identity
        self._settings = settings
        self._brokers = brokers
        self._writer = writer
        self._logs = {
            spec: KafkaLog(
                settings, topic_name(settings, spec), install.partitions if spec.partitioned else 1, brokers, writer
            )
            for spec in ALL_LOGS
        }

    def __getitem__(self, spec: LogSpec) -> KafkaLog:
        return self._logs[spec]

    def relay(self, stage: Stage) -> Relay:
        source = self[stage.source]
        reader = reading.Reader(self._brokers, source.topic, source.partitions)
        return Relay(stage, reader, self._writer, self[stage.sink].topic, partial(self.committed, stage))

    async def run_stage(self, stage: Stage) -> None:
        options = group_options(self._settings, stage.name)
        folder = self._settings.data / "faust"
        await run_agent(options, folder, self[stage.source].topic, self.relay(stage), partial(self.committed, stage))

    async def committed(self, stage: Stage) -> list[int]:
        source = self[stage.source]
        group = group_name(self._settings, stage.name)
        return await self._brokers.committed(group, source.topic, range(source.partitions))

    def share(self, group: str) -> AsyncGenerator[Callable[[str], bool], None]:
        source = self[SUBMISSIONS]
        return sharing.share(group_options(self._settings, group), source.topic, source.partitions)


@asynccontextmanager
async def open_kafka(
    settings: KafkaSettings, before_creating: Callable[[], None] = lambda: None
) -> AsyncIterator[KafkaLogs]:
    """Waits for the brokers for as long as it takes. Settings that can never work raise `InputError`."""
    options = connection_options(settings)
    warn_of_exposed_password(settings)
    await wait_for_brokers(settings)
    async with aclosing(Brokers(options)) as brokers:
        await persistently(partial(creation.create_logs, brokers, settings, before_creating))
        await persistently(partial(creation.lengthen_retention, brokers, settings))
        await persistently(partial(creation.check_settings, brokers, settings))
    topics = [topic_name(settings, spec) for spec in (*ALL_LOGS, creation.INSTALL)]
    async with aclosing(Brokers(options, topics)) as brokers, aclosing(Writer(options)) as writer:
        install = await persistently(partial(creation.read_install, brokers, writer, settings))
        yield KafkaLogs(settings, install, brokers, writer)
