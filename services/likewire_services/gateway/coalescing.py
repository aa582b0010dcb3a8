"""Requests that arrive together share a record, so that one code costs little more than a code in a batch.

- A space has a queue for each partition, and a publisher always uses the same one. Its requests are written in order.
- One write of a queue is under way at a time. What arrives meanwhile makes the next records.
- A request is answered only once its record is durable, and no fault of one request fails another.
"""

import asyncio
import time
from bisect import bisect_left
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from cachetools import LRUCache

from likewire import limits
from likewire.errors import InputError
from likewire.messages.batch import refuse
from likewire.messages.records import Submission
from likewire.model import Model
from likewire_services.gateway.shared_logs import Backlog, SharedLogs
from likewire_services.runtime.submissions import SubmissionLog

# With this many connections at work, a write waits for the others: while requests keep coming, and no longer than so.
_MANY_CONNECTIONS = 8
_AT_WORK_SECONDS = 0.1
_LULL_SECONDS = 0.004
_LINGER_SECONDS = 0.02
_REMEMBERED_QUEUES = 10_000


class _Request(NamedTuple):
    submission: Submission
    size: int
    model: Model | None  # the one that has yet to check its codes
    written: asyncio.Future[None]

    def end(self, error: Exception | None = None) -> None:
        if self.written.done():
            return
        if error:
            self.written.set_exception(error)
        else:
            self.written.set_result(None)


def _grouped(requests: list[_Request]) -> list[list[_Request]]:
    """A request joins the last record of its sort, unless that is full or its publisher is in a later one."""
    groups: list[list[_Request]] = []
    sizes: list[int] = []
    last_of_sort: dict[Hashable, int] = {}
    last_of_publisher: dict[str, int] = {}
    for request in requests:
        submission = request.submission
        sort = submission.kind, submission.model, submission.digests is None
        place = last_of_sort.get(sort, -1)
        if (
            place < last_of_publisher.get(submission.publisher, 0)
            or sizes[place] + request.size > limits.BATCH_ITEMS.most
            or submission.kind == "texts"  # each is as much as topic identification should meet at once
        ):
            place = last_of_sort[sort] = len(groups)
            groups.append([])
            sizes.append(0)
        groups[place].append(request)
        sizes[place] += request.size
        last_of_publisher[submission.publisher] = place
    return groups


def _sound(group: list[_Request]) -> list[_Request]:
    """Refuses the others. Checking a hundred codes takes about as long as checking one."""
    model = group[0].model
    faults = model.faults([code for each in group for code in each.submission.column("codes")]) if model else {}
    if not faults:
        return group
    first = 0
    for request in group:
        own = {item: faults[first + item] for item in range(request.size) if first + item in faults}
        first += request.size
        try:
            refuse(own, "malformed_code")
        except InputError as error:
            request.end(error)
    return [request for request in group if not request.written.done()]


@dataclass
class _Queue:
    backlog: Backlog
    waiting: list[_Request] = field(default_factory=list)
    connections: dict[Hashable, float] = field(default_factory=dict)  # when each last sent
    all_here: asyncio.Event = field(default_factory=asyncio.Event)
    writer: asyncio.Task[None] | None = None

    def add(self, request: _Request, connection: Hashable) -> None:
        self.waiting.append(request)
        self.connections[connection] = time.monotonic()
        if len(self.waiting) >= len(self.connections):
            self.all_here.set()

    async def take(self, most: int) -> list[_Request]:
        """Whole requests, until they hold `most` items. 0 is all."""
        now = time.monotonic()
        self.connections = {each: at for each, at in self.connections.items() if now - at < _AT_WORK_SECONDS}
        if len(self.connections) >= _MANY_CONNECTIONS:
            await self._linger(now + _LINGER_SECONDS)
        sizes = list(accumulate(request.size for request in self.waiting))
        taken = self.waiting[: bisect_left(sizes, most or sizes[-1]) + 1]
        del self.waiting[: len(taken)]
        return taken

    async def _linger(self, deadline: float) -> None:
        count = 0
        while count < len(self.waiting) < len(self.connections) and time.monotonic() < deadline:
            if sum(request.size for request in self.waiting) >= limits.BATCH_ITEMS.most // 4:
                return
            count = len(self.waiting)
            self.all_here.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_LULL_SECONDS):
                    await self.all_here.wait()


class Coalescer:
    def __init__(self, submissions: SubmissionLog, shared: SharedLogs) -> None:
        self._shared = shared
        self._submissions = submissions
        self._busy: dict[tuple[str, int], _Queue] = {}
        self._idle: LRUCache[tuple[str, int], _Queue] = LRUCache(_REMEMBERED_QUEUES)

    def submit(self, submission: Submission, model: Model | None, connection: Hashable) -> asyncio.Future[None]:
        """Done once it is durable. Its columns must have been checked; its codes are checked here, by `model`."""
        key = submission.space, self._submissions.partition_of(submission.key)
        if (queue := self._busy.get(key)) is None:
            queue = self._busy[key] = self._idle.pop(key) if key in self._idle else _Queue(Backlog(key[1]))
            queue.writer = asyncio.create_task(self._drain(key, queue))
        request = _Request(submission, len(submission), model, asyncio.get_running_loop().create_future())
        queue.add(request, connection)
        return request.written

    async def _drain(self, key: tuple[str, int], queue: _Queue) -> None:
        while queue.waiting:
            taken: list[_Request] = []
            try:
                await self._shared.wait_for_room(key[0], queue.backlog)
                taken = await queue.take(self._shared.window)
                await self._write(taken, queue.backlog)
            except Exception as error:
                for request in (*taken, *queue.waiting):  # those would meet the same, and be told twice as late
                    request.end(error)
                queue.waiting = []
        self._idle[key] = self._busy.pop(key)

    async def _write(self, requests: list[_Request], backlog: Backlog) -> None:
        groups = list(filter(None, map(_sound, _grouped(requests))))
        records = [Submission.joined([request.submission for request in group]) for group in groups]
        for group, record in zip(groups, records, strict=True):
            await self._shared.wait_for_stream(record, group[0].model)

        async def append(group: list[_Request], record: Submission) -> None:
            backlog.add(await self._submissions.append(record.to_bytes(), key=record.key), len(record))
            for request in group:
                request.end()

        for failure in await asyncio.gather(*map(append, groups, records), return_exceptions=True):
            if failure:
                raise failure
