"""The one interface behind which SQLite and Kafka both stand, and the list of logs.

Any call may raise `Unavailable`, and does so within seconds. An append that raised may still have landed.
`follow`, `run_stage` and `share` ride out outages by themselves.
"""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from typing import Literal, NamedTuple, Protocol

from likewire.errors import InputError

# A request's body, with room for what the stages add. With its key and framing it fits a managed Kafka's 8 MiB.
RECORD_BYTES = (8 << 20) - (64 << 10)


class LogSpec(NamedTuple):
    name: str
    keep: Literal["until erased", "for the retention", "latest of each key", "briefly"]
    partitioned: bool = False


SUBMISSIONS = LogSpec("submissions", "until erased", partitioned=True)
CODES = LogSpec("codes", "until erased", partitioned=True)
EXTENDED = LogSpec("extended", "for the retention", partitioned=True)
MATCHES = LogSpec("matches", "for the retention")
VERSIONS = LogSpec("versions", "latest of each key")
TOKENS = LogSpec("tokens", "latest of each key")
SUBSCRIPTIONS = LogSpec("subscriptions", "latest of each key")
MODELS = LogSpec("models", "latest of each key")
MODEL_PIECES = LogSpec("model-pieces", "latest of each key")
STREAMS = LogSpec("streams", "latest of each key")
RENEWALS = LogSpec("renewals", "briefly")
DELIVERIES = LogSpec("deliveries", "latest of each key")
READ_POSITIONS = LogSpec("read-positions", "latest of each key")
DEAD_LETTERS = LogSpec("dead-letters", "latest of each key")
REPLICAS = LogSpec("replicas", "briefly")
TRANSFERS = LogSpec("transfers", "briefly")
WEBFEEDS = LogSpec("webfeeds", "latest of each key")
WEBFEED_STATES = LogSpec("webfeed-states", "latest of each key")
WEBFEED_STORIES = LogSpec("webfeed-stories", "latest of each key")
ALL_LOGS = (
    SUBMISSIONS, CODES, EXTENDED, TOKENS, SUBSCRIPTIONS, MODELS, MODEL_PIECES, STREAMS, RENEWALS, DELIVERIES,
    DEAD_LETTERS, REPLICAS, TRANSFERS, WEBFEEDS, WEBFEED_STATES, WEBFEED_STORIES, MATCHES, VERSIONS, READ_POSITIONS,
)  # fmt: skip

BRIEFLY_SECONDS = 120
TOMBSTONE_SECONDS = 7 * 86_400  # how long a compacted log remembers a deletion


class Entry(NamedTuple):
    partition: int
    offset: int
    at: int  # when the log took it, in milliseconds since 1970
    key: bytes | None
    value: bytes | None  # None deletes the key; b"" is a filler, which holds nothing but has an origin


class Fetched(NamedTuple):
    entries: list[Entry]
    positions: list[int]  # the next offset of each partition, which compaction may put past the last entry


class Stage(NamedTuple):
    """One out for one in: `process` returns a value for each entry, bound for the same partition of `sink`.

    `process` retries passing faults itself. If it raises, nothing of that batch is committed and the stage ends.
    """

    name: str
    source: LogSpec
    sink: LogSpec
    process: Callable[[list[Entry]], Awaitable[list[bytes]]]
    linger_seconds: float = 0  # for which Kafka gathers the batch that follows another, unless it fills sooner


def refuse_newer(error: InputError, log: str) -> None:
    """A later release's record is no bad one, and to skip it would lose it. So the service stops until upgraded."""
    if error.code == "newer_format":
        raise InputError(f"cannot read the {log} log: {error}", code=error.code)


def refuse_ahead(positions: Sequence[int], ends: Sequence[int], log: str) -> None:
    """A local copy that has read past the end of its log would drop whatever is written next."""
    if any(position > end for position, end in zip(positions, ends, strict=True)):
        raise InputError(
            f"the {log} log is older than this server's copy of it, as after restoring its files. "
            "Bring the newer log back; or, to go on from what it holds, delete archive/ and copies/ in the data folder",
            code="damaged_data",
        )


class Log(Protocol):
    partitions: int

    def partition_of(self, key: bytes | None) -> int: ...

    async def append(self, value: bytes | None, *, key: bytes | None = None, partition: int | None = None) -> int:
        """The record's offset, once it is durable. With no partition given, the key chooses one."""

    async def starts(self) -> list[int]:
        """Each partition's first offset that can still be read."""

    async def ends(self) -> list[int]:
        """Each partition's next offset: past every append that returned, anywhere, before this call began.

        Calls at the same time share one request.
        """

    def follow(self, positions: Sequence[int]) -> AsyncGenerator[Fetched, None]:
        """Everything from these offsets on (from the start, where that is later), for ever.

        It yields whenever the positions move, even with no entries.
        """

    async def erase(self, before: Sequence[int]) -> None:
        """Drop the records before these offsets. If called every few seconds, their bytes leave the disk within a
        minute or two, on an idle log too. It may append fillers to that end."""


class Logs(Protocol):
    identity: bytes  # made when the logs are, so that a cursor of other logs is known as such

    def __getitem__(self, spec: LogSpec) -> Log: ...

    async def run_stage(self, stage: Stage) -> None:
        """Process this replica's share of the source, at least once and in order, until cancelled."""

    async def committed(self, stage: Stage) -> list[int]:
        """The offsets of the source before which the stage's output is durable."""

    def share(self, group: str) -> AsyncGenerator[Callable[[str], bool], None]:
        """Share out keys among the replicas that call this. Yields "is this key mine?" at each change of members.

        Owners may overlap for a moment, but every key soon has one.
        """
