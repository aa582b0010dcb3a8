"""The subscriptions that one hub's readers listen to. Their new matches are written as notifications in bulk.

Each space's news is made by itself, so a space with much to tell, or with profiles to bind, keeps no other waiting.
Whoever cannot be served from memory is told that it is behind, and reads its feed by the page.
"""

import asyncio
from collections import deque
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from likewire.errors import Unavailable
from likewire.messages.control import Subscription
from likewire.messages.cursor import STRIDE, Positions, earliest, reached
from likewire.messages.matches import MatchArray, is_past, shard_of
from likewire.messages.selection import Join, Match, News
from likewire.model_file.ragged import Array
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.binding import Binder, ProfileSet
from likewire_services.cascade_selection.feed_reading import open_matches
from likewire_services.cascade_selection.match_store import MatchStore
from likewire_services.cascade_selection.passes import Found
from likewire_services.cascade_selection.verdicts import NONE_SCORED, as_scored
from likewire_services.cascade_selection.versions import Version, Versions
from likewire_services.runtime.scheduler import TURN_SECONDS
from likewire_services.storage.table import Table

_TURN_MATCHES = 10_000
_TURN_MEMBERS = 2500  # with more, turns grow, so that a write to a socket still carries several of a backlog's matches
_MOST_GROWTH = 4
_MOST_QUEUED = 1 << 20
_MOST_AT_JOINING = 1000


class SpaceListeners:
    def __init__(
        self,
        space: str,
        archive: Archive,
        store: MatchStore,
        subscriptions: Table[Subscription],
        versions: Versions,
        binder: Binder,
    ) -> None:
        self._space = space
        self._archive = archive
        self._store = store
        self._subscriptions = subscriptions
        self._versions = versions
        self._scheduler = binder.scheduler
        self._share = space, "notifying"
        self.profiles = ProfileSet(binder, self._share)
        self.members: dict[str, list[int]] = {}  # with their versions
        self._by_number: dict[int, Version] = {}
        self._numbers: Array | None = None  # the same, sorted
        self._joining: deque[Join] = deque()
        self._queue: deque[MatchArray] = deque()
        self._queued = 0
        self._gone: list[str] = []
        self._behind: list[str] = []
        self._told = self._through()  # every member has been told of all before these
        self.is_due = False
        self.making: asyncio.Task[News] | None = None
        self.binding: asyncio.Task[None] | None = None

    def _through(self) -> list[Positions]:
        return [self._store.through(self._space, shard) for shard in range(self._store.shards)]

    def is_idle(self) -> bool:
        return not (self.members or self.is_due or self.making)

    def join(self, join: Join) -> None:
        self._joining.append(join)
        self.is_due = True

    def leave(self, subscriptions: set[str]) -> None:
        self._joining = deque(join for join in self._joining if join[1] not in subscriptions)
        for subscription in subscriptions & self.members.keys():
            self._remove(subscription)

    def note_progress(self) -> None:
        self.is_due |= self._through() != self._told

    def note_deletion(self, subscription: str) -> None:
        self.leave({subscription} - {join[1] for join in self._joining})
        self._gone.append(subscription)
        self.is_due = True

    def note_edit(self, subscription: str) -> None:
        versions = self._versions.history(self._space, subscription).versions
        told = self._told[shard_of(subscription, self._store.shards)]
        deleted = set(self.members[subscription]).difference(version.number for version in versions)
        ends = (self._by_number[number].until for number in deleted)
        if not versions or all(end and reached(told, end) for end in ends):
            self._set_versions(subscription, versions)
        else:  # a backfill has taken the place of matches that may still be untold
            self._drop([subscription])

    def _set_versions(self, subscription: str, versions: list[Version]) -> None:
        numbers = [version.number for version in versions]
        for number in set(self.members.get(subscription, ())).difference(numbers):
            del self._by_number[number]
            self.profiles.remove(number)
        self.members[subscription] = numbers
        self._by_number |= zip(numbers, versions, strict=True)
        self._numbers = None
        for version in versions[-1:]:  # the others are bound only if a match names them
            self.profiles.add(version)

    def _of_members(self, matches: MatchArray) -> MatchArray:
        if self._numbers is None:
            self._numbers = np.sort(np.fromiter(self._by_number, np.int64, len(self._by_number)))
        if not len(self._numbers) or not len(matches):
            return NONE_SCORED
        named = matches["version"]
        return matches.compress(self._numbers.take(self._numbers.searchsorted(named), mode="clip") == named)

    def add(self, matches: MatchArray) -> None:
        self.is_due = True
        if len(own := self._of_members(matches)):
            if len(own) > _TURN_MATCHES:  # so that each turn has few documents
                own = own.take(np.argsort(own["position"], kind="stable"))
            self._queue.append(as_scored(own))
            self._queued += len(own)
            if self._queued > _MOST_QUEUED:
                self._drop_all()

    def _remove(self, subscription: str) -> None:
        self._set_versions(subscription, [])
        del self.members[subscription]

    def _drop(self, subscriptions: Iterable[str]) -> None:
        for subscription in sorted(self.members.keys() & subscriptions):
            self._remove(subscription)
            self._behind.append(subscription)
            self.is_due = True

    def _drop_all(self) -> None:
        self._drop(self.members)
        self._queue.clear()
        self._queued = 0
        self._told = self._through()
        self.is_due = True

    def _admit(self, subscription: str, after: Positions) -> bool:
        """What it has missed since its last page goes ahead of the queue. A reader drops what it gets twice."""
        history = self._versions.history(self._space, subscription)
        scanned = history.backfill.before if history.backfill else None
        floor = self._store.floor_of(self._space, subscription)
        if not (history.is_readable and reached(after, floor) and reached(after, scanned or floor)):
            return False
        shard = shard_of(subscription, self._store.shards)
        if not reached(after, self._store.progress(self._space, shard).done):
            numbers = [each.number for each in history.versions]
            missed = as_scored(self._store.index.find(numbers, after, _MOST_AT_JOINING))
            if len(missed) == _MOST_AT_JOINING:
                return False
            if subscription in self.members:
                missed = np.concatenate([self._unqueue(self.members[subscription], after), missed])
            self._queue.appendleft(missed)
            self._queued += len(missed)
        self._set_versions(subscription, history.versions)
        self._told[shard] = earliest(self._told[shard], after)
        return True

    def _unqueue(self, numbers: list[int], before: Positions) -> MatchArray:
        """Take these versions' matches out of the queue, and give those before that place.

        An earlier reader still waits for them, and would drop them if a later match were told first.
        """
        queued = np.concatenate([NONE_SCORED, *self._queue])
        is_own = np.isin(queued["version"], numbers)
        self._queue = deque([queued[~is_own]])
        self._queued = len(self._queue[0])
        return queued[is_own & ~is_past(queued, before)]

    def _take(self) -> MatchArray:
        pieces = []
        most = room = int(_TURN_MATCHES * min(max(1, len(self.members) / _TURN_MEMBERS), _MOST_GROWTH))
        while self._queue and room:
            piece = self._queue.popleft()
            if len(piece) > room:
                self._queue.appendleft(piece[room:])
            pieces.append(piece[:room])
            room -= len(pieces[-1])
        self._queued -= most - room
        return self._of_members(pieces[0] if len(pieces) == 1 else np.concatenate([NONE_SCORED, *pieces]))

    async def news(self) -> News:
        async with self._scheduler.turn(self._share):
            if not all(reached(told, self._store.floor(self._space, shard)) for shard, told in enumerate(self._told)):
                self._drop_all()  # documents have expired untold
            fields: dict[str, object] = {"space": self._space, "gone": self._gone, "behind": self._behind}
            self._gone = []
            self._behind = []
            fields |= self._admit_some()
            taken = self._take()
            found, count = open_matches(self._archive, self._scheduler, taken) if len(taken) else (None, 0)
            if count < len(taken):
                self._queue.appendleft(taken[count:])
                self._queued += len(taken) - count
            if not self._queue:
                self._told = self._through()
                fields["through"] = list(self._told)
            self.is_due = bool(self._queue or self._joining)
        if found and len(found.places):
            fields |= await self._written(found)
        return News.model_construct(**fields)  # type: ignore[arg-type]

    async def _written(self, found: Found) -> dict[str, object]:
        """The fields of the news that tell of these matches."""
        numbers, counts = np.unique(found.versions, return_counts=True)
        owners = {each: self._by_number[each] for each in numbers.tolist()}
        for version in owners.values():
            self.profiles.add(version)
        try:
            notifications, versions = await self.profiles.notify(found.take(np.argsort(found.versions, kind="stable")))
        except Unavailable:
            self._drop_all()
            return {"through": None}
        matches = _by_subscription(notifications, versions, owners)
        fields: dict[str, object] = {"matches": matches, "oldest": found.batches[int(found.places[0]) // STRIDE].at}
        # A version that was let go meanwhile lacks some. No cursor may pass those, by a later match or by `through`.
        short = numbers[np.bincount(numbers.searchsorted(versions), minlength=len(numbers)) < counts]
        if untold := {owners[number].subscription for number in short.tolist()}:
            self._drop(untold)
            fields |= {"matches": {id_: own for id_, own in matches.items() if id_ not in untold}, "through": None}
        return fields

    def _admit_some(self) -> dict[str, list[int]]:
        tickets: dict[str, list[int]] = {"joined": [], "refused": []}
        deadline = self._scheduler.clock() + TURN_SECONDS
        while self._joining and self._scheduler.clock() <= deadline:
            ticket, subscription, _, after = self._joining.popleft()
            is_admitted = self._subscriptions.has(subscription) and self._admit(subscription, after)
            tickets["joined" if is_admitted else "refused"].append(ticket)
        return tickets


def _by_subscription(notifications: list[Match], versions: Array, owners: dict[int, Version]) -> dict[str, list[Match]]:
    """They are in the order of their versions, which for one subscription is that of its feed."""
    matches: dict[str, list[Match]] = {}
    starts = np.flatnonzero(np.diff(versions, prepend=-1))
    for version, (start, end) in zip(
        versions[starts].tolist(), pairwise([*starts.tolist(), len(versions)]), strict=True
    ):
        matches.setdefault(owners[version].subscription, []).extend(notifications[start:end])
    return matches
