"""Backing up and restoring every space's models, tokens and subscriptions, alike on both runtimes."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse
from pydantic import SecretStr

from likewire.messages.backup import KINDS, BackupWriter, Restoration
from likewire.messages.control import Keyed, ModelEntry, Subscription
from likewire.messages.cursor import Cursor, at_offsets
from likewire_services.http.routes import FirstOperator, context_of, read_body, takes
from likewire_services.keyword_repository.routes import shelf_of
from likewire_services.runtime.encryption import WrongKey, decrypted, for_the_log
from likewire_services.runtime.service import Context
from likewire_services.storage import log
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import persistently

router = APIRouter(prefix="/v1", tags=["operations"])


async def _subscriptions(context: Context) -> AsyncIterator[Subscription]:
    """From a passing copy: this service has no other use for one."""
    folder = tempfile.TemporaryDirectory(dir=context.settings.data)
    table = Table(context.logs, log.SUBSCRIPTIONS, Subscription, Path(folder.name), context.encrypted)
    following = asyncio.create_task(table.run())
    following.add_done_callback(lambda _: folder.cleanup())  # Windows cannot delete the copy until it is closed
    try:
        await persistently(table.confirm)
        for subscription in table.within():
            yield for_the_log(context.settings.secrets_key, subscription)
    finally:
        following.cancel()


@router.get("/backup", responses={200: {"content": {"application/octet-stream": {}}}})
async def back_up(request: Request, caller: FirstOperator) -> StreamingResponse:
    """It holds profiles, the hashes of tokens and webhooks' encrypted secrets, and no documents."""
    context = context_of(request)
    shelf = shelf_of(request)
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


def _decrypted(context: Context, subscription: Subscription, old_key: str | None) -> Subscription:
    with suppress(WrongKey):
        return decrypted(context.settings.secrets_key, subscription)
    if old_key:
        with suppress(WrongKey):
            return decrypted(SecretStr(old_key), subscription)
    raise WrongKey(
        "the backup's webhook secrets were encrypted with another key. Pass the secrets key of the server that made it "
        "with --key-file, or pass --without-key and set the webhooks again"
    )


async def _adopted(context: Context, record: Keyed, old_key: str | None) -> Keyed:
    if not isinstance(record, Subscription):
        return record
    subscription = record
    with suppress(WrongKey):
        subscription = _decrypted(context, subscription, old_key)
    # A subscription's start means nothing in other logs, so there it starts now.
    if subscription.start and Cursor.parse(subscription.start).identity != context.logs.identity:
        now = Cursor(context.logs.identity, at_offsets(await context.submitted()))
        subscription = subscription.model_copy(update={"start": str(now)})
    return for_the_log(context.settings.secrets_key, subscription)


@router.post("/restore", openapi_extra=takes(Restoration))
async def restore(request: Request, caller: FirstOperator) -> dict[str, Any]:
    """Write some of a backup's records, in its order. Each replaces any of the same key."""
    context = context_of(request)
    body = await read_body(request, Restoration)
    records = [(name, KINDS[name].from_bytes(value)) for name, value in body.records]
    if body.check_only:
        for _, record in records:
            if isinstance(record, Subscription):
                _decrypted(context, record, body.key)
        return {"restored": 0}
    specs = {spec.name: spec for spec in log.ALL_LOGS}
    for name, record in records:
        if isinstance(record, ModelEntry) and record.name == "configured":
            continue  # it tells of the old server's settings
        adopted = await _adopted(context, record, body.key)
        await context.logs[specs[name]].append(adopted.to_bytes(), key=record.key.encode())
    return {"restored": len(records)}
