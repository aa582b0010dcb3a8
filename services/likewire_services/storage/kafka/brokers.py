"""Single requests to the brokers, each with a deadline.

aiokafka's consumer and admin client retry without end, share a connection between quick and slow requests, and drop
some error codes. These requests go through its bare client instead.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from aiokafka import TopicPartition, errors
from aiokafka.client import AIOKafkaClient, CoordinationType
from aiokafka.protocol.admin import DeleteRecordsRequest
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.protocol.offset import OffsetRequest

from likewire.errors import Unavailable
from likewire_services.storage.kafka.connection import REQUEST_SECONDS

T = TypeVar("T")

DEADLINE_SECONDS = 5
PAUSE_SECONDS = 0.2
# What ListOffsets takes in place of a time.
END = -1
START = -2
# A broker answers the requests of one connection in turn, so those that may wait have a connection of their own.
QUICK = "quick"
SLOW = "slow"
FAULTS = (errors.KafkaError, OSError)


@asynccontextmanager
async def deadline() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(DEADLINE_SECONDS):
            yield
    except TimeoutError:
        raise Unavailable(f"Kafka did not answer within {DEADLINE_SECONDS} seconds") from None


def check(error_code: int) -> None:
    if error_code:
        raise errors.for_code(error_code)()


class Brokers:
    def __init__(self, options: dict[str, Any], topics: Iterable[str] = ()) -> None:
        self._client = AIOKafkaClient(**options)
        self._topics = list(topics)
        self._started = False
        self._refreshing = asyncio.Lock()

    async def aclose(self) -> None:
        await self._client.close()

    async def refresh(self) -> None:
        """Learn who leads what. If no broker that we know of answers, they may all have moved: begin again."""
        async with self._refreshing:
            if not (self._started and await self._client.force_metadata_update()):
                await self._client.bootstrap()
                self._started = True
                if self._topics:
                    self._client.set_topics(self._topics)
                    await self._client.force_metadata_update()

    def by_leader(self, topic: str, partitions: Iterable[int]) -> dict[int | None, list[int]]:
        led = defaultdict(list)
        for partition in partitions:
            leader = self._client.cluster.leader_for_partition(TopicPartition(topic, partition))
            led[None if leader == -1 else leader].append(partition)
        return led

    async def send(self, broker: int | None, request: Any, lane: str = QUICK) -> Any:
        if broker is None:
            raise errors.LeaderNotAvailableError()
        return await self._client.send(broker, request, group=lane)

    async def ask_any(self, request: Any) -> Any:
        return await self.retrying(lambda: self.send(self._client.get_random_node(), request, SLOW))

    async def retrying(self, attempt: Callable[[], Awaitable[T]]) -> T:
        fault: Exception | None = None
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                while True:
                    try:
                        if fault or not self._started:
                            await self.refresh()
                        return await attempt()
                    except FAULTS as error:
                        await asyncio.sleep(PAUSE_SECONDS if fault else 0)
                        fault = error
        except TimeoutError:
            raise Unavailable(f"Kafka does not answer ({type(fault).__name__ if fault else 'timed out'})") from None

    async def _ask_leaders(
        self, topic: str, values: dict[int, int], request: Callable[[Any], Any], lane: str
    ) -> list[Any]:
        """Send each leader the values of its partitions, all at once. Returns the answer's row for each partition."""
        requests = [
            self.send(leader, request([(topic, [(partition, values[partition]) for partition in led])]), lane)
            for leader, led in self.by_leader(topic, values).items()
        ]
        answers = [await requests[0]] if len(requests) == 1 else await asyncio.gather(*requests)
        return sorted(row for answer in answers for _, rows, *_ in answer.topics for row in rows)

    async def offsets(self, topic: str, partitions: int, which: int) -> list[int]:
        """A new leader whose high watermark may still trail the old one's gives an error, not a stale end (KIP-207)."""

        async def attempt() -> list[int]:
            wanted = dict.fromkeys(range(partitions), which)
            rows = await self._ask_leaders(topic, wanted, lambda topics: OffsetRequest(-1, 0, topics), QUICK)
            for _, error_code, _, _ in rows:
                check(error_code)
            return [offset for _, _, _, offset in rows]

        return await self.retrying(attempt)

    async def delete(self, topic: str, before: dict[int, int]) -> None:
        def request(topics: Any) -> DeleteRecordsRequest:
            return DeleteRecordsRequest(topics, 1000 * (REQUEST_SECONDS - 1))

        async def attempt() -> None:
            for _, _, error_code, *_ in await self._ask_leaders(topic, before, request, SLOW):
                check(error_code)

        await self.retrying(attempt)

    async def committed(self, group: str, topic: str, partitions: Sequence[int]) -> list[int]:
        async def attempt() -> list[int]:
            if self._client.get_random_node() is None:
                raise errors.NodeNotReadyError()
            coordinator = await self._client.coordinator_lookup(CoordinationType.GROUP, group)
            answer = await self.send(coordinator, OffsetFetchRequest(group, [(topic, list(partitions))]), SLOW)
            check(answer.error_code)
            found = {}
            for partition, offset, _, error_code in answer.topics[0][1]:
                check(error_code)
                found[partition] = max(0, offset)
            return [found[partition] for partition in partitions]

        return await self.retrying(attempt)
