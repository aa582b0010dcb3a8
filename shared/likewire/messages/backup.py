"""A backup's file: a head, records of the control logs, and a SHA-256 of all that, so that a cut file is known.

Each of these is a frame: its size (u32, little-endian), then msgpack.
"""

from collections.abc import Iterator
from hashlib import sha256
from typing import BinaryIO, Literal

from pydantic import Field, StrictBytes

from likewire import limits
from likewire.errors import InputError
from likewire.messages.control import Keyed, ModelEntry, ModelPiece, Subscription, Token
from likewire.messages.packing import pack, unpack
from likewire.messages.schema import Message
from likewire.messages.webfeeds import WebFeed, WebFeedState, WebFeedStories

LogName = Literal["model-pieces", "models", "tokens", "subscriptions", "webfeed-stories", "webfeed-states", "webfeeds"]
KINDS: dict[str, type[Keyed]] = {
    "model-pieces": ModelPiece,
    "models": ModelEntry,
    "tokens": Token,
    "subscriptions": Subscription,
    "webfeed-stories": WebFeedStories,
    "webfeed-states": WebFeedState,
    "webfeeds": WebFeed,
}
_HEAD = ["likewire backup", 3]  # in format 1, webhooks' urls and secrets are in clear; format 3 adds web feeds


class Restoration(Message):
    records: list[tuple[LogName, StrictBytes]]
    key: str | None = Field(None, repr=False)
    """The secrets key of the install that made the backup, if it is not this one's."""
    check_only: bool = False
    """Write nothing, but refuse if a secret cannot be decrypted. Otherwise it is stored as it is."""


class BackupWriter:
    def __init__(self) -> None:
        self._hash = sha256()

    def _frame(self, value: object) -> bytes:
        packed = pack(value)
        self._hash.update(packed)
        return len(packed).to_bytes(4, "little") + packed

    def start(self) -> bytes:
        return self._frame(_HEAD)

    def add(self, record: Keyed) -> bytes:
        return self._frame([next(name for name, kind in KINDS.items() if isinstance(record, kind)), record.to_bytes()])

    def end(self) -> bytes:
        return self._frame(["sha256", self._hash.digest()])


def read_backup(file: BinaryIO) -> Iterator[tuple[str, bytes]]:
    """Each record with its log's name. Damage may show only at the end, so read it through before acting on it."""
    damaged = InputError("the backup is cut short or damaged", code="damaged_backup")
    running = sha256()

    def frame() -> tuple[list[object], bytes]:
        size = int.from_bytes(file.read(4), "little")
        before = running.digest()
        running.update(packed := file.read(min(size, limits.BODY_BYTES.most)))
        try:
            value = unpack(packed)
        except InputError:
            raise damaged from None
        if not isinstance(value, list) or len(value) != 2 or len(packed) != size:
            raise damaged
        return value, before

    try:
        head, _ = frame()
    except InputError:
        head = [None, None]
    if head[0] != _HEAD[0]:
        raise InputError("this is no likewire backup", code="damaged_backup")
    if head[1] not in (1, 2, _HEAD[1]):
        raise InputError(f"the backup has format {head[1]}; this likewire reads format {_HEAD[1]}", code="newer_format")
    while True:
        (name, value), before = frame()
        if [name, value] == ["sha256", before] and not file.read(1):
            return
        if not isinstance(name, str) or name not in KINDS or not isinstance(value, bytes):
            raise damaged
        yield name, value
