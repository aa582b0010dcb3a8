"""Readiness, liveness, and what the replicas know of each other."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from likewire.errors import InputError, Unavailable
from likewire.messages.schema import Record
from likewire_services.runtime import metrics
from likewire_services.runtime.service import Service
from likewire_services.runtime.settings import SERVICES
from likewire_services.storage.log import Log
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import persistently

_REPORT_SECONDS = 2
_STARTING_SECONDS = 0.1
_SILENCE_SECONDS = 10


class ReplicaReport(Record):
    service: str
    id: str
    ready: bool
    lag: int
    leaving: bool = False


class ReplicaRegistry:
    """The replicas that have reported lately."""

    def __init__(self) -> None:
        self._reports: dict[str, tuple[float, ReplicaReport]] = {}

    async def record(self, replica: ReplicaReport) -> None:
        now = time.monotonic()
        self._reports = {key: last for key, last in self._reports.items() if now - last[0] < _SILENCE_SECONDS}
        self._reports[replica.id] = now, replica

    async def follow(self, log: Log) -> None:
        async with aclosing(log.follow(await persistently(log.ends))) as reports:
            async for fetched in reports:
                for entry in fetched.entries:
                    with suppress(InputError):
                        await self.record(ReplicaReport.from_bytes(entry.value or b""))

    def replicas(self, service: str) -> list[ReplicaReport]:
        oldest = time.monotonic() - _SILENCE_SECONDS
        return [r for at, r in self._reports.values() if r.service == service and at > oldest and not r.leaving]

    def is_ready(self, service: str) -> bool:
        return any(replica.ready for replica in self.replicas(service))

    def unready(self) -> list[str]:
        """No request waits for the collector, and an install that follows no web feed needs none."""
        return [service for service in SERVICES if service != "collector" and not self.is_ready(service)]


@dataclass(eq=False)
class HealthMonitor:
    """Measures one service of this process, and the tables that it waits for, and sends reports of them."""

    service: Service
    tables: list[Table[Any]]
    stopping: asyncio.Event
    stall_seconds: float
    send: Callable[[ReplicaReport], Awaitable[object]]

    def __post_init__(self) -> None:
        self.name = self.service.name
        self._id = secrets.token_hex(8)
        self._lag = 0
        self._stuck_since: dict[tuple[int, int], float] = {}  # by input, and the place where it stands

    def is_ready(self) -> bool:
        return not self.stopping.is_set() and all(table.loaded for table in self.tables) and self.service.is_ready()

    def is_stalled(self) -> bool:
        oldest = time.monotonic() - self.stall_seconds
        return any(since < oldest for since in self._stuck_since.values())

    async def run(self) -> None:
        while True:
            try:
                await self._measure()
                await self.report()
            except Unavailable:
                self._stuck_since = {}  # the log is away, and no restart would bring it back
            ready = self.is_ready()
            for _ in range(round(_REPORT_SECONDS / _STARTING_SECONDS)):
                await asyncio.sleep(_STARTING_SECONDS)
                if self.is_ready() != ready:
                    break

    async def _measure(self) -> None:
        done, ends = await self.service.backlog()
        self._lag = self.service.queued() + sum(max(0, end - place) for place, end in zip(done, ends, strict=True))
        inputs = list(zip(done, ends, strict=True))
        for table in self.tables:
            [end] = await table.end()
            inputs.append((table.position, end))
        stuck = [(number, place) for number, (place, end) in enumerate(inputs) if place < end]
        self._stuck_since = {key: self._stuck_since.get(key, time.monotonic()) for key in stuck}
        metrics.LAG.labels(self.name).set(self._lag)

    async def report(self) -> None:
        ready = self.is_ready()
        leaving = self.stopping.is_set()
        metrics.READY.labels(self.name).set(ready)
        await self.send(ReplicaReport(service=self.name, id=self._id, ready=ready, lag=self._lag, leaving=leaving))
