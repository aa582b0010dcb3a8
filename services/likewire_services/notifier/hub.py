"""Readers who are up to date. One open `listen` call serves all those of a hub.

A reader joins with a ticket and its place. From the news that names its ticket on, it is told all that follows that
place, and drops what it has had. So there is no seam between catching up and listening. A reader that falls behind is
dropped, to catch up by itself.

The hub itself writes to a stream that sleeps, since waking a task for every write would take a quarter of fan-out.
A stream whose socket is full is woken instead, and waits in its own task.
"""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from likewire.errors import Unavailable
from likewire.messages.cursor import Positions, latest
from likewire.messages.matches import shard_of
from likewire.messages.selection import Listen, Match, News, Selection
from likewire_services.notifier.reader import Page, SubscriptionReader
from likewire_services.runtime import metrics
from likewire_services.storage.waiting import Changes, now_ms

_TURN_SECONDS = 2
_BRISK_TURN_SECONDS = 0.1  # after a match: a reader whose last page just missed it waits for the next call to join
_MOST_WAITING = 256  # a reader with this many untaken gets no more
_RETRY_SECONDS = 0.25
_SUBSCRIPTIONS_AT_ONCE = 16  # a publish takes dozens of the event loop's turns, and each waits for this many writes


class Hub:
    def __init__(self, selection: Selection, may_write: Callable[[], bool], must_yield: Callable[[], bool]) -> None:
        self._selection = selection
        self._may_write = may_write
        self._must_yield = must_yield
        self._arrivals = Changes()
        self._readers: dict[str, set[SubscriptionReader]] = {}  # by subscription
        self._new_readers: set[SubscriptionReader] = set()
        self._tickets = count()
        self._joining: dict[int, SubscriptionReader] = {}  # by ticket
        self._ticket_of: dict[SubscriptionReader, int] = {}
        self._synced: dict[SubscriptionReader, int] = {}  # those who have joined, with their shards
        self._through: dict[str, list[Positions]] = {}  # by space: how far all has been handed over to those
        self._leaving: set[str] = set()

    def join(self, reader: SubscriptionReader) -> None:
        self._readers.setdefault(reader.subscription, set()).add(reader)
        self._new_readers.add(reader)
        self._arrivals.announce()

    def holds(self, reader: SubscriptionReader) -> bool:
        return reader in self._readers.get(reader.subscription, ())

    def leave(self, reader: SubscriptionReader) -> None:
        self._unsync(reader)
        self._new_readers.discard(reader)
        reader.waiting = []
        if (readers := self._readers.get(reader.subscription)) is not None:
            readers.discard(reader)
            if not readers:
                del self._readers[reader.subscription]
                self._leaving.add(reader.subscription)

    def _unsync(self, reader: SubscriptionReader) -> None:
        if not reader.waiting:  # or documents that never matched it could expire behind it as a gap
            reader.positions = latest(reader.positions, self._told(reader))
        self._synced.pop(reader, None)
        if (ticket := self._ticket_of.pop(reader, None)) is not None:
            del self._joining[ticket]

    def _told(self, reader: SubscriptionReader) -> Positions:
        shard = self._synced.get(reader)
        through = self._through.get(reader.space)
        return reader.positions if shard is None or through is None else through[shard]

    def take(self, reader: SubscriptionReader) -> Page:
        matches = reader.waiting
        reader.waiting = []
        return reader.take(matches, self._told(reader), None)

    async def run(self) -> None:
        while True:
            await self._arrivals.until(lambda: bool(self._readers))
            with suppress(Unavailable):
                await self._run_group()
                continue
            await asyncio.sleep(_RETRY_SECONDS)

    async def _run_group(self) -> None:
        """Keep one group on one replica, until that fails or no one listens."""
        group = secrets.token_hex(12)
        self._new_readers = {reader for readers in self._readers.values() for reader in readers}
        for reader in self._new_readers:
            self._unsync(reader)
        self._through = {}
        self._leaving = set()
        wait: float = _BRISK_TURN_SECONDS
        for turn in count():
            heard = await self._selection.listen(self._request(group, turn, wait))
            if heard.lost or not self._readers:
                return
            for news in heard.news:
                await self._dispatch(news)
            wait = _BRISK_TURN_SECONDS if heard.stirred else _TURN_SECONDS
            await asyncio.sleep(0)

    def _request(self, group: str, turn: int, wait: float) -> Listen:
        joining = []
        for reader, ticket in zip(self._new_readers, self._tickets, strict=False):
            self._joining[ticket] = reader
            self._ticket_of[reader] = ticket
            joining.append((ticket, reader.subscription, reader.space, reader.positions))
        request = Listen(group=group, turn=turn, leaving=list(self._leaving), joining=joining, wait=wait)
        self._new_readers = set()
        self._leaving = set()
        return request

    def _listeners(self, subscription: str) -> list[SubscriptionReader]:
        return [reader for reader in self._readers.get(subscription, ()) if reader in self._synced]

    def _change_members(self, news: News) -> None:
        for reader in [reader for subscription in news.gone for reader in self._listeners(subscription)]:
            reader.end()
            self.leave(reader)  # at once, though its socket be stalled: the id may be used again
        behind = [reader for subscription in news.behind for reader in self._listeners(subscription)]
        for reader in behind + [self._joining[ticket] for ticket in news.refused if ticket in self._joining]:
            self.leave(reader)
            reader.wake()
        for ticket in news.joined:
            if joined := self._joining.pop(ticket, None):
                del self._ticket_of[joined]
                self._synced[joined] = shard_of(joined.subscription, len(joined.positions))

    async def _dispatch(self, news: News) -> None:
        """Readers may leave or wake between subscriptions, so `through` holds only once all have their matches."""
        self._change_members(news)
        self._through.pop(news.space, None)
        if news.oldest is not None:
            metrics.LATENCY.observe(max(0, now_ms() - news.oldest) / 1000)
        for number, (subscription, matches) in enumerate(news.matches.items(), 1):
            for reader in self._listeners(subscription):
                await self._offer(reader, matches, news.through)
            if number % _SUBSCRIPTIONS_AT_ONCE == 0 and self._must_yield():
                await asyncio.sleep(0)
        if news.through is not None:
            self._through[news.space] = news.through

    async def _offer(self, reader: SubscriptionReader, matches: list[Match], through: list[Positions] | None) -> None:
        """It never suspends."""
        if (writer := reader.writer) and self._may_write() and writer.is_writable():
            reader.quiet_beats = 0
            page = reader.take(matches, through[self._synced[reader]] if through else reader.positions, None)
            try:
                await writer.write(page)
            except Exception as error:
                reader.fail(error)
            return
        if len(reader.waiting) >= _MOST_WAITING:
            self.leave(reader)
        else:
            reader.waiting += matches
        reader.wake()
