"""A stage's work and its progress, whatever a consumer group does to the order of deliveries.

For each partition, `done` is an offset before which every record's output is durable. That stays true whoever owns the
partition, and it is the only thing ever committed. Records before it are dropped. If one comes from beyond it, those
between are read from the log first: readers drop origins that they have passed, so a late output would be lost.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial

from likewire_services.storage.kafka.reading import Reader
from likewire_services.storage.kafka.writing import Pair, Writer
from likewire_services.storage.log import Entry, Stage
from likewire_services.storage.waiting import Changes, persistently

_BATCH_RECORDS = 256
BATCH_BYTES = 128 << 10  # some 4,000 codes: the next service starts on those while this one goes on


class Relay:
    def __init__(
        self, stage: Stage, source: Reader, writer: Writer, sink: str, committed: Callable[[], Awaitable[list[int]]]
    ) -> None:
        self.stage = stage
        self._source = source
        self._committed = committed
        self._append = partial(writer.append_some, sink)
        self._waiting: list[Entry] = []
        self._waiting_bytes = 0
        self._changes = Changes()
        self.done: defaultdict[int, int] = defaultdict(int)
        self.unsaved: set[int] = set()  # partitions whose `done` the group may not know

    async def take(self, entries: list[Entry]) -> None:
        """A batch is whatever has come since the last began. A record that comes after a lull waits for no others."""
        for entry in entries:
            await self._changes.until(self._has_room)
            self._waiting.append(entry)
            self._waiting_bytes += len(entry.value or b"")
            if len(self._waiting) == 1 or not self._has_room():
                self._changes.announce()

    def _has_room(self) -> bool:
        return len(self._waiting) < _BATCH_RECORDS and self._waiting_bytes < BATCH_BYTES

    async def run(self) -> None:
        while True:
            await self._changes.until(lambda: bool(self._waiting))
            entries = self._waiting
            self._waiting = []
            self._waiting_bytes = 0
            self._changes.announce()
            await self.relay(entries)

    async def relay(self, entries: list[Entry]) -> None:
        batch: list[Entry] = []
        expected = self.done.copy()
        for entry in entries:
            if entry.offset > expected[entry.partition]:
                await self._emit(batch)
                await self._catch_up(entry.partition, entry.offset)
                batch = []
                expected = self.done.copy()
            if entry.offset == expected[entry.partition]:
                batch.append(entry)
                expected[entry.partition] += 1
        await self._emit(batch)
        self.unsaved.update(entry.partition for entry in entries)

    async def _catch_up(self, partition: int, goal: int) -> None:
        """Nearly always another replica has done what lies between, and the committed offset says so."""
        self.done[partition] = max(self.done[partition], (await persistently(self._committed))[partition])
        while self.done[partition] < goal:
            entries, reached = await persistently(partial(self._source.read, partition, self.done[partition]))
            await self._emit(entries)
            self.done[partition] = reached

    async def _emit(self, entries: list[Entry]) -> None:
        if not entries:
            return
        outputs: defaultdict[int, list[Pair]] = defaultdict(list)
        for entry, value in zip(entries, await self.stage.process(entries), strict=True):
            outputs[entry.partition].append((entry.key, value))
        await asyncio.gather(*(self._deliver(partition, pairs) for partition, pairs in outputs.items()))
        self.done.update((entry.partition, entry.offset + 1) for entry in entries)

    async def _deliver(self, partition: int, pairs: list[Pair]) -> None:
        """One batch at a time, so that a failed write leaves no hole behind a later one."""
        while pairs:
            pairs = pairs[await persistently(partial(self._append, partition, pairs)) :]
