"""The calls that cascade selection answers. Any replica has every document and match, and so can answer any."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from likewire.errors import Unavailable
from likewire.messages import selection
from likewire.messages.control import Subscription
from likewire.messages.cursor import Positions, latest, reached
from likewire.messages.identity import KEY_BYTES
from likewire.messages.matches import shard_of
from likewire.messages.selection import Selected
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.batches import positions_through
from likewire_services.cascade_selection.binding import Binder
from likewire_services.cascade_selection.feed_ranges import FeedRanges
from likewire_services.cascade_selection.feed_reading import FeedReading
from likewire_services.cascade_selection.groups import Groups
from likewire_services.cascade_selection.inbox import Inbox
from likewire_services.cascade_selection.match_store import MatchStore
from likewire_services.cascade_selection.previews import preview
from likewire_services.cascade_selection.published import list_published
from likewire_services.cascade_selection.sampling import sample
from likewire_services.cascade_selection.searches import search_archive
from likewire_services.cascade_selection.unread import UnreadCounts
from likewire_services.cascade_selection.versions import Versions
from likewire_services.cascade_selection.withdrawals import list_withdrawals
from likewire_services.runtime.scheduler import reading
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import now_ms

_BROWSED_DOCUMENTS = 8192
_NOTIFICATION_ID = re.compile(f"[0-9a-f]{{{2 * KEY_BYTES}}}")


class ArchiveSelector:
    def __init__(
        self,
        archive: Archive,
        store: MatchStore,
        subscriptions: Table[Subscription],
        versions: Versions,
        binder: Binder,
        groups: Groups,
        stopping: asyncio.Event,
        renewal_seconds: float,
    ) -> None:
        self.changes = archive.changes
        self.loaded = False  # until then the archive may still hold documents that have been withdrawn
        self._stopping = stopping
        self._renewal_ms = 1000 * renewal_seconds
        self._archive = archive
        self._store = store
        self._subscriptions = subscriptions
        self._versions = versions
        self._binder = binder
        self._groups = groups
        self._feeds = FeedReading(archive, store, versions, binder)
        ranges = FeedRanges(archive, store, subscriptions, versions, binder)
        self._unread = UnreadCounts(ranges, archive.dead)
        self._inbox = Inbox(archive, ranges, versions, binder)

    async def _wait_until_loaded(self, seconds: float) -> None:
        if not await self.changes.until(lambda: self.loaded, min(seconds, 2)):
            raise Unavailable("this replica is still building its archive")

    async def _reach(self, barrier: Positions, seconds: float) -> None:
        if not await self.changes.until(lambda: reached(self._archive.positions, barrier), seconds):
            raise Unavailable("documents that were acknowledged have not reached the archive yet")

    async def _wait(self, request: selection.ReadRequest, through: Callable[[], Positions]) -> None:
        def has_come() -> bool:
            if request.barrier is not None:
                return reached(through(), request.barrier)
            return not reached(request.after, through())

        await self.changes.until(lambda: has_come() or self._stopping.is_set(), request.wait)

    async def select(self, request: selection.Select) -> Selected:
        await self._wait_until_loaded(request.wait)
        id_ = request.subscription
        if subscription := await self._subscriptions.find(id_):
            space = subscription.space
            await self._versions.table.confirm()  # a backfill that was acknowledged must be part of the feed

            def is_settled() -> bool:
                return self._versions.history(space, id_).is_readable or not self._subscriptions.has(id_)

            if not await self._versions.table.changes.until(is_settled, max(request.wait, 1)):
                subscription = await self._subscriptions.current(id_)
        if subscription is None or not self._subscriptions.has(id_):
            return Selected(positions=request.after, more=False, gone=True)
        await self._wait(request, partial(self._store.through, space, shard_of(id_, self._store.shards)))
        return await self._feeds.read(subscription, request.after, request.limit)

    async def count_unread(self, request: selection.CountUnread) -> selection.Counted:
        await self._wait_until_loaded(request.wait)
        return await self._unread.count(request)

    async def inbox(self, request: selection.ListInbox) -> selection.InboxListed:
        await self._wait_until_loaded(request.wait)
        return await self._inbox.page(request)

    async def withdrawals(self, request: selection.ListWithdrawals) -> selection.Withdrawn:
        await self._wait_until_loaded(request.wait)
        await self._reach(request.barrier, request.wait)
        space = request.space
        deaths = self._archive.dead.counts[space]
        listed = list_withdrawals(self._archive, space, request.after)
        if listed.items:
            return listed
        await self.changes.until(lambda: self._archive.dead.counts[space] != deaths, request.hold)
        return list_withdrawals(self._archive, space, listed.positions)

    async def listen(self, request: selection.Listen) -> selection.Heard:
        await self._wait_until_loaded(request.wait)
        return await self._groups.listen(request)

    async def browse(self, request: selection.Browse) -> selection.Browsed:
        await self._wait_until_loaded(request.wait)
        await self._wait(request, lambda: self._archive.positions)
        space = request.space
        after = request.after
        async with self._binder.scheduler.turn(reading(space, request.principal)):
            if request.newest is not None:
                after = latest(after, self._archive.before(self._archive.newest(space, request.newest)))
            scan = self._archive.scan(after, self._archive.positions, space, max(request.limit, _BROWSED_DOCUMENTS))
            floor = self._archive.floor(space)
        published = []
        room = request.limit
        positions = scan.positions
        more = scan.more
        for number, batch in enumerate(await self._binder.under_kept_streams(space, scan.batches)):
            published += batch.published(room)
            if len(batch.items) >= room:
                positions = positions_through(after, scan.batches, number, int(batch.items[room - 1]))
                more = True
                break
            room -= len(batch.items)
        gap = None if reached(after, floor) else floor
        return selection.Browsed(batches=published, positions=positions, more=more, floor=gap)

    async def preview(self, request: selection.Preview) -> selection.Previewed:
        return await preview(self._archive, self._binder, request)

    async def traffic(self, request: selection.Census) -> selection.Traffic:
        return self._archive.traffic.last_hour(request.space, now_ms())

    async def sample(self, request: selection.Sample) -> selection.Sampled:
        await self._wait_until_loaded(request.wait)
        if request.barrier is not None:
            with suppress(Unavailable):
                await self._reach(request.barrier, request.wait)
        codes = await sample(self._archive, request.space, request.model, request.arriving, self._renewal_ms)
        return selection.Sampled(codes=codes)

    async def stamps(self, request: selection.Stamps) -> selection.Stamped:
        await self._reach(request.barrier, request.wait)
        unused = [stream for stream in request.streams if not self._archive.names_stream(request.space, stream)]
        return selection.Stamped(unused=unused)

    async def published(self, request: selection.ListPublished) -> selection.Published:
        await self._wait_until_loaded(request.wait)
        await self._reach(request.barrier, request.wait)
        return list_published(self._archive, request)

    async def search(self, request: selection.Search) -> selection.Searched:
        await self._wait_until_loaded(request.wait)
        await self._reach(request.barrier, request.wait)
        return await search_archive(self._archive, self._binder, request)

    async def progress(self, request: selection.Progress) -> selection.Progressed:
        await self.changes.until(lambda: self._archive.positions[request.partition] >= request.position, request.wait)
        return selection.Progressed(positions=self._archive.positions)

    async def look_up(self, request: selection.Lookup) -> selection.FoundCode:
        if not _NOTIFICATION_ID.fullmatch(request.notification):
            return selection.FoundCode()
        await self._wait_until_loaded(request.wait)
        code_of = partial(self._archive.code_of, request.space, bytes.fromhex(request.notification))
        with suppress(Unavailable):  # a backlog must not keep anyone from marking what has been delivered
            await self._reach(request.barrier, min(request.wait, 1))
        if (found := code_of()) is None:
            await self._reach(request.barrier, request.wait)
            found = code_of()
        return selection.FoundCode(model=found[0], code=found[1]) if found else selection.FoundCode()
