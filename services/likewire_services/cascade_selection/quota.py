"""Holds each subscription of this replica's shards to its quota of kept matches. The oldest go, and leave a gap."""

from likewire.messages.matches import Matched, positions_past
from likewire_services.cascade_selection.match_store import MatchStore
from likewire_services.cascade_selection.matching import Matching
from likewire_services.cascade_selection.upkeep import Upkeep
from likewire_services.cascade_selection.versions import Versions
from likewire_services.runtime import metrics
from likewire_services.runtime.scheduler import Scheduler

_GROWTH_BETWEEN_COUNTS = 0.25  # counting reads every match
_COUNTED_IN_A_TURN = 5000


class MatchQuota:
    def __init__(
        self, most: int, store: MatchStore, versions: Versions, matching: Matching, upkeep: Upkeep, scheduler: Scheduler
    ) -> None:
        self._most = most
        self._store = store
        self._versions = versions
        self._matching = matching
        self._upkeep = upkeep
        self._scheduler = scheduler
        self._counted_at = 0

    async def enforce(self) -> None:
        kept = len(self._store.index)
        if not 0 < self._most < kept or self._store.added - self._counted_at < _GROWTH_BETWEEN_COUNTS * kept:
            return
        self._counted_at = self._store.added
        counts = await self._store.counts()
        for space, matching in list(self._matching.spaces.items()):
            listed = list(matching.subscriptions.items())
            for start in range(0, len(listed), _COUNTED_IN_A_TURN):
                async with self._scheduler.turn((space, "upkeep")):
                    some = listed[start : start + _COUNTED_IN_A_TURN]
                    over = [id_ for id_, numbers in some if self._count(space, id_, numbers, counts) > self._most]
                for id_ in over:
                    await self._trim(space, id_)

    def _numbers(self, space: str, id_: str) -> list[int]:
        return [version.number for version in self._versions.history(space, id_).versions]

    def _count(self, space: str, id_: str, current: list[int], counts: dict[int, int]) -> int:
        numbers = self._numbers(space, id_) if (space, id_) in self._upkeep.edited else current
        return sum(counts.get(number, 0) for number in numbers)

    async def _trim(self, space: str, id_: str) -> None:
        async with self._scheduler.turn((space, "upkeep")):
            numbers = self._numbers(space, id_)
            floor = self._store.floor_of(space, id_)
            excess = self._store.index.find(numbers, floor)[: -self._most]
        if len(excess):
            trimmed = [(id_, numbers, positions_past(excess, floor))]
            await self._store.append(Matched(space=space, shards=[], spans=[], trimmed=trimmed))
            metrics.TRIMMED_MATCHES.inc(len(excess))
