"""Adding, listing, pausing, removing and exporting a space's web feeds. The collector does the following."""

import asyncio
from hashlib import sha256
from typing import Any
from urllib.parse import urldefrag, urlsplit

from fastapi import APIRouter, Request, Response

from likewire import limits
from likewire.errors import InputError, LikewireError
from likewire.messages.control import Token
from likewire.messages.pages import iso_time
from likewire.messages.webfeeds import Following, Pausing, WebFeed
from likewire.webfeeds.addresses import checked_address, redacted, without_login, without_secrets
from likewire.webfeeds.entries import feed_name
from likewire.webfeeds.opml import Outline, read_opml, write_opml
from likewire_services.gateway.service import Gateway, gateway_of
from likewire_services.http.access import may
from likewire_services.http.problems import not_found
from likewire_services.http.routes import Anyone, Publisher, read_body, takes
from likewire_services.runtime.destinations import Guard
from likewire_services.runtime.encryption import WrongKey
from likewire_services.runtime.languages import CURRENT
from likewire_services.runtime.threads import for_request
from likewire_services.runtime.webfeeds import address_of, encrypt_address
from likewire_services.storage.waiting import now_ms

router = APIRouter(prefix="/v1", tags=["web feeds"])
_WRITES_AT_ONCE = 50


def _manages(caller: Token, feed: WebFeed) -> bool:
    return feed.principal == caller.principal or may(caller, "operator")


def _shown(gateway: Gateway, caller: Token, feed: WebFeed) -> dict[str, Any]:
    state = gateway.webfeeds.state(feed)
    try:
        address = address_of(gateway.settings.secrets_key, feed)
        url = without_secrets(address) if _manages(caller, feed) else redacted(address)
    except WrongKey:
        url = None
    if feed.paused:
        word = "paused"
    elif state.changed_at != feed.changed_at and state.not_before <= now_ms():
        word = "waiting"
    elif state.failures:
        word = "failing" if state.due_at else "gone"
    else:
        word = "ok"
    times = {"created_at": feed.created_at, "last_success": state.succeeded_at, "last_failure": state.failed_at}
    times["next_look"] = None if word in ("paused", "waiting") else state.due_at
    return {
        "id": feed.id,
        "url": url,
        "title": state.name or feed_name(url or "", feed.title or ""),
        "principal": feed.principal,
        "state": word,
        "paused": feed.paused,
        "count": state.count,
        "set_aside": state.set_aside,
        "last_error": state.error,
        **{name: iso_time(at) if at else None for name, at in times.items()},
    }


def summary(gateway: Gateway, caller: Token) -> dict[str, Any]:
    """For the status, which must answer while the logs do not."""
    feeds = gateway.webfeeds.feeds
    failed = (feeds.get(state.key) for state in gateway.webfeeds.states.within(f"{caller.space}/") if state.failures)
    failing = [_shown(gateway, caller, feed) for feed in failed if feed and not feed.paused]
    return {"followed": feeds.count(f"{caller.space}/"), "failing": failing}


async def _listed(gateway: Gateway, caller: Token) -> list[dict[str, Any]]:
    await gateway.webfeeds.confirm()
    items = []
    for feed in gateway.webfeeds.feeds.within(f"{caller.space}/"):
        items.append(_shown(gateway, caller, feed))
        await asyncio.sleep(0)
    return sorted(items, key=lambda item: item["title"].casefold())


def _wanted(gateway: Gateway, guard: Guard, caller: Token, outline: Outline) -> WebFeed:
    """The same address gives the same id, whatever its password. Another principal's feed stays as it is."""
    url = urldefrag(checked_address(outline.url)).url.replace(" ", "%20")
    guard.check(url)
    id_ = sha256(f"{caller.space} {urlsplit(url).username or ''} {without_login(url)}".encode()).hexdigest()[:16]
    key = f"{caller.space}/{id_}"
    address = encrypt_address(gateway.settings.secrets_key, key, url)
    title = feed_name("", outline.title)
    now = now_ms()
    if old := gateway.webfeeds.feeds.get(key):
        return old.model_copy(update={"address": address, "changed_at": now}) if _manages(caller, old) else old
    return WebFeed(
        space=caller.space, id=id_, principal=caller.principal, address=address, title=title or None,
        created_at=now, changed_at=now,
    )  # fmt: skip


async def _add(gateway: Gateway, caller: Token, outlines: list[Outline]) -> tuple[list[WebFeed], dict[int, InputError]]:
    """The feeds, and why each of the others is refused."""
    table = gateway.webfeeds.feeds
    guard = Guard(gateway.settings, "web feed")
    wanted: dict[str, WebFeed] = {}
    refused = {}
    async with table.editing(caller.space):
        await gateway.webfeeds.confirm()
        for place, outline in enumerate(outlines):
            try:
                feed = _wanted(gateway, guard, caller, outline)
                wanted[feed.key] = feed
            except InputError as error:
                refused[place] = error
            await asyncio.sleep(0)
        limits.WEBFEEDS.check(table.count(f"{caller.space}/") + sum(not table.has(key) for key in wanted))
        feeds = list(wanted.values())
        for start in range(0, len(feeds), _WRITES_AT_ONCE):
            await asyncio.gather(*map(table.put, feeds[start : start + _WRITES_AT_ONCE]))
    return feeds, refused


@router.post("/webfeeds", status_code=201, openapi_extra=takes(Following))
async def follow(request: Request, caller: Publisher) -> dict[str, Any]:
    """Follow a feed, or those of an OPML file. One that is followed already is looked at again."""
    gateway = gateway_of(request)
    body = await read_body(request, Following)
    await gateway.models.entry(caller.space, CURRENT)
    if body.opml is None:
        feeds, refused = await _add(gateway, caller, [Outline(body.url or "", body.title or "")])
        if refused:
            raise refused[0]
        return _shown(gateway, caller, feeds[0])
    outlines = await for_request(read_opml, body.opml)
    feeds, refused = await _add(gateway, caller, outlines)
    if not feeds:
        reasons = {place: str(error) for place, error in refused.items()}
        raise InputError(f"no feed of the OPML can be followed: {refused[0]}", code=refused[0].code, items=reasons)
    skipped = [{"index": place, "title": outlines[place].title, "detail": str(why)} for place, why in refused.items()]
    return {"items": [_shown(gateway, caller, feed) for feed in feeds], "skipped": skipped}


@router.get("/webfeeds")
async def list_webfeeds(request: Request, caller: Anyone) -> dict[str, Any]:
    """All of the space's, by title."""
    return {"items": await _listed(gateway_of(request), caller)}


@router.get("/webfeeds/opml", responses={200: {"content": {"text/x-opml": {}}}})
async def export_webfeeds(request: Request, caller: Anyone) -> Response:
    """The caller's own; for an operator, the whole space's. Passwords and keys are left out."""
    items = await _listed(gateway_of(request), caller)
    own = (item for item in items if item["principal"] == caller.principal or may(caller, "operator"))
    text = write_opml(Outline(item["url"], item["title"]) for item in own if item["url"])
    headers = {"Content-Disposition": 'attachment; filename="webfeeds.opml"'}
    return Response(text, media_type="text/x-opml", headers=headers)


async def _find(gateway: Gateway, caller: Token, id_: str, *, to_change: bool = False) -> WebFeed:
    await gateway.webfeeds.confirm()
    feed = gateway.webfeeds.feeds.get(f"{caller.space}/{id_}")
    if feed is None:
        raise not_found("web feed")
    if to_change and not _manages(caller, feed):
        raise LikewireError("only an operator, or whoever added a web feed, may change it", code="forbidden")
    return feed


@router.get("/webfeeds/{id}")
async def show_webfeed(request: Request, caller: Anyone, id: str) -> dict[str, Any]:
    gateway = gateway_of(request)
    return _shown(gateway, caller, await _find(gateway, caller, id))


@router.patch("/webfeeds/{id}", openapi_extra=takes(Pausing))
async def pause_webfeed(request: Request, caller: Publisher, id: str) -> dict[str, Any]:
    """Pause it, or resume it with a look at once."""
    gateway = gateway_of(request)
    body = await read_body(request, Pausing)
    async with gateway.webfeeds.feeds.editing(caller.space):
        feed = await _find(gateway, caller, id, to_change=True)
        feed = feed.model_copy(update={"paused": body.paused, "changed_at": now_ms()})
        await gateway.webfeeds.feeds.put(feed)
    return _shown(gateway, caller, feed)


@router.delete("/webfeeds/{id}", status_code=204)
async def remove_webfeed(request: Request, caller: Publisher, id: str) -> None:
    """Stop following it. What it published stays until that expires."""
    gateway = gateway_of(request)
    async with gateway.webfeeds.feeds.editing(caller.space):
        feed = await _find(gateway, caller, id, to_change=True)
        await gateway.webfeeds.feeds.delete(feed.key)
