"""The documents of a space that are most like a profile."""

from collections import defaultdict
from functools import partial

import numpy as np

from likewire.errors import InputError
from likewire.matching.notifications import write_notifications
from likewire.messages import selection
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import Resolved
from likewire.model_file.stream import Stream
from likewire.profile import Profile
from likewire.search.ranking import Ranking, Search
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.batches import ArchivedBatch, Basis, items_at, titles_at
from likewire_services.cascade_selection.binding import Binder
from likewire_services.runtime.scheduler import reading

_STEP_DOCUMENTS = 32_768

Place = tuple[int, int, int]  # partition, origin and item


def _begun(request: selection.Search, stream: Stream) -> Search[Place] | None:
    try:
        return Search(Profile.from_dict(request.profile, stream.model, stream), request.limit)
    except InputError:  # such as a trained model of another language
        return None


def _add(search: Search[Place], batches: list[ArchivedBatch]) -> None:
    def entries_at(rows: Array) -> list[tuple[bytes, Place]]:
        entries = []
        for batch, items in items_at(batches, rows):
            codes = batch.submission.column("codes")
            entries += [(codes[item], (batch.partition, batch.origin, item)) for item in items]
        return entries

    search.add(Resolved.join([batch.resolved() for batch in batches]), entries_at, partial(titles_at, batches))


def _written(ranking: Ranking, documents: list[tuple[ArchivedBatch, int] | None]) -> list[tuple[float, bytes]]:
    """Each one's score and JSON. A document that was withdrawn meanwhile is None."""

    def describe_one(row: int, topics: bytes) -> bytes:
        document = documents[row]
        assert document is not None
        [members] = document[0].descriptions.of([document[1]], [topics])
        return b'{"match":%b,%b' % (b"true" if ranking.alerts[row] else b"false", members)

    def describe(rows: list[int], topics: list[bytes]) -> list[bytes]:
        return list(map(describe_one, rows, topics))

    matches = ranking.matches.take(np.flatnonzero([document is not None for document in documents]))
    bodies = write_notifications(ranking.matcher, ranking.resolved, matches, describe)
    return list(zip(matches.scores.tolist(), bodies, strict=True))


async def search_archive(archive: Archive, binder: Binder, request: selection.Search) -> selection.Searched:
    """Each model's documents are scored under its newest stream, so that their scores compare."""
    scheduler = binder.scheduler
    space = request.space
    share = reading(space, request.principal)
    searches: dict[str, Search[Place] | None] = {}
    horizon = archive.positions
    after = (0,) * len(horizon)
    scanned = 0
    more = True
    while more:
        async with scheduler.turn(share):
            batches, after, more = archive.scan(after, horizon, space, _STEP_DOCUMENTS)
        by_model = defaultdict(list)
        for batch in batches:
            by_model[batch.basis.model].append(batch)
        for model, own in by_model.items():
            if model not in searches:
                stream = await binder.stream(space, Basis(model, own[-1].stream and _newest(archive, space, model)))
                searches[model] = await scheduler.run(share, partial(_begun, request, stream))
            if search := searches[model]:
                await scheduler.run(share, partial(_add, search, own))
                scanned += sum(len(batch.items) for batch in own)

    found = []
    for search in filter(None, searches.values()):
        places, ranking = await scheduler.run(share, search.best)
        documents = []
        for partition, origin, item in places:
            async with scheduler.turn(share):
                kept = archive.open_at(partition, origin)
            documents.append((kept, item) if kept and item in kept.items else None)
        found += await scheduler.run(share, partial(_written, ranking, documents))
    found.sort(key=lambda pair: -pair[0])
    return selection.Searched(items=[body for _, body in found[: request.limit]], scanned=scanned)


def _newest(archive: Archive, space: str, model: str) -> str | None:
    stamp = next(archive.stamped(space, model), None)
    batch = archive.open_if_kept(stamp.number) if stamp else None
    return batch.stream if batch else None
