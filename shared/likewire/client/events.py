"""What a feed yields, and the server-sent events that carry it."""

from dataclasses import dataclass
from typing import NamedTuple

from likewire.errors import LikewireError
from likewire.messages.pages import Notification


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """Nothing before this cursor is unread."""

    cursor: str


@dataclass(frozen=True, slots=True)
class Gap:
    """Documents expired before they were read. The feed goes on from the oldest that is kept."""

    cursor: str | None = None


Event = Notification | Heartbeat | Gap


class FeedGap(LikewireError):
    code = "gap"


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
