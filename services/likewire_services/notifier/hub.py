"""The readers who are up to date. One open `select` serves them all, so they share one pass of the matcher.

Each turn starts at the earliest of the hub's place and its newcomers', and a reader drops what it has had, so
there is no seam between catching up and listening. A reader that falls behind is put out, to catch up by itself.

The hub itself writes to a stream that sleeps, since waking a task for every write would take a quarter of fan-out.
"""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress

from likewire.errors import Unavailable
from likewire.messages.cursor import Positions, earliest
from likewire.messages.selection import Select, Selected, Selection
from likewire_services.notifier.reader import Page, Reader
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
        self._newcomers: set[Reader] = set()
        self._arrivals = Changes()
        self._readers: dict[str, set[Reader]] = {}  # by subscription
        self._seated: set[Reader] = set()  # those whose matches up to `positions` have all been handed over
        self._leaving: set[str] = set()
        self.positions: Positions = ()

    def join(self, reader: Reader) -> None:
        self._newcomers.add(reader)
        self._arrivals.announce()

    def holds(self, reader: Reader) -> bool:
        return reader in self._newcomers or reader in self._readers.get(reader.subscription, ())

    def leave(self, reader: Reader) -> None:
        self._newcomers.discard(reader)
        self._seated.discard(reader)
        reader.waiting = []
        reader.floor = None
        if (fellows := self._readers.get(reader.subscription)) is not None:
            fellows.discard(reader)
            if not fellows:
                del self._readers[reader.subscription]
                self._leaving.add(reader.subscription)

    def take(self, reader: Reader) -> Page:
        matches = reader.waiting
        floor = reader.floor
        reader.waiting = []
        reader.floor = None
        return reader.take(matches, self.positions if reader in self._seated else reader.positions, floor)

    async def run(self) -> None:
        while True:
            await self._arrivals.until(lambda: bool(self._newcomers or self._readers))
            with suppress(Unavailable):
                await self._converse()
                continue
            await asyncio.sleep(_RETRY_SECONDS)

    async def _converse(self) -> None:
        """Keep one group on one replica, until that fails or no one listens."""
        group = secrets.token_hex(12)
        turn = 0
        joining = set(self._readers)
        self._leaving = set()
        unseated = {reader for readers in self._readers.values() for reader in readers} - self._seated
        while self._newcomers or self._readers:
            for reader in self._newcomers:
                if reader.subscription not in self._readers:
                    joining.add(reader.subscription)
                self._readers.setdefault(reader.subscription, set()).add(reader)
            unseated = unseated | self._newcomers
            self._newcomers = set()
            places = [reader.positions for reader in unseated] + [self.positions] * bool(self._seated)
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
            self._seated |= {reader for reader in unseated if reader in self._readers.get(reader.subscription, ())}
            self._hand_over(selected)
            turn = turn + 1
            joining = set()
            unseated = set()
            await asyncio.sleep(0)

    def _hand_over(self, selected: Selected) -> None:
        self.positions = selected.positions
        if selected.oldest is not None:
            metrics.LATENCY.observe(max(0, now_ms() - selected.oldest) / 1000)
        # Ends and gaps first: they wake their readers, so that no match is written ahead of them.
        for subscription in selected.gone:
            for reader in tuple(self._readers.get(subscription, ())):
                reader.end()
                self.leave(reader)  # at once, though its socket be stalled: the id may be used again
        if selected.floors:
            for reader in self._seated:
                if reader.misses(floor := selected.floors.get(reader.space)):
                    reader.floor = floor
                    reader.wake()
        for subscription, matches in selected.matches.items():
            for reader in tuple(self._readers.get(subscription, ())):
                if reader.write and self._may_write():
                    reader.write_asleep(reader.write, reader.take(matches, self.positions, None))
                    continue
                if len(reader.waiting) >= _MOST_WAITING:
                    self.leave(reader)
                else:
                    reader.waiting += matches
                reader.wake()
