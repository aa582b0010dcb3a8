"""A shared file on its way from its owner to a subscriber, one piece for each request.

The subscriber pulls, so no one in between holds more than a piece, and a broken transfer goes on where it stopped.
"""

from typing import Annotated, Literal

from pydantic import Field, StrictBytes

from likewire import limits
from likewire.messages.pages import Answer
from likewire.messages.schema import Message, Name, Record

Ticket = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{16,64}$")]
_Size = Annotated[int, Field(ge=0, le=limits.FILE_BYTES.most)]


class Wanted(Message):
    """A subscriber's request for the piece of a document that begins at `offset`."""

    publisher: Name
    document: str = Field(min_length=1, max_length=limits.ID_BYTES.most)
    source: str | None = Field(None, max_length=limits.SOURCE_BYTES.most)
    transfer: Ticket
    """Chosen at random by the subscriber, and the same for all pieces of one transfer."""
    offset: _Size = 0


class Asked(Wanted, Answer):
    """A request as the owner sees it."""

    ticket: Ticket
    requester: Name


class Requests(Answer):
    items: list[Asked]


class Piece(Message):
    data: StrictBytes = Field(max_length=limits.PIECE_BYTES.most)
    size: _Size
    """Of the whole file."""
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    """Of the whole file."""
    ending: str = Field("", pattern=r"^(\.[A-Za-z0-9]{1,10}){0,2}$")
    """Such as `.pdf`. The rest of the file's name is not disclosed."""


class Reply(Message):
    """The owner's answer: a piece, or why there is none."""

    outcome: Piece | Literal["busy", "not_shared"]


class Relayed(Record):
    """A record of the transfers log: a request, or the reply to one."""

    space: Name
    publisher: Name
    ticket: Ticket
    asked: Asked | None = None
    reply: Reply | None = None
