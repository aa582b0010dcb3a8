"""Codes, texts and withdrawals: a request is checked whole, then goes into one record. 202 means it is durable."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.convertors import PathConvertor, register_url_convertor

from likewire import limits
from likewire.errors import InputError
from likewire.messages import requests
from likewire.messages.batch import Batch, Item
from likewire.messages.control import Token
from likewire.messages.records import Submission
from likewire.model import Model
from likewire_services.gateway.published import with_kept_links
from likewire_services.gateway.service import gateway_of
from likewire_services.http.hang_ups import while_connected
from likewire_services.http.routes import PlainRoute, Publisher, admitted, body_bytes, read_as, takes
from likewire_services.runtime import metrics
from likewire_services.runtime.encoding import encoded
from likewire_services.runtime.texts import TextRecords, text_records

router = APIRouter(prefix="/v1", tags=["publishing"])
_RECORD_COST_BYTES = 1024  # a record of texts costs as much as encoding these, however short they are


class _Anything(PathConvertor):
    regex = "(?s:.*)"  # `path` stops at a line break, and would take "a\n" for "a"


register_url_convertor("anything", _Anything())


def _submission(
    caller: Token, kind: str, items: Sequence[Item], model: str | None = None, **others: object
) -> Submission:
    submission = Submission.of(items, model, kind=kind, space=caller.space, publisher=caller.principal, **others)
    submission.check_kind()
    return submission


def _counted(value: object) -> object:
    """Too many items are refused before any is looked at."""
    if isinstance(value, dict) and isinstance(value.get("items"), list):
        limits.BATCH_ITEMS.check(len(value["items"]))
    return value


def _codes(caller: Token, value: object) -> Submission:
    if isinstance(value, dict) and "ids" in value:
        sender = {"kind": "codes", "space": caller.space, "publisher": caller.principal}
        submission = Submission.checked(Batch.checked(value).__dict__ | sender)
        submission.check()
        return submission
    body = requests.Codes.checked(_counted(value))
    return _submission(caller, "codes", [each.item() for each in body.items], body.model)


async def _model_of(request: Request, submission: Submission) -> Model:
    models = gateway_of(request).models
    entry = await models.entry(submission.space, submission.model or "")
    # A retry whose first try may have landed is let in: encoded anew, it would count as a change and notify again.
    if entry.retired and "likewire-retry" not in request.headers:
        await models.catalogue.confirm()
        if (await models.entry(submission.space, entry.id)).retired:
            advice = "fetch /v1/models/current, and encode the documents again"
            raise InputError(f"model {entry.id} is retired: {advice}", code="retired_model")
    return await models.of(entry)


async def _submit(request: Request, submission: Submission, model: Model | None = None) -> None:
    """`model` is to check the codes."""
    if submission.kind != "withdrawals" and "likewire-keep-links" in request.headers:
        submission = await with_kept_links(gateway_of(request), submission)
    if len(submission):
        await gateway_of(request).coalescer.submit(submission, model, request.scope["client"])


def _accepted(request: Request, kind: str, count: int, set_aside: int = 0) -> Response:
    metrics.PUBLISHED.labels(kind).inc(count)
    metrics.PUBLISHED_BYTES.labels(kind).inc(body_bytes(request))
    more = b',"set_aside":%d' % set_aside if set_aside else b""
    return Response(b'{"accepted":%d%b}' % (count, more), 202, media_type="application/json")


async def publish_codes(request: Request) -> Response:
    """Publish codes, as items or as packed columns."""
    caller = await admitted(request, "publisher")
    submission = await read_as(request, partial(_codes, caller))
    await _submit(request, submission, await _model_of(request, submission))
    return _accepted(request, "codes", len(submission))


router.add_api_route(
    "/codes",
    publish_codes,
    methods=["POST"],
    status_code=202,
    openapi_extra=takes(requests.Codes, packed=Batch),
    route_class_override=PlainRoute,
)


@router.post("/documents", status_code=202, openapi_extra=takes(requests.Documents))
async def publish_texts(request: Request, caller: Publisher) -> Response:
    """Publish texts for the server to encode, each with the model of its language. It deletes them once it has."""
    body = await read_as(request, lambda value: requests.Documents.checked(_counted(value)))
    space = await gateway_of(request).models.of_space(caller.space)
    items = [each.item() for each in body.items]
    texts = [each.text for each in body.items]
    whole = _submission(caller, "texts", items, space.active, texts=texts)  # a refusal names the request's items
    records = TextRecords([whole], 0)
    if len(space.ids) > 1:
        models = await space.ids_for(texts)
        records = text_records(caller.space, caller.principal, items, texts, models, space.active)
    for submission in records.submissions:
        cost = body_bytes(request) * len(submission) // max(len(items), 1) + _RECORD_COST_BYTES
        await _submit_texts(request, submission, await space.load(submission.model or ""), cost)
    return _accepted(request, "texts", len(items), records.set_aside)


async def _submit_texts(request: Request, submission: Submission, model: Model, cost: int) -> None:
    """Topic identification takes records in order, so whatever it spends on these, other spaces wait for."""
    gateway = gateway_of(request)
    space = submission.space
    has_room = gateway.settings.queued_text_bytes and not gateway.queued_text.wait_of(space, cost)
    if has_room and not gateway.shared_logs.waits_for_stream(space, model):
        gateway.queued_text.spend(space, cost)
        await _submit(request, submission)
    else:
        async with while_connected(request.scope):
            submission = await gateway.workers.call(space, cost, encoded, model, submission)
        await _submit(request, submission, model)


@router.post("/withdrawals", status_code=202, openapi_extra=takes(requests.Withdrawals))
async def withdraw_many(request: Request, caller: Publisher) -> Response:
    """Take documents out of the feeds."""
    body = await read_as(request, lambda value: requests.Withdrawals.checked(_counted(value)))
    return await _withdraw(request, caller, [each.item() for each in body.items])


async def _withdraw(request: Request, caller: Token, items: Sequence[Item]) -> Response:
    await _submit(request, _submission(caller, "withdrawals", items))
    return _accepted(request, "withdrawals", len(items))


@router.delete("/codes/{id:anything}", status_code=202)
async def withdraw(
    request: Request,
    caller: Publisher,
    id: str,
    source: str | None = None,
    version: Annotated[int | None, Query(ge=0, lt=1 << 63)] = None,
) -> Response:
    """Take one document out of the feeds."""
    return await _withdraw(request, caller, [Item(id, source=source, version=version)])
