"""Reading one feed from a position on: first what a backfill must scan for, and then the kept matches."""

from typing import NamedTuple

import numpy as np

from likewire.errors import Unavailable
from likewire.messages.control import Subscription
from likewire.messages.cursor import STRIDE, Positions, earliest, latest, reached
from likewire.messages.matches import MatchArray, positions_past, shard_of
from likewire.messages.selection import Match, Selected
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.batches import ArchivedBatch, positions_through
from likewire_services.cascade_selection.binding import MOST_STREAMS, Binder, ProfileSet
from likewire_services.cascade_selection.dead_documents import MOST_PARTITIONS
from likewire_services.cascade_selection.match_store import MatchStore
from likewire_services.cascade_selection.passes import Found
from likewire_services.cascade_selection.profile_sets import ProfileSets
from likewire_services.cascade_selection.verdicts import verdicts_in
from likewire_services.cascade_selection.versions import History, Version, Versions
from likewire_services.runtime.scheduler import TURN_SECONDS, Scheduler, Share, reading

_STEP_DOCUMENTS = 8192
_CALL_SECONDS = 0.5
_KEPT_PROFILES = 1024  # enough for those who are paging


class _Step(NamedTuple):
    """What one turn has read from the files, all as of one moment."""

    positions: Positions
    more: bool
    version: Version | None = None
    found: Found | None = None
    unscanned: list[ArchivedBatch] | None = None


def open_matches(archive: Archive, scheduler: Scheduler, matches: MatchArray) -> tuple[Found, int]:
    """Open the first matches' batches, for one turn. Gives those that are live, and how many it went through."""
    deadline = scheduler.clock() + TURN_SECONDS
    origins, items = np.divmod(matches["position"], STRIDE)
    keys, firsts, key_of = np.unique(
        origins * MOST_PARTITIONS + matches["partition"], return_index=True, return_inverse=True
    )
    batches: list[ArchivedBatch] = []
    numbers = np.full(len(keys), -1)
    streams: set[str | None] = set()
    taken = len(matches)
    order = np.argsort(firsts)
    for place, key in zip(order.tolist(), keys[order].tolist(), strict=True):
        if batches and (len(streams) > MOST_STREAMS or scheduler.clock() > deadline):
            taken = int(firsts[place])
            break
        if batch := archive.open_at(key % MOST_PARTITIONS, key // MOST_PARTITIONS):
            numbers[place] = len(batches)
            batches.append(batch)
            streams.add(batch.stream)
    verdicts = verdicts_in(matches)
    found = Found(batches, numbers[key_of] * STRIDE + items, matches["version"], verdicts).take(slice(taken))
    is_live = found.places >= 0
    if thinned := [number for number, batch in enumerate(batches) if not batch.is_whole]:
        live = np.concatenate([number * STRIDE + batches[number].items for number in thinned])
        is_live &= ~np.isin(found.places // STRIDE, thinned) | np.isin(found.places, live)
    return found.take(is_live), taken


class FeedReading:
    def __init__(self, archive: Archive, store: MatchStore, versions: Versions, binder: Binder) -> None:
        self._archive = archive
        self._store = store
        self._versions = versions
        self._scheduler = binder.scheduler
        self._bound = ProfileSets(binder, _KEPT_PROFILES)  # of one version each

    def _profile(self, version: Version, share: Share) -> ProfileSet:
        profiles = self._bound.get(version.number, share)
        profiles.add(version)
        return profiles

    async def read(self, subscription: Subscription, after: Positions, limit: int) -> Selected:
        space = subscription.space
        share = reading(space, subscription.principal)
        deadline = self._scheduler.clock() + _CALL_SECONDS
        matches: list[Match] = []
        positions = after
        gap = None
        while True:
            async with self._scheduler.turn(share):
                history = self._versions.history(space, subscription.id)
                if not history.is_readable:
                    raise Unavailable("the subscription has not reached this replica yet")
                if not reached(positions, floor := self._store.floor_of(space, subscription.id)):
                    gap = floor
                    positions = latest(positions, floor)
                step = self._next_step(subscription, history, positions, limit - len(matches))
            if step.version and step.unscanned:
                step = await self._scan(self._profile(step.version, share), step, positions, limit - len(matches))
            written: list[Match] = []
            if step.version and step.found and len(step.found.places):
                written, _ = await self._profile(step.version, share).notify(step.found)
            if step.version and not self._versions.table.has(step.version.key):
                continue  # a backfill has taken its place meanwhile, and must judge these documents
            matches += written
            positions = step.positions
            more = step.more
            if not more or len(matches) >= limit or self._scheduler.clock() > deadline:
                return Selected.model_construct(positions=positions, more=more, floor=gap, matches=matches, gone=False)

    def _next_step(self, subscription: Subscription, history: History, after: Positions, limit: int) -> _Step:
        space = subscription.space
        backfill = history.backfill
        if backfill and backfill.before and not reached(after, backfill.before):
            horizon = earliest(backfill.before, self._archive.positions)
            scan = self._archive.scan(after, horizon, space, _STEP_DOCUMENTS, MOST_STREAMS)
            more = scan.more or horizon == backfill.before
            return _Step(scan.positions, more, backfill.version, unscanned=scan.batches)
        through = latest(after, self._store.through(space, shard_of(subscription.id, self._store.shards)))
        versions = {version.number: version for version in history.versions}
        kept = self._store.index.find(list(versions), after, limit + 1)
        if not len(kept):
            return _Step(through, more=False)
        version = versions[int(kept["version"][0])]
        own = kept[kept["version"] == version.number][:limit]
        found, taken = open_matches(self._archive, self._scheduler, own)
        more = taken < len(kept)
        return _Step(positions_past(own[:taken], after if more else through), more, version, found)

    async def _scan(self, profile: ProfileSet, step: _Step, after: Positions, limit: int) -> _Step:
        found = await profile.find(step.unscanned or [])
        if len(found.places) <= limit:
            return step._replace(found=found)
        positions = positions_through(after, found.batches, *divmod(int(found.places[limit - 1]), STRIDE))
        return _Step(positions, True, step.version, found.take(slice(limit)))
