"""The topics' health, from the archive: a model's newest codes against the oldest of its that are still retained.

Comparing with the codes just before would miss a slow change, and forget a sudden one once it had filled both windows.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from likewire.errors import InputError, LikewireError
from likewire.messages.cursor import Positions
from likewire.messages.pages import PublishedBatch
from likewire.messages.selection import Browse, Browsed, Selection
from likewire.model import Model
from likewire_services.http.access import DEFAULT_SPACE
from likewire_services.runtime import metrics
from likewire_services.runtime.languages import CURRENT
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.runtime.threads import for_request

if TYPE_CHECKING:
    from likewire.maintenance.drift import Health

WINDOW = 5000
LEAST_WINDOW = 200
MOST_WINDOW = 50_000
_PAGE = 2500
_MOST_PAGES = 80
_PAUSE_SECONDS = 60
_IDLE_FACTOR = 50  # rest this many times as long as a round took
_WAIT_SECONDS = 5


class DriftMonitor:
    def __init__(self, models: ModelRegistry, submissions: SubmissionLog, selection: Selection) -> None:
        self._models = models
        self._submissions = submissions
        self._selection = selection
        self._firsts: dict[tuple[str, str], Positions] = {}  # by space and model: none of its codes lies before
        self._latest: dict[str, Health] = {}  # by space, for its active model

    async def run(self) -> None:
        pause: float = _PAUSE_SECONDS
        while True:
            await asyncio.sleep(pause)
            began = time.monotonic()
            active = [entry for entry in self._models.catalogue.within() if entry.name == CURRENT]
            trained = [entry.space for entry in active if entry.method != "general"]
            self._latest = {space: self._latest[space] for space in trained if space in self._latest}
            self._export()
            for space in trained:
                with suppress(LikewireError):  # the gauges keep their values until the archive answers again
                    await self.health(space)
            pause = max(_PAUSE_SECONDS, _IDLE_FACTOR * (time.monotonic() - began))

    async def health(self, space: str, name: str = CURRENT, window: int = WINDOW) -> "Health":
        model = await self._models.get(space, name)
        if not model.trained:
            message = "topic health needs a trained model. The general method finds its topics anew in each stream"
            raise InputError(f"{message}: see them at /v1/streams/current", code="needs_trained_model")
        newest = await self.newest(space, model, 2 * window)
        oldest = _in_order(await self._oldest(space, model, window))
        health = await for_request(_assess, model, oldest, newest, window)
        if name == CURRENT and window == WINDOW:
            self._latest[space] = health
            self._export()
        return health

    async def newest(self, space: str, model: Model, count: int) -> list[tuple[int, bytes]]:
        """The model's codes among about this many of the space's last, each with its time."""
        ends = await self._submissions.ends()
        request = Browse(
            space=space, after=(0,) * len(ends), newest=count, limit=_PAGE, barrier=ends, wait=_WAIT_SECONDS
        )
        return _in_order([batch async for page in self._pages(request) for batch in _of(model, page)])

    async def _oldest(self, space: str, model: Model, window: int) -> list[PublishedBatch]:
        """A long run of other models' codes is crossed over several calls, and only once."""
        batches: list[PublishedBatch] = []
        start = (0,) * len(await self._submissions.ends())
        request = Browse(space=space, after=self._firsts.get((space, model.id), start), limit=_PAGE)
        async for page in self._pages(request):
            batches += _of(model, page)
            if not batches:
                self._firsts[space, model.id] = page.positions
            elif sum(map(len, batches)) >= window:
                break
        return batches

    async def _pages(self, request: Browse) -> AsyncIterator[Browsed]:
        for _ in range(_MOST_PAGES):
            yield (page := await self._selection.browse(request))
            if not page.more:
                return
            request = Browse(space=request.space, after=page.positions, limit=_PAGE)
            await asyncio.sleep(0)  # in one process, live streams share this loop

    def _export(self) -> None:
        for gauge in (metrics.DRIFT, metrics.UNSURE, metrics.TOPIC_SHARE, metrics.TOPIC_SHIFT):
            gauge.clear()
        # Spaces may share a model. The one that drifts most is set last.
        for health in sorted(self._latest.values(), key=lambda health: (health.signal, health.codes)):
            metrics.DRIFT.labels(health.model).set(health.signal)
            metrics.UNSURE.labels(health.model).set(health.unsure)
        for topic in self._latest[DEFAULT_SPACE].topics if DEFAULT_SPACE in self._latest else ():
            metrics.TOPIC_SHARE.labels(topic.topic).set(topic.share)
            metrics.TOPIC_SHIFT.labels(topic.topic).set(topic.keyword_shift)


def _of(model: Model, page: Browsed) -> list[PublishedBatch]:
    return [batch for batch in page.batches if batch.model == model.id]


def _in_order(batches: Iterable[PublishedBatch]) -> list[tuple[int, bytes]]:
    """Each code with its time. Partitions are read one after another, so time has to order them."""
    return [(batch.at, code) for batch in sorted(batches, key=lambda each: each.at) for code in batch.column("codes")]


def _assess(model: Model, oldest: list[tuple[int, bytes]], newest: list[tuple[int, bytes]], window: int) -> "Health":
    from likewire.maintenance.drift import assess  # loads scipy, which a server need not wait for at its start

    middle = len(newest) - min(window, len(newest) // 2)
    earlier = newest[:middle][-window:]
    recent = newest[middle:]
    if recent and len(first := [each for each in oldest[:window] if each[0] < recent[0][0]]) >= len(earlier):
        earlier = first
    return assess(model, *(model.resolve([code for _, code in codes]) for codes in (earlier, recent)))
