"""Codes to extended codes: each is resolved to keywords, and given their generalisations or its place in a stream."""

import asyncio
from functools import partial

from likewire.messages.records import STAMPED_FORMAT, Staged, Submission
from likewire.model_file.stream import Stream
from likewire_services.document_extension.stamping import Stamper
from likewire_services.runtime.service import Context, Service
from likewire_services.runtime.stage import read_staged, stage_service
from likewire_services.storage import log
from likewire_services.storage.waiting import every


def extend(submission: Submission, stream: Stream) -> bytes:
    return stream.resolve(submission.column("codes")).pack()


def build(context: Context) -> Service:
    models = context.models
    stamper = Stamper(context)

    async def work(staged: Staged, submission: Submission) -> Staged:
        if submission.kind != "codes":
            stamper.note_withdrawals(submission)
            return staged
        model = await models.get(submission.space, submission.model or "")
        if model.trained:
            return staged.model_copy(update={"resolved": extend(submission, model.stream())})
        model.check_codes(submission.column("codes"))  # a direct writer's bad code must not reach a sample
        stream = await stamper.stream_for(submission, model)
        resolved = await asyncio.to_thread(extend, submission, stream)
        return staged.model_copy(update={"v": STAMPED_FORMAT, "resolved": resolved, "stream": stream.id})

    service = stage_service(context, "document-extension", log.CODES, log.EXTENDED, read_staged, work)
    service.tasks.append(partial(every, 1, stamper.tend))
    return service
