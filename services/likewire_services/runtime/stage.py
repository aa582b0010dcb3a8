"""A stage as a service: one record out for each one in, whatever becomes of it."""

from collections.abc import Awaitable, Callable
from functools import partial

from likewire.errors import InputError
from likewire.messages.records import Staged, Submission
from likewire_services.runtime import metrics
from likewire_services.runtime.dead_letters import DeadLetters
from likewire_services.runtime.service import Backlog, Context, Service
from likewire_services.storage.log import SUBMISSIONS, Entry, LogSpec, Stage, refuse_newer
from likewire_services.storage.waiting import every, persistently

_ERASE_SECONDS = 2


def read_staged(entry: Entry) -> Staged | None:
    """None for a filler."""
    return Staged.from_bytes(entry.value) if entry.value else None


def stage_service(
    context: Context,
    name: str,
    source: LogSpec,
    sink: LogSpec,
    read: Callable[[Entry], Staged | None],
    work: Callable[[Staged, Submission], Awaitable[Staged]],
) -> Service:
    """`read` opens an entry, and `work` does the stage's job. Either raises `InputError` for a bad record."""
    logs = context.logs
    dead_letters = DeadLetters(context.dead_letters, name, source, context.settings.dead_letter_flood)
    processed = metrics.PROCESSED.labels(name)

    async def one(entry: Entry) -> bytes:
        staged = None
        try:
            if (staged := read(entry)) is None:
                return b""
            if (submission := staged.submission) is not None:
                staged = await work(staged, submission)
                processed.inc(len(submission))
            return staged.to_bytes()
        except InputError as error:
            if staged is None and source is not SUBMISSIONS:  # there, a direct writer's wrong `v` must block no one
                refuse_newer(error, source.name)
            origin = staged.origin if staged else entry.offset
            await dead_letters.add(entry, error, staged.submission if staged else None, origin)
            # An offset is an origin only in the first log.
            known = staged is not None or source is SUBMISSIONS
            return Staged(origin=origin, at=staged.at if staged else entry.at).to_bytes() if known else b""

    async def process(entries: list[Entry]) -> list[bytes]:
        return [await persistently(partial(one, entry)) for entry in entries]

    stage = Stage(name, source, sink, process)

    async def erase_what_is_done() -> None:
        await logs[source].erase(await logs.committed(stage))

    async def backlog() -> Backlog:
        return Backlog(await logs.committed(stage), await logs[source].ends())

    return Service(
        [partial(logs.run_stage, stage), partial(every, _ERASE_SECONDS, erase_what_is_done)], backlog=backlog
    )
