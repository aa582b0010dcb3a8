"""The codes that a space's next stream is made from.

They are live codes of the latest period, and older ones only to fill the sample. Publishers take turns, as do the
sources of each, and a source gives its newest code first. Whoever runs out leaves its turns to the others.
"""

import asyncio
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from likewire import limits
from likewire.messages.records import Submission
from likewire.model_file.codec import EMPTY_CODE
from likewire_services.cascade_selection.archive import Archive

_SIZE = limits.STREAM_CODES.most
_MOST_BATCHES = 500_000  # listed, which is quick
_MOST_OPENED = 20_000
_MOST_CODES = 200_000
# Once the sample can be filled, each publisher is read until it has its part of either. That finds its quieter sources.
_SHARED_CODES = 10 * _SIZE
_SHARED_BATCHES = 3 * _SIZE
_LISTED_BETWEEN_PAUSES = 500


def _in_turns(queues: Iterable[Iterator[bytes]]) -> Iterator[bytes]:
    waiting = deque(queues)
    while waiting:
        queue = waiting.popleft()
        if (code := next(queue, None)) is not None:
            yield code
            waiting.append(queue)


class SampleCandidates:
    """Batches are added from the newest back."""

    def __init__(self, model: str) -> None:
        self.codes: set[bytes] = set()
        self.counts: Counter[str] = Counter()  # of distinct codes, by publisher
        self._model = model
        self._by_publisher: dict[str, dict[bytes, dict[bytes, None]]] = {}  # and then by source
        self._superseded: set[tuple[str, bytes, bytes]] = set()  # documents that an arriving batch revises or withdraws

    def add(self, batch: Submission, items: Sequence[int], *, arriving: bool = False) -> None:
        ids, sources, codes = map(batch.column, ("ids", "sources", "codes"))
        publishers = batch.item_publishers()
        for item in reversed(items):
            publisher = publishers[item]
            document = publisher, sources[item], ids[item]
            if document in self._superseded:
                continue
            if arriving:
                self._superseded.add(document)
            if batch.model == self._model and (code := codes[item]) != EMPTY_CODE:
                own = self._by_publisher.setdefault(publisher, {}).setdefault(sources[item], {})
                self.counts[publisher] += code not in own
                own[code] = None
                self.codes.add(code)

    def sample(self) -> list[bytes]:
        taken: set[bytes] = set()

        def untaken(codes: Iterable[bytes]) -> Iterator[bytes]:
            for code in codes:
                if code not in taken:
                    taken.add(code)
                    yield code

        publishers = (_in_turns(map(untaken, sources.values())) for sources in self._by_publisher.values())
        return list(islice(_in_turns(publishers), _SIZE))


async def sample(archive: Archive, space: str, model: str, arriving: list[Submission], period_ms: float) -> list[bytes]:
    candidates = SampleCandidates(model)
    for batch in reversed(arriving):
        candidates.add(batch, range(len(batch)), arriving=True)
    opened: Counter[str] = Counter()
    room = _MOST_OPENED
    newest = None
    for count, (at, number, publisher) in enumerate(islice(archive.stamped(space, model), _MOST_BATCHES), 1):
        newest = newest or at
        is_full = len(candidates.codes) >= _SIZE
        if (is_full and at < newest - period_ms) or len(candidates.codes) >= _MOST_CODES or not room:
            break
        used = max(candidates.counts[publisher] / _SHARED_CODES, opened[publisher] / _SHARED_BATCHES)
        is_wanted = not is_full or used * len(opened) < 1
        if is_wanted:
            if archived := archive.open_if_kept(number):
                candidates.add(archived.submission, archived.items.tolist())
            opened[publisher] += 1
            room -= 1
        if is_wanted or count % _LISTED_BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)
    return candidates.sample()
