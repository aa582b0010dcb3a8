"""The readers who are up to date. One open `select` serves them all, so they share one pass of the matcher.

Each turn starts at the earliest of the hub's place and its new readers', and a reader drops what it has had, so
there is no seam between catching up and listening. A reader that falls behind is dropped, to catch up by itself.

The hub itself writes to a stream that sleeps, since waking a task for every write would take a quarter of fan-out.
A stream whose socket is full is woken instead, and waits in its own task.
"""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress

from likewire.errors import Unavailable
from likewire.messages.cursor import Positions, earliest
from likewire.messages.selection import Select, Selected, Selection
from likewire_services.notifier.reader import Page, SubscriptionReader
from likewire_services.runtime import metrics
from likewire_services.storage.waiting import Changes, now_ms

_TURN_MATCHES = 20_000
_TURN_SECONDS = 2
_MOST_WAITING = 256  # a reader with this many untaken gets no more
_RETRY_SECONDS = 0.25


class Hub:
    def __init__(self, selection: Selection, may_write: Callable[[], bool]) -> None:
        self._selection = selection
        self._may_write = may_write
        self._new_readers: set[SubscriptionReader] = set()
        self._arrivals = Changes()
        self._readers: dict[str, set[SubscriptionReader]] = {}  # by subscription
        self._synced: set[SubscriptionReader] = set()  # those whose matches up to `positions` have all been handed over
        self._leaving: set[str] = set()
        self.positions: Positions = ()

    def join(self, reader: SubscriptionReader) -> None:
        self._new_readers.add(reader)
        self._arrivals.announce()

    def holds(self, reader: SubscriptionReader) -> bool:
        return reader in self._new_readers or reader in self._readers.get(reader.subscription, ())

    def leave(self, reader: SubscriptionReader) -> None:
        self._new_readers.discard(reader)
        self._synced.discard(reader)
        reader.waiting = []
        reader.floor = None
        if (readers := self._readers.get(reader.subscription)) is not None:
            readers.discard(reader)
            if not readers:
                del self._readers[reader.subscription]
                self._leaving.add(reader.subscription)

    def take(self, reader: SubscriptionReader) -> Page:
        matches = reader.waiting
        floor = reader.floor
        reader.waiting = []
        reader.floor = None
        return reader.take(matches, self.positions if reader in self._synced else reader.positions, floor)

    async def run(self) -> None:
        while True:
            await self._arrivals.until(lambda: bool(self._new_readers or self._readers))
            with suppress(Unavailable):
                await self._run_group()
                continue
            await asyncio.sleep(_RETRY_SECONDS)

    async def _run_group(self) -> None:
        """Keep one group on one replica, until that fails or no one listens."""
        group = secrets.token_hex(12)
        turn = 0
        joining = set(self._readers)
        self._leaving = set()
        unsynced = {reader for readers in self._readers.values() for reader in readers} - self._synced
        while self._new_readers or self._readers:
            for reader in self._new_readers:
                if reader.subscription not in self._readers:
                    joining.add(reader.subscription)
                self._readers.setdefault(reader.subscription, set()).add(reader)
            unsynced = unsynced | self._new_readers
            self._new_readers = set()
            places = [reader.positions for reader in unsynced]
            if self._synced:
                places.append(self.positions)
            leaving = self._leaving
            self._leaving = set()
            selected = await self._selection.select(
                Select(
                    group=group,
                    turn=turn,
                    subscriptions=list(joining),
                    leaving=list(leaving),
                    after=earliest(*places),
                    limit=_TURN_MATCHES,
                    wait=_TURN_SECONDS,
                )
            )
            if selected.lost:
                return
            self._synced |= {reader for reader in unsynced if reader in self._readers.get(reader.subscription, ())}
            await self._dispatch(selected)
            turn = turn + 1
            joining = set()
            unsynced = set()
            await asyncio.sleep(0)

    async def _dispatch(self, selected: Selected) -> None:
        """It never suspends, so no reader joins, leaves or wakes meanwhile."""
        self.positions = selected.positions
        if selected.oldest is not None:
            metrics.LATENCY.observe(max(0, now_ms() - selected.oldest) / 1000)
        # Ends and gaps first: they wake their readers, so that no match is written ahead of them.
        for subscription in selected.gone:
            for reader in tuple(self._readers.get(subscription, ())):
                reader.end()
                self.leave(reader)  # at once, though its socket be stalled: the id may be used again
        if selected.floors:
            for reader in self._synced:
                if reader.misses(floor := selected.floors.get(reader.space)):
                    reader.floor = floor
                    reader.wake()
        for subscription, matches in selected.matches.items():
            for reader in tuple(self._readers.get(subscription, ())):
                if (writer := reader.writer) and self._may_write() and writer.is_writable():
                    reader.quiet_beats = 0
                    page = reader.take(matches, self.positions, None)
                    try:
                        await writer.write(page)
                    except Exception as error:
                        reader.fail(error)
                    continue
                if len(reader.waiting) >= _MOST_WAITING:
                    self.leave(reader)
                else:
                    reader.waiting += matches
                reader.wake()
