"""What devices and servers keep of a web feed between two looks at it, and the requests about one."""

from typing import Self

from pydantic import StrictBool, StrictBytes, model_validator

from likewire.messages.control import Keyed
from likewire.messages.schema import Message, Name, Record


class Validators(Message):
    """By which the next request can tell that a feed has not changed."""

    location: str | None = None
    """Where a page or a permanent redirect said that the feed is. It may hold a secret."""
    etag: str | None = None
    modified: str | None = None
    digest: str | None = None
    """Of the body, for the servers that give neither of those."""


class DeviceMemory(Record):
    """What `publish --feed` keeps of one feed."""

    server: str
    stories: StrictBytes = b""
    held: int = 0
    """How many entries the feed had."""
    validators: Validators | None = None
    not_before: float = 0
    """The time that its `Retry-After` named."""


class _OfFeed(Keyed):
    space: Name
    id: str

    @property
    def key(self) -> str:
        return f"{self.space}/{self.id}"

    @property
    def scope(self) -> str:
        return f"{self.space}/"


class WebFeed(_OfFeed):
    """A feed that a space follows. Gateways write it. Times are in milliseconds since 1970, here and below."""

    principal: Name
    address: StrictBytes
    """Encrypted, since it may hold a password or a key."""
    title: str | None = None
    paused: bool = False
    created_at: int
    changed_at: int
    """A change asks for a look at once."""


class WebFeedState(_OfFeed):
    """How the last look went. The feed's collector writes it."""

    name: str | None = None
    changed_at: int = 0
    """The feed's own, as it was at the last look."""
    due_at: int | None = None
    """Absent once the feed is gone."""
    not_before: int = 0
    """The time that its `Retry-After` named."""
    succeeded_at: int | None = None
    failed_at: int | None = None
    error: str | None = None
    failures: int = 0
    """Since the last success."""
    count: int = 0
    """The stories published."""
    set_aside: int = 0
    """Those that were surely in a language that the space lacked."""
    sent: int = 0
    """The `serial` of the last stories whose news is in the log."""
    validators: StrictBytes | None = None
    """Encrypted, for the sake of their `location`."""
    turn_at: int | None = None
    """Set while its collector has, or asks for, the space's turn at telling what is news."""

    @property
    def flagged(self) -> bool:
        return self.turn_at is not None


class WebFeedStories(_OfFeed):
    """Written before the news among them is published, so that no other feed publishes it too."""

    name: str
    """The `source` of its documents. It never changes, since it is part of their identity."""
    serial: int
    stories: StrictBytes
    news: list[StrictBytes]
    """The ids of those to publish."""


class Following(Message):
    """Either the address of a feed, or of a page that names one; or the text of an OPML file."""

    url: str | None = None
    title: str | None = None
    """What alerts call the feed, in place of its own title."""
    opml: str | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.url is None) == (self.opml is None) or (self.title and self.opml):
            raise ValueError("give either url, perhaps with a title, or opml")
        return self


class Pausing(Message):
    paused: StrictBool
