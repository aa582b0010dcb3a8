"""What the caller has published and not withdrawn."""

import base64
from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from likewire import limits
from likewire.errors import InputError
from likewire.messages.packing import pack_column
from likewire.messages.pages import PublishedBatch, PublishedDocument, PublishedPage, iso_time
from likewire.messages.records import Submission
from likewire.messages.selection import ListPublished, Published
from likewire.model import Model
from likewire_services.gateway.service import Gateway, gateway_of
from likewire_services.http.routes import Publisher
from likewire_services.runtime.threads import for_request

router = APIRouter(prefix="/v1", tags=["publishing"])
_TEXT_FIELDS = {"document": "ids", "source": "sources", "title": "titles", "url": "urls", "preview": "previews"}
_CURSOR_DIGITS = 18


async def _ask(gateway: Gateway, space: str, publisher: str, **fields: Any) -> Published:
    """The answer covers everything that was acknowledged before."""
    fields |= {"barrier": await gateway.submissions.ends(), "wait": gateway.settings.patience_seconds}
    return await gateway.selection.published(ListPublished(space=space, publisher=publisher, **fields))


def _documents(batch: PublishedBatch, model: Model) -> Iterator[PublishedDocument]:
    columns = {field: batch.column(name) for field, name in _TEXT_FIELDS.items()}
    for item, code in reversed(list(enumerate(batch.column("codes")))):
        fields = {field: column[item].decode() for field, column in columns.items() if column[item]}
        about = {"published_at": iso_time(batch.at), "model": model.id, "keywords": model.explain(code).keywords}
        yield PublishedDocument.checked({**fields, **about, "code": base64.b64encode(code).decode()})


@router.get("/documents", response_model_exclude_none=True)
async def list_published(
    request: Request, caller: Publisher, after: str | None = None, limit: Annotated[int, Query(ge=1)] = 100
) -> PublishedPage:
    """The caller's documents that are in the feeds, newest first. Pass `next` as `after` for the rest."""
    limits.PAGE_ITEMS.check(limit)
    if after and not (after.isdecimal() and len(after) <= _CURSOR_DIGITS):
        raise InputError("pass `next` back exactly as it came", code="malformed_cursor")
    gateway = gateway_of(request)
    found = await _ask(
        gateway, caller.space, caller.principal, limit=limit, **({"before": int(after)} if after else {})
    )
    models = [await gateway.models.get(caller.space, batch.model or "") for batch in found.batches]
    items = await for_request(lambda: [one for some in map(_documents, found.batches, models) for one in some])
    return PublishedPage(items=items, next=None if found.next is None else str(found.next))


async def with_kept_links(gateway: Gateway, submission: Submission) -> Submission:
    """Each item that has no url gets the one that it is published with."""
    documents = list(zip(submission.column("sources"), submission.column("ids"), strict=True))
    urls = submission.column("urls")
    lacking = [(source.decode(), id_.decode()) for (source, id_), url in zip(documents, urls, strict=True) if not url]
    if not lacking:
        return submission
    kept = {}
    for batch in (await _ask(gateway, submission.space, submission.publisher, documents=lacking)).batches:
        for source, id_, url in zip(*map(batch.column, ("sources", "ids", "urls")), strict=True):
            kept[source, id_] = url
    if not any(kept.values()):
        return submission
    merged = [url or kept.get(document, b"") for document, url in zip(documents, urls, strict=True)]
    return submission.model_copy(update={"urls": pack_column(merged)})
