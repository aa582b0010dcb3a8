"""The live, unread documents of one archived batch, and how they look to a reader."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from likewire.messages.batch import STRING_COLUMNS
from likewire.messages.cursor import STRIDE, Positions
from likewire.messages.descriptions import Descriptions
from likewire.messages.packing import pack_column
from likewire.messages.pages import PublishedBatch
from likewire.messages.records import Submission
from likewire.model_file.ragged import Array, starts_of
from likewire.model_file.resolved import Resolved


class Basis(NamedTuple):
    """What codes are resolved under, and so what a profile must be bound to in order to match them."""

    model: str
    stream: str | None = None


@dataclass(frozen=True)  # the archive hands the same one to many
class ArchivedBatch:
    partition: int
    origin: int
    at: int
    submission: Submission
    packed: bytes
    items: NDArray[np.intp]
    stream: str | None = None

    @cached_property
    def basis(self) -> Basis:
        return Basis(self.submission.model or "", self.stream)

    @property
    def revision(self) -> int:
        """Taken from the origin: a count of changes would differ on a replica rebuilt after the first had expired."""
        return self.origin + 1

    def position(self, item: int) -> int:
        return self.origin * STRIDE + item

    @cached_property
    def is_whole(self) -> bool:
        return len(self.items) == len(self.submission)

    @cached_property
    def _whole(self) -> Resolved:
        return Resolved.unpack(self.packed)

    def resolved(self, items: NDArray[np.intp] | None = None) -> Resolved:
        """Of these of its items, which rise; by default the live ones."""
        chosen = self.items if items is None else items
        if len(chosen) == 1:
            return self._whole.take(slice(int(chosen[0]), int(chosen[0]) + 1))
        return self._whole if len(chosen) == len(self._whole) else self._whole.take(chosen)

    def _published(self, publisher: str, columns: dict[str, bytes]) -> PublishedBatch:
        about = {"model": self.submission.model, "stream": self.stream, "publisher": publisher}
        return PublishedBatch.checked({**columns, **about, "revision": self.revision, "at": self.at})

    def _columns(self) -> dict[str, bytes]:
        return {
            name: column
            for name in (*STRING_COLUMNS, "codes")
            if (column := getattr(self.submission, name)) is not None
        }

    @cached_property
    def descriptions(self) -> Descriptions:
        """Of all its items, live or not."""
        submission = self.submission
        publishers = submission.item_publishers() if submission.publishers else ()
        return Descriptions(submission.space, self._published(submission.publisher, self._columns()), publishers)

    def published(self, most: int) -> list[PublishedBatch]:
        """A batch for each run of one publisher's items."""
        columns = {name: self.submission.column(name) for name in self._columns()}
        batches = []
        for publisher, run in groupby(self.items[:most].tolist(), self.submission.item_publishers().__getitem__):
            items = list(run)
            packed = {name: pack_column([values[item] for item in items]) for name, values in columns.items()}
            batches.append(self._published(publisher, packed))
        return batches


def positions_through(after: Positions, batches: list[ArchivedBatch], last: int, item: int) -> Positions:
    """Where a reader stands who has read up to and including that item of the batch numbered `last`."""
    positions = list(after)
    for batch in batches[:last]:
        positions[batch.partition] = batch.position(STRIDE)
    positions[batches[last].partition] = batches[last].position(item + 1)
    return tuple(positions)


def items_at(batches: list[ArchivedBatch], rows: Array) -> Iterator[tuple[ArchivedBatch, list[int]]]:
    """The items in these rows of the batches' live documents, joined. The rows rise."""
    starts = starts_of([len(batch.items) for batch in batches])
    bounds = rows.searchsorted(starts)
    for number in np.flatnonzero(np.diff(bounds)).tolist():
        batch = batches[number]
        yield batch, batch.items[rows[bounds[number] : bounds[number + 1]] - starts[number]].tolist()


def titles_at(batches: list[ArchivedBatch], rows: Array) -> list[str | None]:
    return [title for batch, items in items_at(batches, rows) for title in batch.descriptions.titles(items)]
