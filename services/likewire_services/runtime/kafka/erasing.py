"""Getting erased records off the brokers' disks.

DeleteRecords only hides them. They go when their segment does, and the newest segment ends only when a record comes
after it has reached its age. So a partition that has stood empty for that long is sent a filler, to begin a new one.

A filler's key is the offset that it expects. One that got it follows no record in its segment, so it may stay; and
while it stays, the partition is not empty, and no replica sends another.
"""

import time
from collections.abc import Sequence

from likewire_services.runtime.kafka import creation
from likewire_services.runtime.kafka.brokers import END, START, Brokers
from likewire_services.runtime.kafka.reading import Reader
from likewire_services.runtime.kafka.writing import Writer

_MOST_FILLERS = 16  # several replicas may each send one at once


def _filler_key(offset: int) -> bytes:
    return b"filler %d" % offset


class Eraser:
    def __init__(self, brokers: Brokers, writer: Writer, topic: str, partitions: int) -> None:
        self._brokers, self._writer, self._topic, self._partitions = brokers, writer, topic, partitions
        self._reader = Reader(brokers, topic, partitions)
        self._empty_since: dict[tuple[int, int], float] = {}  # by partition and its end
        self._settled: dict[int, tuple[int, int]] = {}  # the start and end at which only fillers were left

    async def erase(self, before: Sequence[int]) -> None:
        starts = await self._brokers.offsets(self._topic, self._partitions, START)
        ends = await self._brokers.offsets(self._topic, self._partitions, END)
        doomed = {
            partition: min(goal, end)
            for partition, (start, goal, end) in enumerate(zip(starts, before, ends, strict=True))
            if start < min(goal, end) and not await self._holds_only_fillers(partition, start, end)
        }
        if doomed:
            await self._brokers.delete(self._topic, doomed)
        now = time.monotonic()
        empty = [(partition, end) for partition, end in enumerate(ends) if 0 < end == starts[partition]]
        self._empty_since = {place: self._empty_since.get(place, now) for place in empty}
        for (partition, end), since in self._empty_since.items():
            if now - since > creation.SEGMENT_SECONDS + 1:
                await self._writer.append(self._topic, partition, _filler_key(end), b"")

    async def _holds_only_fillers(self, partition: int, start: int, end: int) -> bool:
        if end - start <= _MOST_FILLERS and self._settled.get(partition) != (start, end):
            entries, reached = await self._reader.read(partition, start)
            only_fillers = reached == end and all(entry.value == b"" for entry in entries)
            if only_fillers and entries and entries[0].key == _filler_key(entries[0].offset):
                self._settled[partition] = start, end
        return self._settled.get(partition) == (start, end)
