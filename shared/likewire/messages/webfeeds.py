"""What is kept of a web feed between two looks at it."""

from pydantic import StrictBytes

from likewire.messages.schema import Message, Record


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
