"""Backing up and restoring every space's models, tokens and subscriptions, alike on both runtimes."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from likewire.messages.backup import KINDS, BackupWriter, Restoration
from likewire.messages.control import Keyed, ModelEntry, Subscription
from likewire.messages.cursor import Cursor, at_offsets
from likewire_services.keyword_repository.routes import shelf_of
from likewire_services.runtime import log
from likewire_services.runtime.routes import FirstOperator, context_of, read_body, takes
from likewire_services.runtime.service import Context
from likewire_services.runtime.table import Table
from likewire_services.runtime.waiting import persistently

router = APIRouter(prefix="/v1", tags=["operations"])


async def _subscriptions(context: Context) -> AsyncIterator[Subscription]:
    """From a passing copy: this service has no other use for one."""
    with tempfile.TemporaryDirectory(dir=context.settings.data) as folder:
        table = Table(context.logs, log.SUBSCRIPTIONS, Subscription, Path(folder))
        following = asyncio.create_task(table.run())
        try:
            await persistently(table.confirm)
            for subscription in table.within():
                yield subscription
        finally:
            following.cancel()


@router.get("/backup", responses={200: {"content": {"application/octet-stream": {}}}})
async def back_up(request: Request, caller: FirstOperator) -> StreamingResponse:
    """It holds profiles and the hashes of tokens, and no documents."""
    context, shelf = context_of(request), shelf_of(request)
    await shelf.catalogue.confirm()
    entries = sorted(shelf.catalogue.within(), key=lambda entry: entry.name != entry.id)  # models before `current`
    await shelf.pieces.confirm()
    await context.access.tokens.confirm()

    async def content() -> AsyncIterator[bytes]:
        writer = BackupWriter()
        yield writer.start()
        for records in (shelf.pieces.within(), entries, context.access.tokens.within()):
            for record in records:
                yield writer.add(record)
        async for subscription in _subscriptions(context):
            yield writer.add(subscription)
        yield writer.end()

    return StreamingResponse(content(), media_type="application/octet-stream")


async def _adopted(context: Context, record: Keyed) -> Keyed:
    """A subscription's start means nothing in other logs, so there it starts now."""
    if (
        isinstance(record, Subscription)
        and record.start
        and Cursor.parse(record.start).identity != context.logs.identity
    ):
        now = Cursor(context.logs.identity, at_offsets(await context.submitted()))
        return record.model_copy(update={"start": str(now)})
    return record


@router.post("/restore", openapi_extra=takes(Restoration))
async def restore(request: Request, caller: FirstOperator) -> dict[str, Any]:
    """Write some of a backup's records, in its order. Each replaces any of the same key."""
    context, body = context_of(request), await read_body(request, Restoration)
    records = [(name, KINDS[name].from_bytes(value)) for name, value in body.records]
    specs = {spec.name: spec for spec in log.ALL_LOGS}
    for name, record in records:
        if isinstance(record, ModelEntry) and record.name == "configured":
            continue  # it tells of the old server's settings
        await context.logs[specs[name]].append((await _adopted(context, record)).to_bytes(), key=record.key.encode())
    return {"restored": len(records)}
