"""What a feed yields, and the server-sent events that carry it."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from likewire.errors import LikewireError


class Notification(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)  # a newer server may say more

    id: str
    revision: int
    cursor: str
    document: str
    publisher: str
    interest: str
    topics: list[str]
    keywords: list[str]
    score: float
    level: int
    published_at: datetime
    added: list[str] = []
    model: str | None = None
    code: str | None = None
    source: str | None = None
    title: str | None = None
    url: str | None = None
    preview: str | None = None


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """The reader is up to date, as of this cursor."""

    cursor: str


@dataclass(frozen=True, slots=True)
class Gap:
    """Documents expired before they were read. The feed goes on from the oldest that is kept."""

    cursor: str | None = None


Event = Notification | Heartbeat | Gap


class FeedGap(LikewireError):
    code = "gap"


class Page(BaseModel):
    items: list[Notification]
    cursor: str
    gap: bool = False


class RawEvent(NamedTuple):
    kind: str
    id: str | None
    data: str


class EventParser:
    """Server-sent events from chunks cut anywhere. An event that the connection cuts short is never returned.

    It splits bytes, not text: a title may hold U+2028, which ends a line for `str.splitlines` but not for SSE.
    """

    def __init__(self) -> None:
        self._unfinished = bytearray()
        self._fields: list[tuple[str, str]] = []

    def feed(self, chunk: bytes) -> list[RawEvent]:
        self._unfinished += chunk
        if b"\n" not in chunk:
            return []
        *lines, self._unfinished = self._unfinished.split(b"\n")
        events = []
        for line in lines:
            name, colon, value = line.removesuffix(b"\r").decode(errors="replace").partition(":")
            if name:
                self._fields.append((name, value.removeprefix(" ")))
            elif not colon and self._fields:
                last = dict(self._fields)
                data = "\n".join(value for name, value in self._fields if name == "data")
                events.append(RawEvent(last.get("event", "message"), last.get("id"), data))
                self._fields = []
        return events


def interpret(raw: RawEvent) -> Event | None:
    if raw.kind == "gap":
        return Gap(raw.id)
    if raw.kind == "message" and raw.data:
        return Notification.model_validate_json(raw.data)
    return Heartbeat(raw.id) if raw.id else None
