"""Choosing each batch's stream, and asking for a new one when a space's codes have doubled.

Each replica counts the codes that it has seen since it started. Whatever that misses, the daily renewal takes in.
"""

import time
from collections import deque
from dataclasses import dataclass, field

import structlog

from likewire import limits
from likewire.messages.records import Submission
from likewire.messages.streams import Renewal, StreamEntry
from likewire.methods.general.stream import GeneralStream
from likewire.model import Model
from likewire.model_file.codec import EMPTY_CODE
from likewire_services.runtime.streams import StreamRegistry
from likewire_services.storage.log import Log

log = structlog.get_logger()

_WAIT_SECONDS = 4
_SILENCE_SECONDS = 30  # a writer that has not answered is not waited for, or asked the same again, for this long
_ARRIVING_SECONDS = 60  # by then a batch is taken to be in the archive
_TRUSTED_SECONDS = 10  # well within the time for which a stream is kept after the next has taken over
_MOST_ARRIVING = 2 * limits.STREAM_CODES.most
_UNSAMPLED = dict.fromkeys(("titles", "urls", "previews", "digests"))


@dataclass
class _Growth:
    """Of a space's codes under one model, since its newest stream was made."""

    since: tuple[str, int] | None  # that stream, and the last renewal that was answered
    count: int = 0
    seen: set[bytes] = field(default_factory=set)  # only while the sample is not full
    asked_at: float = float("-inf")


class _Arriving:
    """A space's latest batches, so that a young stream can include what has not reached the archive."""

    def __init__(self) -> None:
        self.batches: deque[Submission] = deque()
        self.used_at = time.monotonic()
        self._size = 0

    def add(self, submission: Submission) -> None:
        self.batches.append(submission.model_copy(update=_UNSAMPLED))
        self._size += len(submission)
        while self._size > _MOST_ARRIVING or len(self.batches) > _MOST_ARRIVING:
            self._size -= len(self.batches.popleft())


class Stamper:
    def __init__(self, streams: StreamRegistry, renewals: Log) -> None:
        self._streams = streams
        self._renewals = renewals
        self._growths: dict[tuple[str, str], _Growth] = {}
        self._arriving: dict[str, _Arriving] = {}
        self._unanswered_at = float("-inf")

    def note_withdrawals(self, submission: Submission) -> None:
        if arriving := self._arriving.get(submission.space):
            arriving.add(submission)

    def is_young(self, space: str, model: str) -> bool:
        head = self._streams.head(space, model)
        return head is None or head.count < limits.STREAM_CODES.most

    async def stream_for(self, submission: Submission, model: Model) -> GeneralStream:
        """It is in the log by now, so every replica of cascade selection can find it."""
        space = submission.space
        table = self._streams.table
        if time.monotonic() > table.confirmed_at + _TRUSTED_SECONDS:
            await table.confirm()
        head = self._streams.head(space, model.id)
        before = head.count if head else 0
        growth = self._growth(space, model.id, head)
        is_young = self.is_young(space, model.id)
        if is_young:
            model.check_codes(submission.column("codes"))  # a direct writer's bad code must not reach the sample
            self._note_codes(submission, growth, await self._streams.current(space, model))
            due = max(1, min(before, limits.STREAM_CODES.most - before))
        else:
            growth.count += len(submission)
            due = before
        if growth.count >= due and time.monotonic() > growth.asked_at + _SILENCE_SECONDS:
            arriving = list(self._arriving[space].batches) if is_young else []
            renewal = Renewal(space=space, model=model.id, count=before + growth.count, arriving=arriving)
            offset = await self._renewals.append(renewal.to_bytes())
            growth.asked_at = time.monotonic()
            if is_young and time.monotonic() > self._unanswered_at + _SILENCE_SECONDS:
                await self._wait_for_answer(renewal, offset)
        return await self._streams.current(space, model)

    def _growth(self, space: str, model: str, head: StreamEntry | None) -> _Growth:
        newest = (head.upcoming or head.id, head.answered) if head else None
        if (space, model) not in self._growths or self._growths[space, model].since != newest:
            self._growths[space, model] = _Growth(newest)
        return self._growths[space, model]

    def _note_codes(self, submission: Submission, growth: _Growth, current: GeneralStream) -> None:
        arriving = self._arriving.setdefault(submission.space, _Arriving())
        arriving.add(submission)
        arriving.used_at = time.monotonic()
        if growth.count < limits.STREAM_CODES.most:
            growth.seen |= set(submission.column("codes")).difference(current.codes, [EMPTY_CODE])
            growth.count = len(growth.seen)

    async def _wait_for_answer(self, renewal: Renewal, offset: int) -> None:
        def is_answered() -> bool:
            head = self._streams.head(renewal.space, renewal.model)
            return head is not None and (head.answered >= offset or head.count >= limits.STREAM_CODES.most)

        if not await self._streams.table.changes.until(is_answered, _WAIT_SECONDS):
            self._unanswered_at = time.monotonic()
            log.warning("no new stream came in time, so batches keep the one before", model=renewal.model)

    async def forget_idle(self) -> None:
        oldest = time.monotonic() - _ARRIVING_SECONDS
        self._arriving = {space: each for space, each in self._arriving.items() if each.used_at > oldest}

    async def preload_upcoming(self) -> None:
        """Learn each upcoming stream before a batch needs it."""
        await self.forget_idle()
        for head in map(self._streams.table.get, self._streams.table.flagged()):
            if head and head.upcoming and (head.space, head.model) in self._growths:
                await self._streams.get(head.space, head.model, head.upcoming)
