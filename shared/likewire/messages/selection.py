"""The calls that cascade selection answers. They pass between services, and are never stored."""

from typing import Any, Protocol

from likewire.messages.cursor import Positions
from likewire.messages.pages import PublishedBatch
from likewire.messages.schema import Message

Match = tuple[int, int, bytes]
"""Partition, position, and the notification as JSON, less its cursor."""


class Reading(Message):
    after: Positions
    limit: int
    wait: float = 0
    """Seconds to wait for the archive to reach `barrier` or, with none, to hold anything past `after`."""
    barrier: Positions | None = None


class Progressed(Message):
    positions: Positions
    more: bool
    """The archive holds more already."""
    floors: dict[str, Positions] = {}  # noqa: RUF012 (pydantic copies it)
    """For each space in which documents past `after` have expired: where the kept ones begin."""


class Select(Reading):
    subscriptions: list[str]
    """Those to match; in a group, those that join it."""
    group: str | None = None
    """Names a set of subscriptions that the replica keeps between calls, and matches in one pass."""
    turn: int = 0
    """The group's calls so far. A replica that counts otherwise answers `lost`."""
    leaving: list[str] = []  # noqa: RUF012


class Selected(Progressed):
    matches: dict[str, list[Match]] = {}  # noqa: RUF012
    gone: list[str] = []  # noqa: RUF012
    """Subscriptions that no longer exist."""
    lost: bool = False
    oldest: int | None = None
    """When the first of the matches was published, in milliseconds since 1970."""


class Browse(Reading):
    space: str
    newest: int | None = None
    """Begin about this many documents before the end, in place of `after`."""


class Browsed(Progressed):
    batches: list[PublishedBatch]


class Preview(Message):
    space: str
    profile: dict[str, Any]


class Previewed(Message):
    matches: list[Match]
    scanned: int


class Census(Message):
    space: str


class Traffic(Message):
    """A space's last hour, by the minute, oldest first."""

    documents: list[int]
    code_bytes: list[int]


class Selection(Protocol):
    """Every call only reads, and any replica can answer it. Each may raise `Unavailable`."""

    async def select(self, request: Select) -> Selected: ...

    async def browse(self, request: Browse) -> Browsed: ...

    async def preview(self, request: Preview) -> Previewed: ...

    async def census(self, request: Census) -> Traffic: ...
