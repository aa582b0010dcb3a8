"""The one writer of each space's streams. The replicas share out the spaces.

- A stream's file is in the log before a head names it, and is deleted only when no head and no retained batch does.
- A young stream takes over at once, since a batch waits for it. Any other is first announced as `upcoming`.
- Nothing depends on the writer: while it is away, batches are stamped with the stream that there is.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import partial

import structlog

from likewire import limits
from likewire.errors import InputError, Unavailable
from likewire.messages.records import Submission
from likewire.messages.selection import Sample, Selection, Stamps
from likewire.messages.streams import Renewal, StreamEntry
from likewire.methods.general.stream import GeneralStream
from likewire_services.runtime import metrics
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.streams import StreamRegistry, empty_stream, head_name
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.storage.log import RENEWALS, Entry, Logs
from likewire_services.storage.waiting import Changes, every, now_ms, persistently

log = structlog.get_logger()

_LONGEST_NOTICE_SECONDS = 120
_LONGEST_SWEEP_SECONDS = 600
_WAIT_SECONDS = 2
_FRESH_MS = 30_000


@dataclass(eq=False)
class StreamWriter:
    settings: Settings
    logs: Logs
    submissions: SubmissionLog
    models: ModelRegistry
    streams: StreamRegistry
    selection: Selection

    def __post_init__(self) -> None:
        self._table = self.streams.table
        self._period = min(self.settings.stream_renewal_seconds, self.settings.retention_seconds)
        self._notice = min(_LONGEST_NOTICE_SECONDS, self._period / 4)
        self._is_mine: Callable[[str], bool] | None = None
        self._shares = Changes()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._follow_shares())
            await self._shares.until(lambda: self._is_mine is not None)
            tasks.create_task(every(self._notice / 4, partial(self._for_each_head, self._advance)))
            sweep_seconds = min(_LONGEST_SWEEP_SECONDS, self._notice * 5)
            tasks.create_task(every(sweep_seconds, partial(self._for_each_head, self._sweep)))
            await self._follow_renewals()

    async def _follow_shares(self) -> None:
        async with aclosing(self.logs.share("streams")) as shares:
            async for self._is_mine in shares:
                self._shares.announce()

    def _owns(self, space: str) -> bool:
        return self._is_mine is not None and self._is_mine(space)

    async def _follow_renewals(self) -> None:
        async with aclosing(self.logs[RENEWALS].follow([0])) as source:
            async for fetched in source:
                for entry in fetched.entries:
                    try:
                        await persistently(partial(self._answer, entry))
                    except InputError as error:
                        log.error("a renewal cannot be answered", offset=entry.offset, reason=str(error))

    async def _answer(self, entry: Entry) -> None:
        renewal = Renewal.from_bytes(entry.value or b"")
        if not self._owns(renewal.space):
            return
        async with self._table.editing(renewal.space):
            await self._table.confirm()
            head = self.streams.head(renewal.space, renewal.model) or await self._first_head(renewal)
            if entry.offset <= head.answered:
                return
            changes: dict[str, object] = {"answered": entry.offset}
            if head.count < limits.STREAM_CODES.most:
                is_fresh = now_ms() - entry.at < _FRESH_MS  # or else the archive knows better by now
                stream = await self._make(head, renewal.arriving if is_fresh else ())
                changes |= {"id": stream.id, "upcoming": None, "count": max(renewal.count, len(stream.codes))}
            elif renewal.count >= 2 * head.count and head.upcoming is None:
                changes |= {"upcoming": (await self._make(head)).id, "count": renewal.count}
            else:  # another replica has asked for the same
                return
            await self._put_head(head, changes)

    async def _first_head(self, renewal: Renewal) -> StreamEntry:
        empty = empty_stream(await self.models.get(renewal.space, renewal.model))
        return StreamEntry(name=head_name(renewal.model), id=empty.id, space=renewal.space, model=renewal.model)

    async def _put_head(self, head: StreamEntry, changes: dict[str, object]) -> None:
        await self._table.put(head.model_copy(update={**changes, "changed_at": now_ms()}))

    async def _make(self, head: StreamEntry, arriving: Sequence[Submission] = ()) -> GeneralStream:
        # An arriving batch waits for this stream, so the archive cannot reach it.
        barrier = None if arriving else await self.submissions.ends()
        request = Sample(
            space=head.space, model=head.model, arriving=list(arriving), barrier=barrier, wait=_WAIT_SECONDS
        )
        codes = (await self.selection.sample(request)).codes
        stream = GeneralStream(await self.models.get(head.space, head.model), codes)
        entry = StreamEntry(name=stream.id, id=stream.id, space=head.space, model=head.model, data=stream.to_bytes())
        if stream.codes and not self._table.has(entry.key):
            await self._table.put(entry)
            metrics.STREAMS_MADE.inc()
        return stream

    async def _for_each_head(self, job: Callable[[StreamEntry], Awaitable[None]]) -> None:
        await self._table.confirm()
        for listed in self._table.within("heads/"):
            if self._owns(listed.space):
                async with self._table.editing(listed.space):
                    with suppress(Unavailable):  # it is tried again next time
                        await job(self._table.get(listed.key) or listed)

    def _has_stood(self, head: StreamEntry, seconds: float) -> bool:
        return abs(now_ms() - head.changed_at) >= 1000 * seconds  # the clock may have been set back

    async def _advance(self, head: StreamEntry) -> None:
        if head.upcoming is not None:
            if self._has_stood(head, self._notice):
                await self._put_head(head, {"id": head.upcoming, "upcoming": None})
        elif self._has_stood(head, self._period - self._notice):
            stream = await self._make(head)
            size = len(stream.codes)
            count = max(head.count, size) if size == limits.STREAM_CODES.most else size
            await self._put_head(head, {"upcoming": stream.id, "count": count})

    async def _sweep(self, head: StreamEntry) -> None:
        """After the notice no stage stamps an earlier stream, and the barrier brings in the batches that one did."""
        stored = [key.rpartition("/")[2] for key in self._table.keys(f"files/{head.space}/{head.model}/")]
        earlier = [id_ for id_ in stored if id_ not in (head.id, head.upcoming)]
        if earlier and self._has_stood(head, self._notice):
            barrier = await self.submissions.ends()
            request = Stamps(space=head.space, streams=earlier, barrier=barrier, wait=_WAIT_SECONDS)
            for id_ in (await self.selection.stamps(request)).unused:
                await self._table.delete(f"{head.space}/{id_}")
