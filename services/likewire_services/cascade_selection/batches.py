"""The live, unread documents of one archived batch, and how they look to a reader."""

import base64
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from likewire.messages.batch import STRING_COLUMNS
from likewire.messages.cursor import STRIDE, Positions
from likewire.messages.identity import document_keys
from likewire.messages.packing import pack_column
from likewire.messages.pages import PublishedBatch, iso_time
from likewire.messages.records import Submission
from likewire.model_file.resolved import Resolved

_OPTIONAL = {"source": "sources", "title": "titles", "url": "urls", "preview": "previews"}


class Basis(NamedTuple):
    """What codes are resolved under, and so what a profile must be bound to in order to match them."""

    model: str
    stream: str | None = None


@dataclass
class ArchivedBatch:
    partition: int
    origin: int
    at: int
    submission: Submission
    packed: bytes
    items: NDArray[np.intp]
    stream: str | None = None

    @property
    def basis(self) -> Basis:
        return Basis(self.submission.model or "", self.stream)

    @property
    def revision(self) -> int:
        """Taken from the origin: a count of changes would differ on a replica rebuilt after the first had expired."""
        return self.origin + 1

    def position(self, item: int) -> int:
        return self.origin * STRIDE + item

    def resolved(self) -> Resolved:
        whole = Resolved.unpack(self.packed)
        return whole if len(self.items) == len(whole) else whole.take(self.items)

    @cached_property
    def _columns(self) -> dict[str, list[bytes]]:
        names = (*STRING_COLUMNS, "codes")
        return {name: self.submission.column(name) for name in names if getattr(self.submission, name) is not None}

    @cached_property
    def _common(self) -> dict[str, object]:
        sent = {"revision": self.revision, "publisher": self.submission.publisher, "published_at": iso_time(self.at)}
        return {**sent, "model": self.submission.model, **({"stream": self.stream} if self.stream else {})}

    def describe(self, item: int, topics: list[str]) -> bytes:
        """The members of a notification's JSON that are the same for every subscriber, with no braces."""
        columns = self._columns
        submission = self.submission
        id_ = columns["ids"][item]
        source = columns["sources"][item] if "sources" in columns else b""
        [key] = document_keys(submission.space, submission.publisher, [source], [id_])
        fields = {"id": key.hex(), "document": id_, **self._common, "code": base64.b64encode(columns["codes"][item])}
        fields["topics"] = topics
        for field, name in _OPTIONAL.items():
            if name in columns and columns[name][item]:
                fields[field] = columns[name][item]
        return to_json(fields)[1:-1]

    def published(self, most: int) -> PublishedBatch:
        items = self.items[:most].tolist()
        columns = {name: pack_column([values[item] for item in items]) for name, values in self._columns.items()}
        about = {"model": self.submission.model, "stream": self.stream, "publisher": self.submission.publisher}
        return PublishedBatch.checked({**columns, **about, "revision": self.revision, "at": self.at})


def positions_through(after: Positions, batches: list[ArchivedBatch], last: int, item: int) -> Positions:
    """Where a reader stands who has read up to and including that item of the batch numbered `last`."""
    positions = list(after)
    for batch in batches[:last]:
        positions[batch.partition] = batch.position(STRIDE)
    positions[batches[last].partition] = batches[last].position(item + 1)
    return tuple(positions)
