"""Making an install's logs. Any number of services may do so at once: Kafka lets one of them win each step."""

import os
from collections.abc import Callable

from aiokafka.protocol.admin import AlterConfigsRequest, DescribeConfigsRequest
from aiokafka.protocol.metadata import MetadataRequest
from pydantic import StrictBytes

from likewire.errors import InputError, Unavailable
from likewire.messages.cursor import IDENTITY_BYTES
from likewire.messages.schema import Record
from likewire_services.storage import log
from likewire_services.storage.kafka.brokers import Brokers
from likewire_services.storage.kafka.log_settings import milliseconds, topic_settings
from likewire_services.storage.kafka.reading import Reader
from likewire_services.storage.kafka.topics import TOPIC, TopicSpec, create_topic, raise_for, warn_of_broken_promises
from likewire_services.storage.kafka.writing import Writer
from likewire_services.storage.log import LogSpec
from likewire_services.storage.settings import KafkaSettings

INSTALL = LogSpec("install", "until erased")  # and it never is
_SET_ON_THE_TOPIC = 1  # Kafka's number for where a setting comes from


class Install(Record):
    """Whoever finds the install's log empty appends one of these. The first is the one that counts."""

    identity: StrictBytes
    partitions: int


def topic_name(settings: KafkaSettings, spec: LogSpec) -> str:
    return f"{settings.prefix}.{spec.name}"


async def _existing(brokers: Brokers) -> tuple[dict[str, int], int]:
    """Each topic's partitions, and the number of brokers. It asks for all: naming a topic could create it."""
    answer = await brokers.ask_any(MetadataRequest(None))
    return {name: len(partitions) for _, name, _, partitions in answer.topics}, len(answer.brokers)


def _topic(settings: KafkaSettings, spec: LogSpec, partitions: int, copies: int) -> TopicSpec:
    wanted = topic_settings(spec, settings.retention_seconds, copies)
    return TopicSpec(topic_name(settings, spec), partitions if spec.partitioned else 1, copies, wanted)


async def _create(
    brokers: Brokers, settings: KafkaSettings, specs: list[LogSpec], partitions: int, copies: int
) -> None:
    for spec in specs:
        await create_topic(brokers, _topic(settings, spec, partitions, copies))


async def create_logs(
    brokers: Brokers, settings: KafkaSettings, before_creating: Callable[[], None] = lambda: None
) -> None:
    """`before_creating` is called if there is no install yet, and may refuse to make one."""
    existing, broker_count = await _existing(brokers)
    if not broker_count:
        raise Unavailable("Kafka has no broker in service yet")
    missing = [spec for spec in log.ALL_LOGS if topic_name(settings, spec) not in existing]
    installed = topic_name(settings, INSTALL) in existing
    if not installed:
        before_creating()
    if installed and (lost := [topic_name(settings, spec) for spec in missing if spec.partitioned]):
        # Offsets would start again at 0, and every reader would drop new records as ones that it has passed.
        message = f"{lost[0]} was deleted: back up, delete every {settings.prefix}.* topic, and restore"
        raise InputError(message, code="damaged_log")
    partitions = existing.get(topic_name(settings, log.SUBMISSIONS), settings.partitions)
    copies = settings.replication or min(3, broker_count)
    await _create(brokers, settings, missing, partitions, copies)
    await _create(brokers, settings, [] if installed else [INSTALL], partitions, copies)  # last, as the mark


async def lengthen_retention(brokers: Brokers, settings: KafkaSettings) -> None:
    """Never shorten it: one process started without the setting would delete what the others promise to keep."""
    for spec in log.ALL_LOGS:
        if spec.keep == "for the retention":
            await _lengthen(brokers, topic_name(settings, spec), milliseconds(settings.retention_seconds))


async def _lengthen(brokers: Brokers, topic: str, wanted: int) -> None:
    answer = await brokers.ask_any(DescribeConfigsRequest([(TOPIC, topic, None)]))
    [(error_code, reason, _, _, rows)] = answer.resources
    raise_for(error_code, topic, reason)
    if 0 <= next(int(value) for name, value, *_ in rows if name == "retention.ms") < wanted:
        # The request replaces all of a topic's own settings, so those that stay are sent too.
        own = {name: value for name, value, _, source, *_ in rows if source == _SET_ON_THE_TOPIC}
        changed = list((own | {"retention.ms": str(wanted)}).items())
        [(error_code, reason, _, _)] = (await brokers.ask_any(AlterConfigsRequest([(TOPIC, topic, changed)]))).resources
        raise_for(error_code, topic, reason)


async def check_settings(brokers: Brokers, settings: KafkaSettings) -> None:
    answer = await brokers.ask_any(MetadataRequest(None))
    specs = {topic_name(settings, spec): spec for spec in log.ALL_LOGS}
    topics = []
    for _, name, _, partitions in answer.topics:
        if name in specs and partitions:
            _, _, _, replicas, *_ = partitions[0]
            topics.append(_topic(settings, specs[name], len(partitions), len(replicas)))
    await warn_of_broken_promises(brokers, topics)


async def read_install(brokers: Brokers, writer: Writer, settings: KafkaSettings) -> Install:
    existing, _ = await _existing(brokers)
    if any(topic_name(settings, spec) not in existing for spec in (*log.ALL_LOGS, INSTALL)):
        raise Unavailable("Kafka is still making the logs")
    partitions = existing[topic_name(settings, log.SUBMISSIONS)]
    topic = topic_name(settings, INSTALL)
    reader = Reader(brokers, topic, 1)
    while not (entries := (await reader.read(0, 0))[0]):
        await writer.append(
            topic, 0, None, Install(identity=os.urandom(IDENTITY_BYTES), partitions=partitions).to_bytes()
        )
    try:
        install = Install.from_bytes(entries[0].value or b"")
    except InputError:
        raise InputError(
            f"{topic} was written by a newer likewire, or by something else", code="newer_format"
        ) from None
    for spec in log.ALL_LOGS:
        name = topic_name(settings, spec)
        expected = install.partitions if spec.partitioned else 1
        if existing[name] != expected:
            message = f"{name} has {existing[name]} partitions, not {expected}: they are fixed when an install is made"
            raise InputError(message, code="damaged_log")
    return install
