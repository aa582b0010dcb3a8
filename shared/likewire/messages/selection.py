"""The calls that cascade selection answers. They pass between services, and are never stored.

The name of a request's class is its route, so it cannot change.
"""

from typing import Any, Protocol

from pydantic import SkipValidation

from likewire.messages.cursor import Positions
from likewire.messages.packing import pack
from likewire.messages.pages import PublishedBatch
from likewire.messages.records import Submission
from likewire.messages.schema import Message

Match = tuple[int, int, bytes]
"""Partition, position, and the notification as JSON, less its cursor."""


class ReadRequest(Message):
    after: Positions
    limit: int
    wait: float = 0
    """Seconds to wait for the replica to reach `barrier` or, with none, to hold anything past `after`."""
    barrier: Positions | None = None


class ReadProgress(Message):
    positions: Positions
    more: bool
    """The archive holds more already."""
    floor: Positions | None = None
    """If anything past `after` is no longer kept: where the kept part begins."""


class Select(ReadRequest):
    """Asks for a page of a feed."""

    subscription: str


class Selected(ReadProgress):
    matches: list[Match] = []  # noqa: RUF012 (pydantic copies it)
    gone: bool = False
    """The subscription no longer exists."""


Join = tuple[int, str, str, Positions]
"""A reader's ticket, its subscription and space, and how far it has read."""


class Listen(Message):
    """Asks for the news of a set of subscriptions, which the replica keeps between calls."""

    group: str
    turn: int
    """The group's calls so far. A replica that counts otherwise answers `lost`."""
    leaving: list[str]
    joining: list[Join]
    wait: float


class News(Message):
    """Of one space's listeners. Its fields count in this order."""

    space: str
    gone: list[str]
    """Subscriptions that no longer exist."""
    behind: list[str]
    """Subscriptions that have been dropped from the group. Their readers must read pages, and join again."""
    refused: list[int]
    """The tickets of readers who must do so too."""
    joined: list[int]
    """The tickets of readers for whom this and later news leave nothing out."""
    matches: SkipValidation[dict[str, list[Match]]] = {}  # noqa: RUF012 (checking them took a twelfth of a notifier)
    through: list[Positions] | None = None
    """For each shard, how far all its matches have been told. Absent while more wait."""
    oldest: int | None = None
    """When the first of the matches was published, in milliseconds since 1970."""


class Heard(Message):
    news: list[News] = []  # noqa: RUF012
    stirred: bool = False
    """Something has matched since the last answer, if only for subscriptions outside the group."""
    lost: bool = False

    def to_bytes(self) -> bytes:
        """With no copy made of every match."""
        return pack(vars(self) | {"news": list(map(vars, self.news))})


class Browse(ReadRequest):
    space: str
    principal: str = ""
    """Whose turn the work takes."""
    newest: int | None = None
    """Begin about this many documents before the end, in place of `after`."""


class Browsed(ReadProgress):
    batches: list[PublishedBatch]


class Preview(Message):
    space: str
    principal: str
    profile: dict[str, Any]


class Previewed(Message):
    matches: list[Match]
    scanned: int


class Census(Message):
    """Asks for a space's traffic. A request's class names its route, which replicas of other releases call."""

    space: str


class Traffic(Message):
    """A space's last hour, by the minute, oldest first."""

    documents: list[int]
    code_bytes: list[int]


class ArchiveRequest(Message):
    space: str
    wait: float
    """Seconds to wait for the archive."""


class Sample(ArchiveRequest):
    model: str
    arriving: list[Submission]
    """Batches that count as newer than all that is archived, oldest first."""
    barrier: Positions | None = None
    """What the archive should have reached. One that is further behind than `wait` answers all the same."""


class Sampled(Message):
    codes: list[bytes]


class Stamps(ArchiveRequest):
    streams: list[str]
    barrier: Positions


class Stamped(Message):
    unused: list[str]
    """Those of the streams that no retained batch names."""


class Progress(ArchiveRequest):
    """How far the archive has come, once that partition has reached the position or the wait is over."""

    partition: int
    position: int


class Progressed(Message):
    positions: Positions


class Lookup(ArchiveRequest):
    notification: str
    barrier: Positions


class FoundCode(Message):
    model: str | None = None
    """Absent if the space has no such live document."""
    code: bytes = b""


class ListPublished(ArchiveRequest):
    publisher: str
    barrier: Positions
    limit: int = 1
    before: int = 1 << 62
    """Only documents at earlier positions."""
    documents: list[tuple[str, str]] | None = None
    """Sources and ids: all of these that are live, in place of a page."""


class Published(Message):
    batches: list[PublishedBatch]
    next: int | None = None


class Search(ArchiveRequest):
    principal: str
    profile: dict[str, Any]
    limit: int
    barrier: Positions


class Searched(Message):
    items: list[bytes]
    """In JSON, the best first."""
    scanned: int


BACKFILL_SECONDS = 5  # that one count, or one page of the inbox, may search for


class ReadFeeds(ArchiveRequest):
    """Once `wait` is over, what has been matched so far counts."""

    principal: str
    """Whose turn the work takes."""
    feeds: list[tuple[str, Positions]]
    """Subscriptions, and where to begin in each."""
    barrier: Positions


class CountUnread(ReadFeeds):
    pass


class Counted(Message):
    counts: dict[str, int]
    """By subscription. One that cannot be told yet is left out."""


class ListInbox(ReadFeeds):
    limit: int
    before: Positions | None = None
    read: dict[str, Positions] | None = None
    """Each subscription's read position, to list only what lies past one of those."""


InboxDocument = tuple[int, int, list[tuple[str, bytes]]]
"""Partition, position, and each subscription that matched it, with its notification as in `Match`."""


class InboxListed(Message):
    before: Positions
    documents: list[InboxDocument]
    next: Positions | None = None


class ListWithdrawals(ArchiveRequest):
    after: Positions
    barrier: Positions
    hold: float
    """Seconds to hold back an empty answer."""


class Withdrawn(Message):
    items: list[tuple[bytes, int]]
    """Each document's key, and the revision of its withdrawal."""
    positions: Positions


class Selection(Protocol):
    """Every call only reads, and any replica can answer it. Each may raise `Unavailable`."""

    async def select(self, request: Select) -> Selected: ...

    async def count_unread(self, request: CountUnread) -> Counted: ...

    async def inbox(self, request: ListInbox) -> InboxListed: ...

    async def withdrawals(self, request: ListWithdrawals) -> Withdrawn: ...

    async def listen(self, request: Listen) -> Heard: ...

    async def browse(self, request: Browse) -> Browsed: ...

    async def preview(self, request: Preview) -> Previewed: ...

    async def traffic(self, request: Census) -> Traffic: ...

    async def sample(self, request: Sample) -> Sampled: ...

    async def stamps(self, request: Stamps) -> Stamped: ...

    async def published(self, request: ListPublished) -> Published: ...

    async def search(self, request: Search) -> Searched: ...

    async def progress(self, request: Progress) -> Progressed: ...

    async def look_up(self, request: Lookup) -> FoundCode: ...
