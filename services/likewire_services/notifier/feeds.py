"""Reading a feed, by the page or as a stream. Every way of delivering stands on this."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import AsyncGenerator

from likewire import limits
from likewire.errors import Unavailable
from likewire.messages.control import Subscription, Token
from likewire.messages.cursor import Cursor, Positions, latest, reached
from likewire.messages.pages import CodePage
from likewire.messages.selection import Browse, Select, Selected, Selection
from likewire_services.http.access import Access
from likewire_services.http.problems import not_found
from likewire_services.notifier.hub import Hub
from likewire_services.notifier.hubs import Hubs
from likewire_services.notifier.reader import Delivery, DirectWriter, Page, SubscriptionReader
from likewire_services.runtime import metrics
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.submissions import SubmissionLog

_CATCH_UP_PAGE = 500
_RETRY_SECONDS = 0.25
_BEATS = 5


class Feeds:
    def __init__(
        self,
        settings: Settings,
        submissions: SubmissionLog,
        access: Access,
        selection: Selection,
        stopping: asyncio.Event,
    ) -> None:
        self.selection = selection
        self.stopping = stopping
        self._submissions = submissions
        self._settings = settings
        self._access = access
        self.hubs = Hubs(selection, may_write=self._access.is_fresh)
        self._streaming: defaultdict[str, set[SubscriptionReader]] = defaultdict(set)  # by token
        self._access.tokens.watchers.append(self._token_changed)

    def _token_changed(self, token: str) -> None:
        if self._access.tokens.get(token) is None:
            for reader in self._streaming.get(token, ()):
                reader.end()

    async def end_streams_at_stop(self) -> None:
        await self.stopping.wait()
        for readers in self._streaming.values():
            for reader in readers:
                reader.end()

    async def send_heartbeats(self) -> None:
        """Wake the readers that are due a heartbeat. One sweep costs less than a timer for every page."""
        while True:
            await asyncio.sleep(self._settings.heartbeat_seconds / _BEATS)
            for readers in self._streaming.values():
                for reader in readers:
                    reader.quiet_beats += 1
                    if reader.quiet_beats >= _BEATS:
                        reader.wake()

    def _positions(self, text: str | None, ends: Positions) -> Positions:
        return self._submissions.positions_of(text, ends) if text else (0,) * len(ends)

    async def open(self, subscription: Subscription, after: str | None) -> tuple[SubscriptionReader, Positions]:
        """A reader, and the ends of `submissions`: once it has passed those, it is up to date."""
        ends = await self._submissions.ends()
        positions = latest(self._positions(after, ends), self._positions(subscription.start, ends))
        cursor = Cursor(self._submissions.identity, positions)
        from_oldest = not (after or subscription.start)
        return SubscriptionReader(subscription.id, subscription.space, cursor, from_oldest=from_oldest), ends

    async def _step(
        self, reader: SubscriptionReader, limit: int, barrier: Positions, wait: float
    ) -> tuple[Page, Selected]:
        request = Select(
            subscription=reader.subscription, after=reader.positions, limit=limit, barrier=barrier, wait=wait
        )
        selected = await self.selection.select(request)
        if selected.gone:
            reader.end()
        return reader.take(selected.matches, selected.positions, selected.floor), selected

    async def page(self, subscription: Subscription, after: str | None, limit: int, seconds: float = math.inf) -> Page:
        """An empty page means up to date. After `seconds`, one that holds anything is filled no further."""
        reader, ends = await self.open(subscription, after)
        deliveries: list[Delivery] = []
        gap = False
        wait = self._settings.patience_seconds
        deadline = time.monotonic() + seconds
        while True:
            page, selected = await self._step(reader, limit - len(deliveries), ends, wait)
            if reader.ended:
                raise not_found("subscription")
            deliveries = deliveries + page.deliveries
            gap = gap or page.gap
            wait = 0
            may_fill = selected.more and time.monotonic() < deadline
            if len(deliveries) == limit or reached(reader.positions, ends) or (deliveries and not may_fill):
                return Page(deliveries, page.cursor, gap)
            if not selected.more:
                raise Unavailable("documents that were acknowledged have not been matched yet")

    async def stream(
        self,
        reader: SubscriptionReader,
        ends: Positions,
        token: Token | None = None,
        writer: DirectWriter | None = None,
    ) -> AsyncGenerator[Page, None]:
        """Pages until the subscription or token goes, or the service stops. An empty one is a heartbeat.

        Those that come while the caller waits for the next may go to `writer` instead, in order, one at a time.
        """
        readers = self._streaming[token.id if token else ""]
        readers.add(reader)
        metrics.OPEN_STREAMS.inc()
        hub = self.hubs.assign(reader.space)
        try:
            reader.ended |= self.stopping.is_set() or not (token is None or self._access.is_valid(token))
            while not reader.ended:
                if hub.holds(reader):
                    await reader.sleep(writer)
                    page = hub.take(reader)
                    reader.quiet_beats = 0
                else:
                    page = await self._catch_up(reader, ends, hub)
                # A replica that cannot learn of revocations holds back, rather than deliver to a revoked token.
                while token and page.deliveries and not (reader.ended or self._access.is_fresh()):
                    await asyncio.sleep(_RETRY_SECONDS)
                if not reader.ended:
                    yield page
        finally:
            hub.leave(reader)
            self.hubs.release(reader.space)
            readers.remove(reader)
            metrics.OPEN_STREAMS.dec()

    async def _catch_up(self, reader: SubscriptionReader, ends: Positions, hub: Hub) -> Page:
        deadline = time.monotonic() + self._settings.heartbeat_seconds
        while not reader.ended:
            try:
                page, selected = await self._step(reader, _CATCH_UP_PAGE, ends, _RETRY_SECONDS * 8)
            except Unavailable:
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                if not selected.more:
                    hub.join(reader)  # before the page is sent, since a slow socket must not hold the hub back
                    if page.deliveries:
                        reader.wake()  # a heartbeat tells the reader that it is up to date
                if page.deliveries or page.gap or not selected.more:
                    return page
            if time.monotonic() > deadline:
                break
        return Page([], str(Cursor(reader.identity, reader.positions)), gap=False)

    async def codes(self, space: str, after: str | None, limit: int, wait: float) -> CodePage:
        """Every live code of a space, for a device that matches by itself."""
        limits.PAGE_ITEMS.check(limit)
        ends = await self._submissions.ends()
        positions = ends if after == "now" else self._positions(after, ends)
        gap = False
        deadline = time.monotonic() + wait
        request = Browse(space=space, after=positions, limit=limit, barrier=ends, wait=self._settings.patience_seconds)
        while True:
            browsed = await self.selection.browse(request)
            floor = browsed.floor
            positions = latest(browsed.positions, floor or positions)
            gap = gap or bool(after and floor)
            left = deadline - time.monotonic()
            up_to_date = reached(positions, ends)
            if browsed.batches or (up_to_date and (gap or left <= 0 or self.stopping.is_set())):
                cursor = str(Cursor(self._submissions.identity, positions))
                return CodePage(batches=browsed.batches, cursor=cursor, gap=gap)
            if not (up_to_date or browsed.more):
                raise Unavailable("documents that were acknowledged have not reached the archive yet")
            request = Browse(space=space, after=positions, limit=limit, wait=min(max(left, 0), 2))
