"""Submissions to codes: texts are encoded, and codes and withdrawals pass through."""

import asyncio
from hashlib import blake2b

from likewire.messages.packing import pack_column
from likewire.messages.records import Staged, Submission
from likewire.model import Model
from likewire_services.runtime.service import Context, Service
from likewire_services.runtime.stage import stage_service
from likewire_services.storage import log


def identify(submission: Submission, model: Model) -> Submission:
    texts = submission.texts or []
    digests = [blake2b(text.encode(), digest_size=8).digest() for text in texts]
    codes = pack_column(model.encode_many(texts))
    return submission.model_copy(
        update={"kind": "codes", "texts": None, "codes": codes, "digests": pack_column(digests)}
    )


def read(entry: log.Entry) -> Staged:
    # A gateway may write to Kafka directly, so nothing here has been checked for sure.
    submission = Submission.from_bytes(entry.value) if entry.value else None
    if submission is not None:
        submission.check()
    return Staged(origin=entry.offset, at=entry.at, submission=submission)


def build(context: Context) -> Service:
    models = context.models

    async def work(staged: Staged, submission: Submission) -> Staged:
        if submission.kind != "texts":
            return staged
        model = await models.get(submission.space, submission.model or "")
        return staged.model_copy(update={"submission": await asyncio.to_thread(identify, submission, model)})

    return stage_service(context, "topic-identification", log.SUBMISSIONS, log.CODES, read, work)
