"""What readers get: notifications, and pages of codes for matching on the device."""

from datetime import UTC, datetime

from pydantic import ConfigDict

from likewire.messages.batch import Batch
from likewire.messages.schema import Message

KEYWORDS_SHOWN = 8


def iso_time(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def reason_of(keywords: list[str], added: list[str], topics: list[str]) -> str:
    parts = [
        ", ".join(keywords[:KEYWORDS_SHOWN]),
        added and f"implied: {', '.join(added[:KEYWORDS_SHOWN])}",
        topics and f"topic {topics[0]}",
    ]
    return "; ".join(part for part in parts if part)


class Answer(Message):
    """A newer server may add fields."""

    model_config = ConfigDict(extra="ignore")


class Notification(Answer):
    id: str
    """The same for every revision of a document."""
    revision: int
    """Higher for each change of the document, though not by one."""
    cursor: str
    """Resume here to get exactly what follows."""
    document: str
    """The publisher's id for the document."""
    publisher: str
    published_at: str
    model: str
    code: str
    """In base64."""
    interest: str
    topics: list[str]
    keywords: list[str]
    """The document's keywords that the profile shares."""
    added: list[str]
    """Shared keywords that document extension added, and that the document may not hold."""
    score: float
    level: int
    language: str | None = None
    """That of the model, and so of the keywords."""
    stream: str | None = None
    """Under the general method: the stream that it was matched under."""
    source: str | None = None
    title: str | None = None
    url: str | None = None
    preview: str | None = None

    @property
    def language_note(self) -> str:
        """To follow where it is from. The text around it is English, so that goes without saying."""
        return "" if self.language in (None, "en") else f", language {self.language}"

    @property
    def reason(self) -> str:
        """Why it matched, in a line."""
        return reason_of(self.keywords, self.added, self.topics)


class InboxMatch(Answer):
    """A subscription that matched a document, and why."""

    id: str
    name: str | None
    subject: str
    cursor: str
    unread: bool
    score: float
    interest: str
    keywords: list[str]
    added: list[str]
    reason: str


class InboxItem(Notification):
    """The notification of a document's best match. Its cursor covers it and everything older."""

    unread: bool
    subscriptions: list[InboxMatch]
    """The best first."""


class InboxPage(Answer):
    items: list[InboxItem]
    next: str | None
    """Pass it as `before`. A short page need not be the last."""
    cursor: str
    """It covers the whole page, and nothing that has come since."""


class Withdrawal(Answer):
    id: str
    revision: int
    """It takes away the notifications of this `id` that have a lower one."""


class WithdrawalPage(Answer):
    items: list[Withdrawal]
    cursor: str


class FeedPage(Answer):
    items: list[Notification]
    """None means up to date."""
    cursor: str
    gap: bool = False
    """Unread documents have expired. The items go on from the oldest that is kept."""


class PublishedBatch(Batch):
    """The documents of one request that are neither withdrawn nor superseded."""

    model_config = ConfigDict(extra="ignore")

    publisher: str
    revision: int
    at: int
    """When they were published, in milliseconds since 1970."""
    stream: str | None = None
    """Under the general method: the stream that they are matched under."""


class PublishedDocument(Answer):
    """A document as its publisher last sent it."""

    document: str
    published_at: str
    model: str
    code: str
    """In base64."""
    keywords: list[str]
    """What the code discloses."""
    source: str | None = None
    title: str | None = None
    url: str | None = None
    preview: str | None = None


class PublishedPage(Answer):
    items: list[PublishedDocument]
    next: str | None = None


class CodePage(Answer):
    batches: list[PublishedBatch]
    """None means up to date."""
    cursor: str
    gap: bool = False
