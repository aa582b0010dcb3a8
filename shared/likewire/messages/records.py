"""The records that carry documents through the logs: submissions, then codes, then extended."""

from collections.abc import Sequence
from typing import Any, Final, Literal

from pydantic import Field, StrictBytes

from likewire.errors import InputError
from likewire.messages.batch import STRING_COLUMNS, Batch
from likewire.messages.packing import join_columns, pack_column
from likewire.messages.schema import Many, Name, Record

STAMPED_FORMAT: Final = 2
JOINED_FORMAT: Final = 2


class Submission(Batch, Record):
    """One request of one publisher. Its key in the log is `space/publisher`, so its requests stay in order."""

    v: Literal[1, 2] = 1  # type: ignore[assignment]
    """Format 2 adds `publishers`. A record with none is still written in format 1."""
    kind: Literal["codes", "texts", "withdrawals"]
    space: Name
    publisher: Name
    texts: Many[str] | None = None
    """For kind `texts`: one for each id. Topic identification turns them into codes."""
    digests: StrictBytes | None = None
    """Set by topic identification: a hash of each text, by which a resent one is known under any model."""
    rank: int | None = Field(None, ge=0, lt=1 << 53)
    """Set on a dead letter that is sent again: the offset at which it first came."""
    publishers: StrictBytes | None = None
    """Set by a gateway that joins the requests of several publishers: each item's. `publisher` is then the first."""

    @staticmethod
    def joined(parts: Sequence["Submission"]) -> "Submission":
        """Checked submissions of one space, kind and model, with no texts, whose keys have one partition."""
        first = parts[0]
        if len(parts) == 1:
            return first
        changes: dict[str, Any] = {
            name: join_columns([getattr(part, name) or pack_column(part.column(name)) for part in parts])
            for name in (*STRING_COLUMNS, "codes", "digests")
            if any(getattr(part, name) is not None for part in parts)
        }
        if any(part.versions for part in parts):
            changes["versions"] = [version for part in parts for version in part.versions or [None] * len(part)]
        if any(part.publisher != first.publisher for part in parts):
            changes["publishers"] = pack_column([name.encode() for part in parts for name in part.item_publishers()])
            changes["v"] = JOINED_FORMAT
        return first.model_copy(update=changes)

    def item_publishers(self) -> list[str]:
        if self.publishers is None:
            return [self.publisher] * len(self)
        return [name.decode(errors="replace") for name in self.column("publishers")]

    @property
    def key(self) -> bytes:
        return f"{self.space}/{self.publisher}".encode()

    def check(self) -> None:
        super().check()
        self.check_kind()

    def check_kind(self) -> None:
        """All that `of` leaves unchecked."""
        given = {name for name in ("model", "codes", "texts") if getattr(self, name) is not None}
        needed = set() if self.kind == "withdrawals" else {"model", self.kind}
        if given != needed:
            wanted = " and ".join(sorted(needed)) or "no model, codes or texts"
            raise InputError(f"a batch of {self.kind} holds {wanted}", code="invalid_body")
        if self.model == "current":
            raise InputError("name the model by its id: a code is read only with its own model", code="unknown_model")
        if self.texts is not None and len(self.texts) != len(self):
            raise InputError(f"there are {len(self)} ids but {len(self.texts)} texts", code="invalid_body")
        if self.digests is not None and len(self.column("digests")) != len(self):
            raise InputError("there are not as many digests as ids", code="invalid_body")
        if self.publishers is not None and len(self.column("publishers")) != len(self):
            raise InputError("there are not as many publishers as ids", code="invalid_body")


class Staged(Record):
    """A stage's output for one submission, in the same partition and order."""

    v: Literal[1, 2] = 1  # type: ignore[assignment]
    """Format 2 adds `stream`. A record with none is still written in format 1."""
    origin: int = Field(ge=0, lt=1 << 53)
    """The submission's offset."""
    at: int
    """When the log took the submission, in milliseconds since 1970."""
    submission: Submission | None = None
    """Absent if it went to the dead letters. It never holds text."""
    resolved: StrictBytes | None = None
    """Set by document extension: each code's topics and keywords, generalisations included."""
    stream: str | None = None
    """Under the general method: the id of the stream that resolved the codes, and that they are matched under."""
