"""The records by which a space's streams are asked for, kept and chosen."""

from pydantic import StrictBytes

from likewire.messages.control import Keyed
from likewire.messages.records import Submission
from likewire.messages.schema import ModelId, Name, Record


class StreamEntry(Keyed):
    """A stream of a space. Under the name `current/MODEL` stands that model's head, which says which one to use."""

    name: str
    id: str
    space: Name
    model: str
    data: StrictBytes | None = None
    """The stream's file. A head has none, and it alone has the fields below."""
    upcoming: str | None = None
    """The stream that takes over once every service has had time to learn it."""
    count: int = 0
    """The codes that had come when the newest stream was made. The next is due when as many have come again."""
    answered: int = -1
    """The offset of the last renewal that was taken."""
    changed_at: int = 0
    """In milliseconds since 1970."""

    @property
    def key(self) -> str:
        return f"{self.space}/{self.name}"

    @property
    def scope(self) -> str:
        return f"heads/{self.key}" if self.data is None else f"files/{self.space}/{self.model}/"

    @property
    def flagged(self) -> bool:
        return self.upcoming is not None


class Renewal(Record):
    """Document extension's word to the writer of streams that a space's codes have doubled."""

    space: Name
    model: ModelId
    count: int
    """The codes that have come in all."""
    arriving: list[Submission]
    """Codes and withdrawals that may not have reached the archive yet, oldest first."""
