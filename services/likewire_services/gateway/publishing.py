"""Codes, texts and withdrawals: a request is checked whole, then becomes one record. 202 means it is durable."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.convertors import PathConvertor, register_url_convertor

from likewire import limits
from likewire.errors import InputError
from likewire.messages import requests
from likewire.messages.batch import Batch, Item, refuse
from likewire.messages.control import Token
from likewire.messages.records import Submission
from likewire_services.gateway.published import with_kept_links
from likewire_services.gateway.service import gateway_of
from likewire_services.http.routes import Publisher, read_value, takes
from likewire_services.runtime import metrics
from likewire_services.runtime.models import CURRENT

router = APIRouter(prefix="/v1", tags=["publishing"])


class _Anything(PathConvertor):
    regex = "(?s:.*)"  # `path` stops at a line break, and would take "a\n" for "a"


register_url_convertor("anything", _Anything())


def _submission(
    caller: Token, kind: str, items: Sequence[Item], model: str | None = None, **others: object
) -> Submission:
    return Submission.of(items, model, kind=kind, space=caller.space, publisher=caller.principal, **others)


async def _read_items(request: Request) -> object:
    """Too many items are refused before any is looked at."""
    value = await read_value(request)
    if isinstance(value, dict) and isinstance(value.get("items"), list):
        limits.BATCH_ITEMS.check(len(value["items"]))
    return value


async def _check_codes(request: Request, submission: Submission) -> None:
    models = gateway_of(request).models
    space = submission.space
    name = submission.model or ""
    # A retry whose first try may have landed is let in: encoded anew, it would count as a change and notify again.
    if (await models.entry(space, name)).retired and "likewire-retry" not in request.headers:
        await models.catalogue.confirm()
        if (await models.entry(space, name)).retired:
            advice = "fetch /v1/models/current, and encode the documents again"
            raise InputError(f"model {name} is retired: {advice}", code="retired_model")
    refuse((await models.get(space, name)).faults(submission.column("codes")), "malformed_code")


async def _accept(request: Request, submission: Submission) -> Response:
    submission.check()
    if submission.kind == "codes":
        await _check_codes(request, submission)
    if "likewire-keep-links" in request.headers and submission.kind != "withdrawals":
        submission = await with_kept_links(gateway_of(request), submission)
    if count := len(submission):
        await gateway_of(request).submissions.append(submission.to_bytes(), key=submission.key)
    metrics.PUBLISHED.labels(submission.kind).inc(count)
    metrics.PUBLISHED_BYTES.labels(submission.kind).inc(getattr(request.state, "body_bytes", 0))
    return Response(b'{"accepted":%d}' % count, 202, media_type="application/json")


@router.post("/codes", status_code=202, openapi_extra=takes(requests.Codes, packed=Batch))
async def publish_codes(request: Request, caller: Publisher) -> Response:
    """Publish codes, as items or as packed columns."""
    value = await _read_items(request)
    if isinstance(value, dict) and "ids" in value:
        sender = {"kind": "codes", "space": caller.space, "publisher": caller.principal}
        return await _accept(request, Submission.checked(Batch.checked(value).__dict__ | sender))
    body = requests.Codes.checked(value)
    return await _accept(request, _submission(caller, "codes", [each.item() for each in body.items], body.model))


@router.post("/documents", status_code=202, openapi_extra=takes(requests.Documents))
async def publish_texts(request: Request, caller: Publisher) -> Response:
    """Publish texts for the server to encode with the active model. It deletes them once it has."""
    body = requests.Documents.checked(await _read_items(request))
    gateway = gateway_of(request)
    await gateway.models.catalogue.confirm()
    model = await gateway.models.entry(caller.space, CURRENT)
    items = [each.item() for each in body.items]
    texts = [each.text for each in body.items]
    return await _accept(request, _submission(caller, "texts", items, model.id, texts=texts))


@router.post("/withdrawals", status_code=202, openapi_extra=takes(requests.Withdrawals))
async def withdraw_many(request: Request, caller: Publisher) -> Response:
    """Take documents out of the feeds."""
    body = requests.Withdrawals.checked(await _read_items(request))
    return await _accept(request, _submission(caller, "withdrawals", [each.item() for each in body.items]))


@router.delete("/codes/{id:anything}", status_code=202)
async def withdraw(
    request: Request,
    caller: Publisher,
    id: str,
    source: str | None = None,
    version: Annotated[int | None, Query(ge=0, lt=1 << 63)] = None,
) -> Response:
    """Take one document out of the feeds."""
    return await _accept(request, _submission(caller, "withdrawals", [Item(id, source=source, version=version)]))
