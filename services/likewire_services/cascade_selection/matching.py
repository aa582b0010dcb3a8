"""This replica's part of the matching: it takes its share of the shards, and runs a `SpaceMatching` for each space."""

import asyncio
from contextlib import aclosing
from functools import partial

from likewire.messages.matches import shard_of
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.binding import Binder
from likewire_services.cascade_selection.match_store import MatchStore
from likewire_services.cascade_selection.shards import Shards
from likewire_services.cascade_selection.space_matching import SpaceMatching
from likewire_services.cascade_selection.upkeep import Upkeep
from likewire_services.cascade_selection.versions import Versions
from likewire_services.storage.log import Logs
from likewire_services.storage.waiting import every, now_ms, persistently

_LISTED_BETWEEN_PAUSES = 500


class Matching:
    def __init__(
        self,
        logs: Logs,
        shards: Shards,
        archive: Archive,
        store: MatchStore,
        versions: Versions,
        binder: Binder,
        upkeep: Upkeep,
        retention_seconds: float,
    ) -> None:
        self.spaces: dict[str, SpaceMatching] = {}
        self._logs = logs
        self._shards = shards
        self._archive = archive
        self._store = store
        self._versions = versions
        self._binder = binder
        self._upkeep = upkeep
        self._retention = retention_seconds
        self._tasks = asyncio.TaskGroup()

    async def run(self) -> None:
        """Call it once the archive and the matches are loaded: a replica that is not must take no shards."""
        await persistently(self._versions.table.confirm)
        async with self._tasks:
            self._versions.watchers.append(self._edited)
            self._archive.watchers.append(self._grown)
            try:
                self._tasks.create_task(every(self._retention / 8, self._renew_progress))
                await self._follow_shares()
            finally:
                self._versions.watchers.remove(self._edited)
                self._archive.watchers.remove(self._grown)

    def _of(self, space: str) -> SpaceMatching:
        if space not in self.spaces:
            matching = SpaceMatching(space, self._shards, self._archive, self._store, self._versions, self._binder)
            self.spaces[space] = matching
            self._tasks.create_task(matching.run())
            self._tasks.create_task(every(1, partial(self._bind_ahead, matching)))
        return self.spaces[space]

    async def _bind_ahead(self, matching: SpaceMatching) -> None:
        if matching.profiles.members:
            await matching.profiles.bind_ahead()

    def _grown(self, space: str) -> None:
        self._of(space).wake()

    def _edited(self, space: str, subscription: str) -> None:
        if self._shards.holds(subscription):
            self._of(space).note_edit(subscription)

    async def _follow_shares(self) -> None:
        async with aclosing(self._logs.share("matching")) as shares:
            async for is_mine in shares:
                moved = self._shards.assign(is_mine)
                for count, (scope, _) in enumerate(self._versions.table.listing() if moved else (), 1):
                    space, subscription, _ = scope.split("/")
                    if shard_of(subscription, self._shards.total) in moved:
                        self._of(space).note_edit(subscription)
                        self._upkeep.note(space, subscription)
                    if count % _LISTED_BETWEEN_PAUSES == 0:
                        await asyncio.sleep(0)
                self._shards.ready = self._shards.held
                # A replica that was rebuilt may wait for the outcome of a resend, which this one has ignored.
                for space in self._archive.spaces():
                    self._of(space).wake(must_record=True)
                self._upkeep.list_subscriptions()

    async def _renew_progress(self) -> None:
        """The log must tell how far a space was matched for as long as any replica may still load its documents."""
        oldest = now_ms() - 1000 * self._retention / 2
        for space in self._archive.spaces():
            if any(self._store.progress(space, shard).at < oldest for shard in self._shards.ready):
                self._of(space).wake(must_record=True)

    def lag(self) -> tuple[int, float]:
        """The batches that wait to be matched here, and for how many seconds the oldest has."""
        batches = 0
        oldest = now = now_ms()
        for space in self.spaces:
            behind = [shard for shard in self._shards.held if self._store.is_behind(space, shard)]
            if behind:
                count, at = self._archive.waiting(space, min(self._store.progress(space, each).done for each in behind))
                batches += count
                oldest = min(oldest, at or now)
        return batches, (now - oldest) / 1000
