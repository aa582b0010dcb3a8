"""The records of the compacted logs. Each has a key, and a scope by which it is listed."""

import json
import zlib
from typing import Any, Literal

from pydantic import StrictBytes

from likewire.messages.schema import Name, Record, Role


class Keyed(Record):
    @property
    def key(self) -> str:
        raise NotImplementedError

    @property
    def scope(self) -> str:
        return self.key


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

    @property
    def key(self) -> str:
        return self.id

    @property
    def scope(self) -> str:
        return f"{self.space}/{self.principal}/"

    def opened_profile(self) -> dict[str, Any]:
        profile: dict[str, Any] = json.loads(zlib.decompress(self.profile))
        return profile


class ModelEntry(Keyed):
    """A model of a space. Under the name `current` stands a copy of the active one's entry, so that activating is
    one write; under `configured`, of the one that the `model` setting last named."""

    name: str
    id: str
    space: Name
    retired: bool = False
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
    """A stretch of a model's file, small enough for one request to Kafka."""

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
