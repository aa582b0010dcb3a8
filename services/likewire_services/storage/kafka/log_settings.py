"""The topic settings of each kind of log. Only what a promise rests on is asked for."""

from likewire_services.storage import log
from likewire_services.storage.kafka.topics import TopicSetting, at_least, at_most, majority_of
from likewire_services.storage.kafka.writing import MESSAGE_BYTES
from likewire_services.storage.log import LogSpec

SEGMENT_SECONDS = 30  # of the logs that are erased: bytes leave the disk only with their whole segment
_HOUR = 3600
_DAY = 86_400
_SEGMENT_FLOORS = (600, 4 * _HOUR)  # seconds, to ask for where the brokers refuse a shorter segment

_KEPT = "no record is dropped before its time"
_ERASED = "sent text leaves the brokers' disks within about a minute"
_COMPACTED = "what is deleted or replaced leaves the brokers' disks within about a day"


def milliseconds(seconds: float) -> int:
    return round(1000 * seconds)


def _segment(seconds: float, promise: str) -> TopicSetting:
    longer = tuple(milliseconds(floor) for floor in _SEGMENT_FLOORS if floor > seconds)
    return TopicSetting("segment.ms", milliseconds(seconds), promise, at_most, fallbacks=longer)


def _retention(policy: str, duration_ms: int = -1) -> list[TopicSetting]:
    settings = [TopicSetting("cleanup.policy", policy, _KEPT, required=True)]
    if policy == "delete":
        settings.append(TopicSetting("retention.ms", duration_ms, _KEPT, at_least, required=True))
        settings.append(TopicSetting("retention.bytes", -1, _KEPT, at_least, required=True))
    return settings


def _lifetime_settings(spec: LogSpec, retention_seconds: float) -> list[TopicSetting]:
    match spec.keep:
        case "until erased":
            return [
                *_retention("delete"),
                _segment(SEGMENT_SECONDS, _ERASED),
                TopicSetting("file.delete.delay.ms", 1000, _ERASED, at_most),
            ]
        case "for the retention":
            return [
                *_retention("delete", milliseconds(retention_seconds)),
                _segment(_HOUR, "expired codes leave the brokers' disks within about an hour"),
            ]
        case "briefly":
            return [
                *_retention("delete", milliseconds(log.BRIEFLY_SECONDS)),
                _segment(log.BRIEFLY_SECONDS, "a relayed file leaves the brokers' disks within minutes"),
            ]
        case "latest of each key":
            remembered = "a replica that was away for under a week learns of every deletion"
            return [
                *_retention("compact"),
                TopicSetting("delete.retention.ms", milliseconds(log.TOMBSTONE_SECONDS), remembered, at_least),
                TopicSetting("max.compaction.lag.ms", milliseconds(_DAY), _COMPACTED, at_most),
                _segment(_HOUR, _COMPACTED),
            ]


def topic_settings(spec: LogSpec, retention_seconds: float, copies: int) -> list[TopicSetting]:
    """Everything that exactness rests on is stated, so that no broker's defaults can undo it."""
    settings = [
        *_lifetime_settings(spec, retention_seconds),
        TopicSetting("max.message.bytes", MESSAGE_BYTES, "every request fits in a record", at_least, required=True),
        TopicSetting("message.timestamp.type", "LogAppendTime", "expiry trusts no writer's clock", required=True),
        majority_of(copies),
        TopicSetting("unclean.leader.election.enable", "false", "a copy that lacks acknowledged writes never leads"),
    ]
    if copies == 1 and spec.keep != "briefly":
        settings.append(TopicSetting("flush.messages", 1, "an acknowledged write outlasts a power cut", at_most))
    return settings
