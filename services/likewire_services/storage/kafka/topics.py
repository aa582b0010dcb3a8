"""Making a Kafka topic with as many of its settings as the brokers allow, and reading its settings back.

Managed brokers refuse some settings and ignore others. So each setting carries the promise that rests on it.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import structlog
from aiokafka import errors
from aiokafka.protocol.admin import CreateTopicsRequest, DescribeConfigsRequest

from likewire.errors import InputError, Unavailable
from likewire_services.storage.kafka.brokers import Brokers
from likewire_services.storage.kafka.connection import REQUEST_SECONDS

log = structlog.get_logger()

TOPIC = 2  # Kafka's number for this kind of resource
_REFUSALS = (errors.PolicyViolationError.errno, errors.InvalidConfigurationError.errno)


def at_least(actual: str, wanted: str) -> bool:
    """Kafka writes "no limit" as -1."""
    return int(actual) < 0 or 0 <= int(wanted) <= int(actual)


def at_most(actual: str, wanted: str) -> bool:
    return 0 <= int(actual) <= int(wanted)


class TopicSetting(NamedTuple):
    name: str
    value: object
    promise: str
    suffices: Callable[[str, str], bool] = operator.eq  # given the topic's value and ours
    required: bool = False  # no topic is made without it
    fallbacks: tuple[object, ...] = ()  # what to ask for in turn if the value is refused


class TopicSpec(NamedTuple):
    name: str
    partitions: int
    copies: int
    settings: Sequence[TopicSetting]


def majority_of(copies: int) -> TopicSetting:
    promise = "an acknowledged write outlasts the loss of a broker"
    return TopicSetting("min.insync.replicas", copies // 2 + 1, promise, at_least)


def raise_for(error_code: int, topic: str, reason: str | None) -> None:
    fault = errors.for_code(error_code)
    if fault in (errors.NoError, errors.TopicAlreadyExistsError):
        return
    message = f"Kafka cannot set up {topic}: {reason or fault.__name__}"
    # Too few brokers for the replication: the others may be starting.
    if fault.retriable or fault is errors.InvalidReplicationFactorError:
        raise Unavailable(message)
    raise InputError(message, code="invalid_setting")


async def _request(brokers: Brokers, topic: TopicSpec, values: dict[str, object], *, validate_only: bool) -> str | None:
    """The brokers' reason, if they refuse these values."""
    configs = [(name, str(value)) for name, value in values.items()]
    wanted: Any = (topic.name, topic.partitions, topic.copies, [], configs)
    answer = await brokers.ask_any(CreateTopicsRequest([wanted], 1000 * (REQUEST_SECONDS - 1), validate_only))
    [(_, error_code, reason)] = answer.topic_errors
    if error_code in _REFUSALS:
        return str(reason or errors.for_code(error_code).__name__)
    raise_for(error_code, topic.name, reason)
    return None


async def _allowed_values(brokers: Brokers, topic: TopicSpec) -> dict[str, object]:
    """Found by trying each setting, since every vendor words its refusals differently."""
    allowed: dict[str, object] = {}
    for setting in topic.settings:
        for value in (setting.value, *setting.fallbacks):
            refusal = await _request(brokers, topic, allowed | {setting.name: value}, validate_only=True)
            if refusal is None:
                allowed[setting.name] = value
                break
            if setting.required:
                message = f"Kafka refuses {setting.name}={value} for {topic.name} ({refusal})"
                raise InputError(f"{message}. It is needed so that {setting.promise}", code="invalid_setting")
            log.info("Kafka refuses a topic setting", topic=topic.name, setting=setting.name, reason=refusal)
    return allowed


async def create_topic(brokers: Brokers, topic: TopicSpec) -> None:
    """One that exists is left as it is."""
    refusal = await _request(brokers, topic, {each.name: each.value for each in topic.settings}, validate_only=False)
    # If a topic with no settings is refused too, the cause is its name, partitions or copies.
    if refusal and not await _request(brokers, topic, {}, validate_only=True):
        refusal = await _request(brokers, topic, await _allowed_values(brokers, topic), validate_only=False)
    if refusal:
        raise InputError(f"Kafka cannot set up {topic.name}: {refusal}", code="invalid_setting")


async def warn_of_broken_promises(brokers: Brokers, topics: Sequence[TopicSpec]) -> None:
    """One warning for each setting that falls short. What the brokers do not report cannot be judged."""
    answer = await brokers.ask_any(DescribeConfigsRequest([(TOPIC, topic.name, None) for topic in topics]))
    reported = {(topic, name): value for *_, topic, rows in answer.resources for name, value, *_ in rows}
    short: dict[tuple[str, str, str, str], list[str]] = {}
    for topic in topics:
        for setting in topic.settings:
            actual = reported.get((topic.name, setting.name))
            wanted = str(setting.value)
            if actual is not None and not setting.suffices(actual, wanted):
                short.setdefault((setting.promise, setting.name, actual, wanted), []).append(topic.name)
    for (promise, name, actual, wanted), names in short.items():
        log.warning(f"cannot promise that {promise}", setting=name, actual=actual, wanted=wanted, topics=names)
