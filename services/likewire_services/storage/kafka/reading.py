"""Reading a log from given offsets, with no consumer group.

aiokafka's consumer does not fit: it goes back to the start when an offset is past the end, and it does not wake when
compaction has left a stretch with no records. Here a position only ever rises.
"""

import asyncio
import random
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, suppress
from typing import Any

import structlog
from aiokafka import errors
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.record.memory_records import MemoryRecords

from likewire.errors import Unavailable
from likewire_services.storage.kafka.brokers import FAULTS, PAUSE_SECONDS, SLOW, START, Brokers, check
from likewire_services.storage.log import Entry, Fetched

log = structlog.get_logger()

# A broker answers as soon as there is a record, so the wait adds no latency. A larger record still comes, alone.
_WAIT_MS = 2000
_YIELD_SECONDS = 0.001  # asking costs a third of this, which the work on the last answer should not wait for
_PARTITION_BYTES = 1 << 20
_ANSWER_BYTES = 8 << 20
_FETCH_TIMEOUT_MS = 10_000

Read = tuple[list[Entry], dict[int, int]]  # entries, and the next offset of each partition that moved


def _unpack(partition: int, position: int, data: bytes, entries: list[Entry]) -> int:
    batches = MemoryRecords(data)
    while batches.has_next():
        batch = batches.next_batch()
        if not batch.validate_crc():
            raise errors.CorruptRecordException(f"a batch at offset {position} fails its checksum")
        if not batch.is_control_batch:
            entries += (Entry(partition, r.offset, r.timestamp, r.key, r.value) for r in batch if r.offset >= position)
        position = max(position, batch.next_offset)
    return position


class Reader:
    def __init__(self, brokers: Brokers, topic: str, partitions: int) -> None:
        self._brokers = brokers
        self._topic = topic
        self._partitions = partitions
        self._last_fault = ""

    async def _fetch(self, leader: int | None, positions: Mapping[int, int], wait_ms: int) -> Read:
        wanted = [(partition, position, _PARTITION_BYTES) for partition, position in positions.items()]
        random.shuffle(wanted)  # the first is always served, so none starves
        request = FetchRequest(wait_ms, 1, _ANSWER_BYTES, 0, [(self._topic, wanted)])
        answer = await self._brokers.send(leader, request, SLOW)
        entries: list[Entry] = []
        moved = {}
        fault = 0
        for partition, error_code, *_, data in (row for _, rows in answer.topics for row in rows):
            position = positions[partition]
            if error_code == errors.OffsetOutOfRangeError.errno:
                position = (await self._brokers.offsets(self._topic, self._partitions, START))[partition]
            elif not error_code:
                position = _unpack(partition, position, data, entries)
            if position > positions[partition]:
                moved[partition] = position
            else:
                fault = error_code or fault
        if not moved:
            check(fault)
        elif fault:
            with suppress(*FAULTS):  # one partition's trouble must not hold up the others
                await self._brokers.refresh()
        return entries, moved

    async def read(self, partition: int, position: int) -> tuple[list[Entry], int]:
        """Some of what is there now, and the offset after it."""

        async def attempt() -> Read:
            [leader] = self._brokers.by_leader(self._topic, [partition])
            return await self._fetch(leader, {partition: position}, 0)

        entries, moved = await self._brokers.retrying(attempt)
        return entries, moved.get(partition, position)

    async def _poll(self, leader: int | None, positions: Mapping[int, int]) -> Read:
        await asyncio.sleep(_YIELD_SECONDS)
        try:
            read = await self._fetch(leader, positions, _WAIT_MS)
            self._last_fault = ""
            return read
        except (*FAULTS, Unavailable) as error:
            if self._last_fault != type(error).__name__:
                self._last_fault = type(error).__name__
                log.warning("a log cannot be read just now", log=self._topic, reason=self._last_fault)
        await asyncio.sleep(PAUSE_SECONDS)
        with suppress(*FAULTS):
            await self._brokers.refresh()
        return [], {}

    async def follow(self, start: Sequence[int]) -> AsyncGenerator[Fetched, None]:
        """One fetch at a time waits at each leader, so a slow or dead broker holds up only its own partitions."""
        positions = list(start)
        idle = set(range(self._partitions))
        polls: dict[int | None, tuple[asyncio.Task[Read], list[int]]] = {}
        with suppress(*FAULTS):
            await self._brokers.refresh()
        try:
            while True:
                for leader, led in self._brokers.by_leader(self._topic, idle).items():
                    if leader not in polls:
                        polls[leader] = asyncio.create_task(self._poll(leader, {p: positions[p] for p in led})), led
                        idle.difference_update(led)
                await asyncio.wait([task for task, _ in polls.values()], return_when=asyncio.FIRST_COMPLETED)
                entries = []
                before = list(positions)
                for leader, (task, led) in list(polls.items()):
                    if task.done():
                        found, moved = task.result()
                        entries += found
                        positions = [moved.get(partition, position) for partition, position in enumerate(positions)]
                        idle.update(led)
                        del polls[leader]
                if positions != before:
                    yield Fetched(entries, list(positions))
        finally:
            for task, _ in polls.values():
                task.cancel()


async def follow(options: dict[str, Any], topic: str, positions: Sequence[int]) -> AsyncGenerator[Fetched, None]:
    """Each follower has its own connections, since its fetches keep them waiting."""
    async with (
        aclosing(Brokers(options | {"request_timeout_ms": _FETCH_TIMEOUT_MS}, [topic])) as brokers,
        aclosing(Reader(brokers, topic, len(positions)).follow(positions)) as stream,
    ):
        async for fetched in stream:
            yield fetched
