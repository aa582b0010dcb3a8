"""A stage as a service: one record out for each one in, whatever becomes of it."""

from functools import partial
from typing import ClassVar

from likewire.errors import InputError
from likewire.messages.records import Staged, Submission
from likewire_services.runtime import metrics
from likewire_services.runtime.dead_letters import DeadLetters
from likewire_services.runtime.service import Backlog, Service, Task
from likewire_services.storage.log import SUBMISSIONS, Entry, Logs, LogSpec, Stage, refuse_newer
from likewire_services.storage.waiting import every, persistently

_ERASE_SECONDS = 2


def read_staged(entry: Entry) -> Staged | None:
    """None for a filler."""
    return Staged.from_bytes(entry.value) if entry.value else None


class StageService(Service):
    """`read` and `transform` raise `InputError` for a bad record."""

    source: ClassVar[LogSpec]
    sink: ClassVar[LogSpec]

    def __init__(self, logs: Logs, dead_letters: DeadLetters) -> None:
        self._logs = logs
        self._dead_letters = dead_letters
        self._stage = Stage(self.name, self.source, self.sink, self._process)
        self._processed = metrics.PROCESSED.labels(self.name)

    def read(self, entry: Entry) -> Staged | None:
        return read_staged(entry)

    async def transform(self, staged: Staged, submission: Submission) -> Staged:
        raise NotImplementedError

    def tasks(self) -> list[Task]:
        return [partial(self._logs.run_stage, self._stage), partial(every, _ERASE_SECONDS, self._erase_committed)]

    async def backlog(self) -> Backlog:
        return Backlog(await self._logs.committed(self._stage), await self._logs[self.source].ends())

    async def _erase_committed(self) -> None:
        await self._logs[self.source].erase(await self._logs.committed(self._stage))

    async def _process(self, entries: list[Entry]) -> list[bytes]:
        return [await persistently(partial(self._process_one, entry)) for entry in entries]

    async def _process_one(self, entry: Entry) -> bytes:
        staged = None
        try:
            if (staged := self.read(entry)) is None:
                return b""
            if (submission := staged.submission) is not None:
                staged = await self.transform(staged, submission)
                self._processed.inc(len(submission))
            return staged.to_bytes()
        except InputError as error:
            # Only in the first log is an offset an origin, and there a direct writer's wrong `v` must block no one.
            has_origin = staged is not None or self.source is SUBMISSIONS
            if not has_origin:
                refuse_newer(error, self.source.name)
            origin = staged.origin if staged else entry.offset
            await self._dead_letters.add(entry, error, staged.submission if staged else None, origin)
            return Staged(origin=origin, at=staged.at if staged else entry.at).to_bytes() if has_origin else b""
