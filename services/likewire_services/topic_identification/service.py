"""Submissions to codes: texts are encoded, and codes and withdrawals pass through."""

import asyncio

from likewire.messages.records import Staged, Submission
from likewire_services.runtime.dead_letters import DeadLetters
from likewire_services.runtime.encoding import encoded
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.stage import StageService
from likewire_services.storage import log


class TopicIdentification(StageService):
    name = "topic-identification"
    source = log.SUBMISSIONS
    sink = log.CODES
    # Most of a small batch's cost is fixed, in every later service too. In step, they have time to spare under load.
    linger_seconds = 0.03

    def __init__(self, logs: log.Logs, dead_letters: DeadLetters, models: ModelRegistry) -> None:
        super().__init__(logs, dead_letters)
        self._models = models

    def read(self, entry: log.Entry) -> Staged:
        # A gateway may write to Kafka directly, so nothing here has been checked for sure.
        submission = Submission.from_bytes(entry.value) if entry.value else None
        if submission is not None:
            submission.check()
        return Staged(origin=entry.offset, at=entry.at, submission=submission)

    async def transform(self, staged: Staged, submission: Submission) -> Staged:
        if submission.kind != "texts":
            return staged
        model = await self._models.get(submission.space, submission.model or "")
        return staged.model_copy(update={"submission": await asyncio.to_thread(encoded, model, submission)})
