"""The records of the compacted logs. Each has a key, and a scope by which it is listed."""

import json
import zlib
from typing import Any, Final, Literal, Self

from pydantic import Field, StrictBytes

from likewire.messages.cursor import Positions
from likewire.messages.delivery import AtomKey, Target
from likewire.messages.schema import Name, Record, Role

SUBSCRIPTION_FORMAT: Final = 3
CHECKPOINT_FORMAT: Final = 2
ALL_SUBSCRIPTIONS = "*"


class Keyed(Record):
    @property
    def key(self) -> str:
        raise NotImplementedError

    @property
    def scope(self) -> str:
        return self.key

    @property
    def flagged(self) -> bool:
        """Whether it is among the few that a table can list without reading the rest."""
        return False

    def at_offset(self, offset: int) -> Self:
        """As a copy of its log holds it."""
        return self


class Token(Keyed):
    id: str
    sha256: StrictBytes
    """The token itself is never stored."""
    principal: Name
    roles: list[Role]
    space: Name
    created_at: int

    @property
    def key(self) -> str:
        return self.id

    @property
    def scope(self) -> str:
        return f"{self.space}/"


class Subscription(Keyed):
    v: Literal[1, 2, 3] = SUBSCRIPTION_FORMAT  # type: ignore[assignment]
    """In format 1 a webhook's url and secret are in clear."""
    id: str
    space: Name
    principal: Name
    name: str | None = None
    created_at: int
    start: str | None = None
    """The cursor at which its feed begins. Absent if it begins at the oldest document kept."""
    profile: StrictBytes
    """JSON, compressed by zlib."""
    model: str
    """The id of the model that the profile was made under."""
    interests: list[dict[str, str | list[str]]]
    """Each one's name and first keywords, so that a listing opens no profile."""
    languages: list[str] = Field(default_factory=list)
    """Those of the profile, likewise."""
    deliver: Target | None = None
    atom: AtomKey | None = None

    @property
    def key(self) -> str:
        return self.id

    @property
    def scope(self) -> str:
        return f"{self.space}/{self.principal}/"

    @property
    def flagged(self) -> bool:
        return self.deliver is not None

    def opened_profile(self) -> dict[str, Any]:
        profile: dict[str, Any] = json.loads(zlib.decompress(self.profile))
        return profile


class Checkpoint(Keyed):
    """How far a subscription has been pushed. Times are in milliseconds since 1970."""

    v: Literal[1, 2] = CHECKPOINT_FORMAT  # type: ignore[assignment]
    subscription: str
    target: str
    """The id of the subscription's target. A checkpoint of any other counts for nothing."""
    cursor: str
    """The receiver has taken everything before it."""
    delivered: int = 0
    delivered_at: int | None = None
    gaps: int = 0
    gap_after: str | None = None
    """The cursor after which the last gap was reported."""
    digest_since: int | None = None
    """When the next digest began to gather."""
    digest_through: str | None = None
    """Where a digest ends that may have been sent, so that it is sent again as the same message."""
    digest_sent: tuple[float, str] | None = None
    """Of a digest that takes several messages, the rank of the last notification that the receiver has taken."""
    failures: int = 0
    """Attempts that have failed since the last success."""
    failed_at: int | None = None
    error: str | None = None
    retry_at: int | None = None
    """After a failure, absent if the receiver asked for no more."""
    changed_at: int
    """The target's own, as it was at the last attempt."""

    @property
    def key(self) -> str:
        return self.subscription


class ReadPosition(Keyed):
    """Some subscriptions of one principal have been read at least this far."""

    space: Name
    principal: Name
    name: str
    """A subscription's id, or `ALL_SUBSCRIPTIONS`."""
    nonce: str
    subscriptions: dict[str, int]
    """Each one's id and `created_at`: an id comes back if its `Idempotency-Key` does."""
    positions: Positions

    @property
    def key(self) -> str:
        return self.scope + self.nonce

    @property
    def scope(self) -> str:
        return f"{self.space}/{self.principal}/{self.name}/"


class ModelEntry(Keyed):
    """A model of a space. Under the name `current` stands a copy of the active one's entry, so that activating is
    one write; under `configured`, of the one that the `model` setting last named."""

    name: str
    id: str
    space: Name
    retired: bool = False
    was_active: bool = False
    method: str
    language: str
    budget: int
    topics: int
    parent: str | None = None
    size: int
    pieces: int
    pushed_at: int

    @property
    def key(self) -> str:
        return f"{self.space}/{self.name}"


class ModelPiece(Keyed):
    """A slice of a model's file, small enough for one request to Kafka."""

    space: Name
    model: str
    number: int
    data: StrictBytes

    @property
    def key(self) -> str:
        return f"{self.space}/{self.model}/{self.number}"


class DeadLetter(Keyed):
    service: Literal["topic-identification", "document-extension", "cascade-selection"]
    log: str
    partition: int
    offset: int
    noted_at: int
    reason: str
    space: Name | None = None
    submission: StrictBytes | None = None
    """What to send again, ranked by its first origin. Absent if the record was unreadable or held text."""
    unreadable: StrictBytes | None = None
    """The record as it came, if it was no submission and may not hold text."""

    @property
    def key(self) -> str:
        return f"{self.log}-{self.partition}-{self.offset}"

    @property
    def scope(self) -> str:
        return f"{self.service}/{self.noted_at:015d}"
