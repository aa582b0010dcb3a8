"""Getting erased records off the brokers' disks.

DeleteRecords only hides them. They go when their segment does, and the newest segment ends only when a record comes
after it has reached its age. So a partition that has stood empty for that long is sent a filler, to begin a new one.

A filler's key is the offset that it expects. One that got it follows no record in its segment, so it may stay; and
while it stays, the partition is not empty, and no replica sends another.

Some brokers silently lengthen a short segment, so the filler may have joined the old one, and would keep it for ever.
So fillers are erased too, and sent again, at intervals that double for as long as the partition is idle.
"""

import time
from collections import Counter
from collections.abc import Sequence

from likewire_services.storage.kafka import log_settings
from likewire_services.storage.kafka.brokers import END, START, Brokers
from likewire_services.storage.kafka.reading import Reader
from likewire_services.storage.kafka.writing import Writer

_MOST_FILLERS = 16  # several replicas may each send one at once
FILLER_SECONDS = 300  # until the first filler is erased


def _filler_key(offset: int) -> bytes:
    return b"filler %d" % offset


class Eraser:
    def __init__(self, brokers: Brokers, writer: Writer, topic: str, partitions: int) -> None:
        self._brokers = brokers
        self._writer = writer
        self._topic = topic
        self._partitions = partitions
        self._reader = Reader(brokers, topic, partitions)
        self._empty_since: dict[tuple[int, int], float] = {}  # by partition and its end
        self._settled: dict[int, tuple[int, int]] = {}  # the start and end at which only fillers were left
        self._filled_since: dict[int, tuple[int, float]] = {}  # the start at which they were first seen, and when
        self._refills: Counter[int] = Counter()  # how often a partition's fillers were erased since its last record

    async def erase(self, before: Sequence[int]) -> None:
        starts = await self._brokers.offsets(self._topic, self._partitions, START)
        ends = await self._brokers.offsets(self._topic, self._partitions, END)
        deletions = {
            partition: min(goal, end)
            for partition, (start, goal, end) in enumerate(zip(starts, before, ends, strict=True))
            if start < min(goal, end) and await self._is_due(partition, start, end)
        }
        if deletions:
            await self._brokers.delete(self._topic, deletions)
        now = time.monotonic()
        empty = [(partition, end) for partition, end in enumerate(ends) if 0 < end == starts[partition]]
        self._empty_since = {place: self._empty_since.get(place, now) for place in empty}
        for (partition, end), since in self._empty_since.items():
            if now - since > log_settings.SEGMENT_SECONDS + 1:
                await self._writer.append(self._topic, partition, _filler_key(end), b"")

    async def _is_due(self, partition: int, start: int, end: int) -> bool:
        if not await self._holds_only_fillers(partition, start, end):
            self._refills[partition] = 0
            return True
        if partition not in self._filled_since or self._filled_since[partition][0] != start:
            self._filled_since[partition] = start, time.monotonic()
        if time.monotonic() - self._filled_since[partition][1] < FILLER_SECONDS * 2 ** self._refills[partition]:
            return False
        self._refills[partition] += 1
        return True

    async def _holds_only_fillers(self, partition: int, start: int, end: int) -> bool:
        if end - start <= _MOST_FILLERS and self._settled.get(partition) != (start, end):
            entries, reached = await self._reader.read(partition, start)
            only_fillers = reached == end and all(entry.value == b"" for entry in entries)
            if only_fillers and entries and entries[0].key == _filler_key(entries[0].offset):
                self._settled[partition] = start, end
        return self._settled.get(partition) == (start, end)
