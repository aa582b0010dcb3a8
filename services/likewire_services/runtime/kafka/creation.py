"""Making an install's logs. Any number of services may do so at once: Kafka lets one of them win each step."""

import os
from typing import Any

from aiokafka import errors
from aiokafka.protocol.admin import AlterConfigsRequest, CreateTopicsRequest, DescribeConfigsRequest
from aiokafka.protocol.metadata import MetadataRequest
from pydantic import StrictBytes

from likewire.errors import InputError, Unavailable
from likewire.messages.cursor import IDENTITY_BYTES
from likewire.messages.schema import Record
from likewire_services.runtime import log
from likewire_services.runtime.kafka.brokers import Brokers
from likewire_services.runtime.kafka.connection import REQUEST_SECONDS
from likewire_services.runtime.kafka.reading import Reader
from likewire_services.runtime.kafka.writing import MESSAGE_BYTES, Writer
from likewire_services.runtime.log import LogSpec
from likewire_services.runtime.settings import Settings

INSTALL = LogSpec("install", "until erased")  # and it never is
SEGMENT_SECONDS = 30  # of the logs that are erased: bytes leave the disk only with their whole segment
_HOUR, _DAY = 3600, 86_400
_TOPIC, _SET_ON_THE_TOPIC = 2, 1  # Kafka's numbers for a kind of resource, and for where a setting comes from


class Install(Record):
    """Whoever finds the install's log empty appends one of these. The first is the one that counts."""

    identity: StrictBytes
    partitions: int


def topic_name(settings: Settings, spec: LogSpec) -> str:
    return f"{settings.prefix}.{spec.name}"


def _ms(seconds: float) -> int:
    return round(1000 * seconds)


def topic_settings(spec: LogSpec, retention_seconds: float, replication: int) -> dict[str, str]:
    """Everything that exactness rests on is stated, so that no broker's defaults can undo it."""
    chosen: dict[str, object] = {
        "cleanup.policy": "delete",
        "retention.ms": -1,
        "retention.bytes": -1,
        "min.insync.replicas": replication // 2 + 1,
        "unclean.leader.election.enable": "false",
        "max.message.bytes": MESSAGE_BYTES,
        "message.timestamp.type": "LogAppendTime",
        "segment.index.bytes": 1 << 20,
        "segment.ms": _ms(_HOUR),
        "file.delete.delay.ms": 1000,
    }
    if spec.keep == "until erased":
        chosen["segment.ms"] = _ms(SEGMENT_SECONDS)
    elif spec.keep == "for the retention":
        chosen["retention.ms"] = _ms(retention_seconds)
    elif spec.keep == "briefly":
        chosen["retention.ms"] = chosen["segment.ms"] = _ms(log.BRIEFLY_SECONDS)
    else:
        chosen["cleanup.policy"] = "compact"
        chosen["delete.retention.ms"] = _ms(log.TOMBSTONE_SECONDS)
        chosen["max.compaction.lag.ms"] = _ms(_DAY)
    if replication == 1 and spec.keep != "briefly":
        chosen["flush.messages"] = 1  # with no second copy, only the disk makes a write outlast a power cut
    return {name: str(value) for name, value in chosen.items()}


async def _existing(brokers: Brokers) -> tuple[dict[str, int], int]:
    """Each topic's partitions, and the number of brokers. It asks for all: naming a topic could create it."""
    answer = await brokers.ask_any(MetadataRequest(None))
    return {name: len(partitions) for _, name, _, partitions in answer.topics}, len(answer.brokers)


def _raise_for(error_code: int, topic: str, reason: str | None) -> None:
    fault = errors.for_code(error_code)
    if fault in (errors.NoError, errors.TopicAlreadyExistsError):
        return
    message = f"Kafka cannot set up {topic}: {reason or fault.__name__}"
    # Too few brokers for the replication: the others may be starting.
    if fault.retriable or fault is errors.InvalidReplicationFactorError:
        raise Unavailable(message)
    raise InputError(message, code="invalid_setting")


async def _create(brokers: Brokers, settings: Settings, specs: list[LogSpec], partitions: int, copies: int) -> None:
    topics: list[Any] = [
        (
            topic_name(settings, spec),
            partitions if spec.partitioned else 1,
            copies,
            [],
            list(topic_settings(spec, settings.retention_seconds, copies).items()),
        )
        for spec in specs
    ]
    if topics:
        answer = await brokers.ask_any(CreateTopicsRequest(topics, 1000 * (REQUEST_SECONDS - 1), False))
        for topic, error_code, reason in answer.topic_errors:
            _raise_for(error_code, topic, reason)


async def create_logs(brokers: Brokers, settings: Settings) -> None:
    existing, broker_count = await _existing(brokers)
    if not broker_count:
        raise Unavailable("Kafka has no broker in service yet")
    missing = [spec for spec in log.ALL_LOGS if topic_name(settings, spec) not in existing]
    installed = topic_name(settings, INSTALL) in existing
    if installed and (lost := [topic_name(settings, spec) for spec in missing if spec.partitioned]):
        # Offsets would start again at 0, and every reader would drop new records as ones that it has passed.
        message = f"{lost[0]} was deleted: back up, delete every {settings.prefix}.* topic, and restore"
        raise InputError(message, code="damaged_log")
    partitions = existing.get(topic_name(settings, log.SUBMISSIONS), settings.partitions)
    copies = settings.replication or min(3, broker_count)
    await _create(brokers, settings, missing, partitions, copies)
    await _create(brokers, settings, [] if installed else [INSTALL], partitions, copies)  # last, as the mark


async def lengthen_retention(brokers: Brokers, settings: Settings) -> None:
    """Never shorten it: one process started without the setting would delete what the others promise to keep."""
    topic, wanted = topic_name(settings, log.EXTENDED), _ms(settings.retention_seconds)
    answer = await brokers.ask_any(DescribeConfigsRequest([(_TOPIC, topic, None)]))
    [(error_code, reason, _, _, rows)] = answer.resources
    _raise_for(error_code, topic, reason)
    if 0 <= next(int(value) for name, value, *_ in rows if name == "retention.ms") < wanted:
        # The request replaces all of a topic's own settings, so those that stay are sent too.
        own = {name: value for name, value, _, source, *_ in rows if source == _SET_ON_THE_TOPIC}
        changed = list((own | {"retention.ms": str(wanted)}).items())
        [(error_code, reason, _, _)] = (
            await brokers.ask_any(AlterConfigsRequest([(_TOPIC, topic, changed)]))
        ).resources
        _raise_for(error_code, topic, reason)


async def read_install(brokers: Brokers, writer: Writer, settings: Settings) -> Install:
    existing, _ = await _existing(brokers)
    if any(topic_name(settings, spec) not in existing for spec in (*log.ALL_LOGS, INSTALL)):
        raise Unavailable("Kafka is still making the logs")
    partitions, topic = existing[topic_name(settings, log.SUBMISSIONS)], topic_name(settings, INSTALL)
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
        name, expected = topic_name(settings, spec), install.partitions if spec.partitioned else 1
        if existing[name] != expected:
            message = f"{name} has {existing[name]} partitions, not {expected}: they are fixed when an install is made"
            raise InputError(message, code="damaged_log")
    return install
