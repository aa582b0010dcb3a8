"""Codes to extended codes: each is resolved to keywords, and their generalisations are added."""

from likewire.messages.records import Staged, Submission
from likewire.model.model import Model
from likewire_services.runtime import log
from likewire_services.runtime.service import Context, Service
from likewire_services.runtime.stage import read_staged, stage_service


def extend(submission: Submission, model: Model) -> bytes:
    return model.extend(model.resolve(submission.column("codes"))).pack()


def build(context: Context) -> Service:
    models = context.models

    async def work(staged: Staged, submission: Submission) -> Staged:
        if submission.kind != "codes":
            return staged
        model = await models.get(submission.space, submission.model or "")
        return staged.model_copy(update={"resolved": extend(submission, model)})

    return stage_service(context, "document-extension", log.CODES, log.EXTENDED, read_staged, work)
