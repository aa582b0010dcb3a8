"""Backing up and restoring every space's models, tokens, subscriptions and web feeds, alike on both runtimes."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse
from pydantic import SecretStr

from likewire.messages.backup import KINDS, BackupWriter, Restoration
from likewire.messages.control import Keyed, ModelEntry, Subscription
from likewire.messages.cursor import Cursor
from likewire.messages.webfeeds import WebFeed, WebFeedState, WebFeedStories
from likewire_services.http.routes import FirstOperator, read_body, takes
from likewire_services.keyword_repository.service import KeywordRepository, repository_of
from likewire_services.runtime.encryption import WrongKey, decrypted, encrypted, for_the_log
from likewire_services.runtime.webfeeds import address_of, encrypt_address
from likewire_services.storage import log
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import persistently

R = TypeVar("R", bound=Keyed)
T = TypeVar("T")
router = APIRouter(prefix="/v1", tags=["operations"])


async def _records(
    repository: KeywordRepository, spec: log.LogSpec, kind: type[R], prepare: Callable[[R], R] | None = None
) -> AsyncIterator[R]:
    """From a temporary copy: this service has no other use for one."""
    folder = tempfile.TemporaryDirectory(dir=repository.settings.data)
    table = Table(repository.logs, spec, kind, Path(folder.name), prepare)
    following = asyncio.create_task(table.run())
    following.add_done_callback(lambda _: table.close())
    following.add_done_callback(lambda _: folder.cleanup())  # Windows cannot delete the copy until it is closed
    try:
        await persistently(table.confirm)
        for record in table.within():
            yield record
    finally:
        following.cancel()


@router.get("/backup", responses={200: {"content": {"application/octet-stream": {}}}})
async def back_up(request: Request, caller: FirstOperator) -> StreamingResponse:
    """It holds profiles, the hashes of tokens and encrypted secrets, and no documents."""
    repository = repository_of(request)
    store = repository.store
    await store.catalogue.confirm()
    entries = sorted(store.catalogue.within(), key=lambda entry: entry.name != entry.id)  # models before `current`
    await store.pieces.confirm()
    await repository.tokens.confirm()

    async def content() -> AsyncIterator[bytes]:
        writer = BackupWriter()
        yield writer.start()
        for records in (store.pieces.within(), entries, repository.tokens.within()):
            for record in records:
                yield writer.add(record)
        key = repository.settings.secrets_key
        async for subscription in _records(repository, log.SUBSCRIPTIONS, Subscription, partial(encrypted, key)):
            yield writer.add(for_the_log(key, subscription))
        # The feeds come last, so that a collector looks at none before it knows what that has published.
        async for state in _records(repository, log.WEBFEED_STATES, WebFeedState):
            yield writer.add(state.model_copy(update={"validators": None, "turn_at": None}))
        async for stories in _records(repository, log.WEBFEED_STORIES, WebFeedStories):
            yield writer.add(stories)
        async for feed in _records(repository, log.WEBFEEDS, WebFeed):
            yield writer.add(feed)
        yield writer.end()

    return StreamingResponse(content(), media_type="application/octet-stream")


def _decrypted(
    repository: KeywordRepository, decrypt: Callable[[SecretStr | None, R], T], record: R, old_key: str | None
) -> T:
    with suppress(WrongKey):
        return decrypt(repository.settings.secrets_key, record)
    if old_key:
        with suppress(WrongKey):
            return decrypt(SecretStr(old_key), record)
    raise WrongKey(
        "the backup's secrets were encrypted with another key. Pass the secrets key of the server that made it "
        "with --key-file, or pass --without-key and set the webhooks and follow the web feeds again"
    )


async def _adopted(repository: KeywordRepository, record: Keyed, old_key: str | None) -> Keyed:
    if isinstance(record, WebFeed):
        with suppress(WrongKey):
            url = _decrypted(repository, address_of, record, old_key)
            address = encrypt_address(repository.settings.secrets_key, record.key, url)
            return record.model_copy(update={"address": address})
    if not isinstance(record, Subscription):
        return record
    subscription = record
    with suppress(WrongKey):
        subscription = _decrypted(repository, decrypted, subscription, old_key)
    # A subscription's start means nothing in other logs, so there it starts now.
    if subscription.start and Cursor.parse(subscription.start).identity != repository.logs.identity:
        subscription = subscription.model_copy(update={"start": await repository.submissions.cursor_at_end()})
    return for_the_log(repository.settings.secrets_key, subscription)


@router.post("/restore", openapi_extra=takes(Restoration))
async def restore(request: Request, caller: FirstOperator) -> dict[str, Any]:
    """Write some of a backup's records, in its order. Each replaces any of the same key."""
    repository = repository_of(request)
    body = await read_body(request, Restoration)
    records = [(name, KINDS[name].from_bytes(value)) for name, value in body.records]
    if body.check_only:
        for _, record in records:
            if isinstance(record, Subscription):
                _decrypted(repository, decrypted, record, body.key)
            elif isinstance(record, WebFeed):
                _decrypted(repository, address_of, record, body.key)
        return {"restored": 0}
    specs = {spec.name: spec for spec in log.ALL_LOGS}
    for name, record in records:
        if isinstance(record, ModelEntry) and record.name == "configured":
            continue  # it tells of the old server's settings
        adopted = await _adopted(repository, record, body.key)
        await repository.logs[specs[name]].append(adopted.to_bytes(), key=record.key.encode())
    return {"restored": len(records)}
