"""Codes to extended codes: each is resolved to keywords, and given their generalisations or its place in a stream."""

import asyncio
from functools import partial

from likewire.messages.records import STAMPED_FORMAT, Staged, Submission
from likewire.model_file.stream import Stream
from likewire_services.document_extension.stamping import Stamper
from likewire_services.runtime.dead_letters import DeadLetters
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.service import Task
from likewire_services.runtime.stage import StageService
from likewire_services.runtime.streams import StreamRegistry
from likewire_services.storage import log
from likewire_services.storage.waiting import every


def extend(submission: Submission, stream: Stream) -> bytes:
    return stream.resolve(submission.column("codes")).pack()


class DocumentExtension(StageService):
    name = "document-extension"
    source = log.CODES
    sink = log.EXTENDED

    def __init__(
        self, logs: log.Logs, dead_letters: DeadLetters, models: ModelRegistry, streams: StreamRegistry
    ) -> None:
        super().__init__(logs, dead_letters)
        self._models = models
        self._stamper = Stamper(streams, logs[log.RENEWALS])

    def tasks(self) -> list[Task]:
        return [*super().tasks(), partial(every, 1, self._stamper.preload_upcoming)]

    async def transform(self, staged: Staged, submission: Submission) -> Staged:
        if submission.kind != "codes":
            self._stamper.note_withdrawals(submission)
            return staged
        model = await self._models.get(submission.space, submission.model or "")
        if model.trained:
            return staged.model_copy(update={"resolved": extend(submission, model.stream())})
        model.check_codes(submission.column("codes"))  # a direct writer's bad code must not reach a sample
        stream = await self._stamper.stream_for(submission, model)
        resolved = await asyncio.to_thread(extend, submission, stream)
        return staged.model_copy(update={"v": STAMPED_FORMAT, "resolved": resolved, "stream": stream.id})
