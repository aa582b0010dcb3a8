"""A publisher's own live documents, from the archive."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from likewire.messages.cursor import STRIDE
from likewire.messages.identity import document_keys
from likewire.messages.selection import ListPublished, Published
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.batches import ArchivedBatch


def list_published(archive: Archive, request: ListPublished) -> Published:
    """Newest first. One publisher's batches are all in one partition, so a position orders them."""
    if request.documents is not None:
        return _named(archive, request, request.documents)
    batches = []
    room = request.limit
    last = None
    for batch in archive.published_by(request.space, request.publisher, (request.before - 1) // STRIDE):
        items = _own_items(batch, request.publisher)
        items = items[items < min(request.before - batch.position(0), STRIDE)]
        if len(items) and room:
            newest = items[-room:]
            batches += replace(batch, items=newest).published(room)
            last = batch.position(int(newest[0]))
        if len(items) > room:
            return Published(batches=batches, next=last)
        room -= len(items)
    return Published(batches=batches)


def _named(archive: Archive, request: ListPublished, documents: list[tuple[str, str]]) -> Published:
    wanted = {(source.encode(), id_.encode()) for source, id_ in documents}
    keys = document_keys(request.space, request.publisher, [each[0] for each in wanted], [each[1] for each in wanted])

    def narrowed(batch: ArchivedBatch) -> ArchivedBatch:
        held = list(zip(batch.submission.column("sources"), batch.submission.column("ids"), strict=True))
        items = [item for item in _own_items(batch, request.publisher) if held[item] in wanted]
        return replace(batch, items=np.array(items, np.intp))

    own = (narrowed(each) for each in archive.holding(keys) if each.submission.space == request.space)
    return Published(batches=[published for batch in own for published in batch.published(STRIDE)])


def _own_items(batch: ArchivedBatch, publisher: str) -> NDArray[np.intp]:
    publishers = batch.submission.item_publishers()
    return np.array([item for item in batch.items.tolist() if publishers[item] == publisher], np.intp)
