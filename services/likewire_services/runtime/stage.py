"""A stage as a service: one record out for each one in, whatever becomes of it."""

from contextlib import suppress
from functools import partial
from typing import ClassVar, NamedTuple

from likewire.errors import InputError
from likewire.messages.records import Staged, Submission
from likewire_services.runtime import metrics
from likewire_services.runtime.dead_letters import DeadLetters
from likewire_services.runtime.service import Backlog, Service, Task
from likewire_services.storage.log import SUBMISSIONS, Entry, Logs, LogSpec, Stage, refuse_newer
from likewire_services.storage.waiting import every, persistently

_ERASE_SECONDS = 2


class Submitted(NamedTuple):
    staged: Staged
    submission: Submission


def read_staged(entry: Entry) -> Staged | None:
    """None for a filler."""
    return Staged.from_bytes(entry.value) if entry.value else None


class StageService(Service):
    """`read` and the transforms raise `InputError` for a bad record. A batch with one is done again one by one."""

    source: ClassVar[LogSpec]
    sink: ClassVar[LogSpec]
    linger_seconds: ClassVar[float] = 0

    def __init__(self, logs: Logs, dead_letters: DeadLetters) -> None:
        self._logs = logs
        self._dead_letters = dead_letters
        self._stage = Stage(self.name, self.source, self.sink, self._process, self.linger_seconds)
        self._processed = metrics.PROCESSED.labels(self.name)

    def read(self, entry: Entry) -> Staged | None:
        return read_staged(entry)

    async def transform(self, staged: Staged, submission: Submission) -> Staged:
        raise NotImplementedError

    async def transform_all(self, records: list[Submitted]) -> list[Staged]:
        """A stage whose work costs less in bulk overrides this instead."""
        return [await self.transform(*record) for record in records]

    def tasks(self) -> list[Task]:
        return [partial(self._logs.run_stage, self._stage), partial(every, _ERASE_SECONDS, self._erase_committed)]

    async def backlog(self) -> Backlog:
        return Backlog(await self._logs.committed(self._stage), await self._logs[self.source].ends())

    async def _erase_committed(self) -> None:
        await self._logs[self.source].erase(await self._logs.committed(self._stage))

    async def _process(self, entries: list[Entry]) -> list[bytes]:
        if len(entries) > 1:
            with suppress(InputError):
                return await persistently(partial(self._outputs, list(map(self.read, entries))))
        return [await persistently(partial(self._process_one, entry)) for entry in entries]

    async def _outputs(self, inputs: list[Staged | None]) -> list[bytes]:
        records = [
            Submitted(staged, staged.submission) for staged in inputs if staged and staged.submission is not None
        ]
        transformed = iter(await self.transform_all(records))
        outputs = [next(transformed) if staged and staged.submission is not None else staged for staged in inputs]
        self._processed.inc(sum(len(record.submission) for record in records))
        return [staged.to_bytes() if staged else b"" for staged in outputs]

    async def _process_one(self, entry: Entry) -> bytes:
        staged = None
        try:
            staged = self.read(entry)
            [output] = await self._outputs([staged])
            return output
        except InputError as error:
            # Only in the first log is an offset an origin, and there a direct writer's wrong `v` must block no one.
            has_origin = staged is not None or self.source is SUBMISSIONS
            if not has_origin:
                refuse_newer(error, self.source.name)
            origin = staged.origin if staged else entry.offset
            await self._dead_letters.add(entry, error, staged.submission if staged else None, origin)
            return Staged(origin=origin, at=staged.at if staged else entry.at).to_bytes() if has_origin else b""
