"""A matcher's interests in tiles, kept up to date with its profiles.

A removed interest only loses its lane. New ones get tiles of their own, and as in a log-structured tree they are
grouped anew with the earlier ones once they are as many. So a change costs little, and large groups make good tiles.
"""

import numpy as np

from likewire.matching.compiled import tile
from likewire.matching.compiled.grouping import tile_order
from likewire.matching.compiled.lanes import LANES
from likewire.matching.compiled.tile import DETAIL, SUMMARY, Draft, Keys
from likewire.matching.scorer_table import ScorerTable
from likewire.model_file.ragged import Array, owners, starts_of
from likewire.model_file.stream import Stream

MOST_REGROUPED = 16_384  # interests that have a tile already, which bounds the pause
_EMPTY = -1  # the column of a lane that is not in use


class Tiling:
    """Each array has a row for each tile. That of a free number has no gates, so nothing reads its address."""

    def __init__(self, keys: Keys, fours: int) -> None:
        self.keys = keys
        self.fours = fours
        self.summaries = np.zeros(0, SUMMARY)
        self.columns = np.zeros((0, LANES), np.int32)
        self.details = np.zeros((0, LANES), DETAIL)
        self._group_sizes = np.zeros(0, np.int64)  # how many interests the tile's were grouped among; 0 if it is free
        self._members = np.zeros(0, np.int64)
        self._tiles: dict[int, Array] = {}
        self._free: list[int] = []

    @staticmethod
    def of(stream: Stream, scorers: ScorerTable) -> "Tiling":
        """Any thread may call it. The first after a change does the work."""
        with scorers.tiling_lock:
            tiling = scorers.tiling
            changed = scorers.changed
            if not isinstance(tiling, Tiling):
                keys = Keys.of(len(stream.topic_names), len(stream.model.vocabulary))
                tiling = Tiling(keys, (stream.dimensions + 3) // 4)
                changed = set(scorers.records)
            if changed:
                scorers.tiling = None  # so that an update that is cut short leaves nothing half done
                tiling._update(scorers, sorted(changed))
                scorers.changed = set()
                scorers.tiling = tiling
            return tiling

    def _update(self, scorers: ScorerTable, changed: list[int]) -> None:
        self._vacate(changed, len(scorers.addresses))
        added = [column for column in changed if column in scorers.records]
        starts = starts_of([len(scorers.names[column]) for column in added])
        profiles = owners(starts)
        dissolved = self._to_dissolve(len(profiles))
        used = self.columns[dissolved] != _EMPTY
        columns = np.concatenate([np.array(added, np.int32)[profiles], self.columns[dissolved][used]])
        places = np.concatenate([np.arange(len(profiles)) - starts[profiles], self.details["place"][dissolved][used]])
        self._release(dissolved)

        addresses = scorers.addresses[columns]
        gates = np.empty(len(columns), np.uint64)
        sizes = np.empty(len(columns), np.int64)
        tile.survey(addresses, places, gates, sizes)
        draft = Draft.blank(self.fours, LANES * sizes.max(initial=0))
        order = tile_order(gates, sizes)
        waiting = [order[first : first + LANES] for first in range(0, len(order), LANES)][::-1]
        self._make_room(len(waiting))
        while waiting:
            members = waiting.pop()
            if not self._build(draft, addresses[members], columns[members], places[members], len(order)):
                waiting += np.array_split(members, 2)

    def _vacate(self, changed: list[int], width: int) -> None:
        gone = np.zeros(width + 1, bool)  # the last is that of _EMPTY
        gone[changed] = True
        numbers, lanes = np.divmod(np.flatnonzero(gone.take(self.columns)), LANES)
        self.columns[numbers, lanes] = _EMPTY
        np.subtract.at(self._members, numbers, 1)
        np.bitwise_and.at(self.summaries["reaching"], numbers, ~(1 << lanes)[:, None])

    def _to_dissolve(self, new: int) -> Array:
        """The tiles that are half empty, and those of the smallest groups while each is no larger than all before."""
        sizes = np.where(2 * self._members > LANES, self._group_sizes, 0)
        numbers = np.flatnonzero((self._group_sizes > 0) & (sizes <= MOST_REGROUPED // 2))
        numbers = numbers[np.argsort(sizes[numbers], kind="stable")]
        before = starts_of(self._members[numbers])[:-1]
        joining = (sizes[numbers] <= new + before) & ((before < MOST_REGROUPED) | (self._members[numbers] == 0))
        return numbers[np.logical_and.accumulate(joining)]

    def _release(self, numbers: Array) -> None:
        self.summaries[numbers] = 0
        self.columns[numbers] = _EMPTY
        self._group_sizes[numbers] = 0
        self._members[numbers] = 0
        for number in numbers.tolist():
            del self._tiles[number]
            self._free.append(number)

    def _make_room(self, tiles: int) -> None:
        if tiles <= len(self._free):
            return
        old = len(self.summaries)
        more = max(tiles - len(self._free), old // 8)
        self.summaries = _lengthened(self.summaries, more)
        self.details = _lengthened(self.details, more)
        self.columns = _lengthened(self.columns, more, _EMPTY)
        self._group_sizes = _lengthened(self._group_sizes, more)
        self._members = _lengthened(self._members, more)
        self._free += reversed(range(old, old + more))

    def _build(self, draft: Draft, addresses: Array, columns: Array, places: Array, group_size: int) -> bool:
        """Whether the interests fit into one tile. A lone one always does."""
        self._make_room(1)
        number = self._free[-1]
        summary = self.summaries[number : number + 1]
        if not tile.draft_tile(addresses, places, self.keys, draft, summary, self.details[number]):
            summary[:] = 0
            return False
        self._tiles[self._free.pop()] = finished = draft.finished(int(summary["rows"][0]))
        summary["address"] = finished.ctypes.data
        self.columns[number, : len(columns)] = columns
        self._members[number] = len(columns)
        self._group_sizes[number] = group_size
        return True


def _lengthened(table: Array, rows: int, filler: int = 0) -> Array:
    return np.concatenate([table, np.full((rows, *table.shape[1:]), filler, table.dtype)])
