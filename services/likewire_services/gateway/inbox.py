"""The inbox over a principal's subscriptions, and marking it or one of them as read."""

import asyncio
from collections.abc import Iterator
from typing import Annotated, Any

import pydantic_core
from fastapi import APIRouter, Query, Request, Response

from likewire import limits
from likewire.messages.control import Subscription, Token
from likewire.messages.cursor import Cursor, Positions
from likewire.messages.pages import InboxPage, reason_of
from likewire.messages.requests import ReadUpTo
from likewire.messages.selection import InboxListed, ListInbox
from likewire_services.gateway.read_positions import Feed
from likewire_services.gateway.service import Gateway, gateway_of
from likewire_services.gateway.summaries import subject_of
from likewire_services.gateway.unread import MATCHING_SECONDS
from likewire_services.http.hang_ups import while_connected
from likewire_services.http.routes import Subscriber, own_subscription, read_body, takes
from likewire_services.runtime.threads import for_request

router = APIRouter(prefix="/v1", tags=["feeds"])
_READ_BETWEEN_PAUSES = 100
_OF_A_MATCH = ("score", "interest", "keywords", "added")

Json = dict[str, Any]


def _label(subscription: Subscription) -> Json:
    return {"id": subscription.id, "name": subscription.name, "subject": subject_of(subscription.interests)}


async def _feeds(gateway: Gateway, caller: Token, only: str | None = None) -> tuple[list[Feed], dict[str, Json]]:
    """The caller's own, or that one; and what each is called."""
    if only is None:
        await gateway.subscriptions.confirm()
        found = gateway.subscriptions.within(f"{caller.space}/{caller.principal}/")
    else:
        found = iter([await own_subscription(gateway.subscriptions, caller, only)])
    feeds = []
    labels = {}
    for subscription in found:
        feeds.append(Feed.of(subscription))
        labels[subscription.id] = _label(subscription)
        if len(feeds) % _READ_BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)
    return feeds, labels


def _items(listed: InboxListed, identity: bytes, labels: dict[str, Json], read: dict[str, Positions]) -> Iterator[Json]:
    positions = list(listed.before)
    for partition, position, bodies in listed.documents:
        positions[partition] = position + 1
        cursor = str(Cursor(identity, tuple(positions)))
        positions[partition] = position
        notifications = [(id_, pydantic_core.from_json(b"{" + body)) for id_, body in bodies]
        notifications.sort(key=lambda pair: (-pair[1]["score"], pair[0]))
        matches = [
            {
                **labels[id_],
                "cursor": cursor,
                "unread": position >= read[id_][partition],
                **{name: each[name] for name in _OF_A_MATCH},
                "reason": reason_of(each["keywords"], each["added"], each["topics"]),
            }
            for id_, each in notifications
        ]
        is_unread = any(match["unread"] for match in matches)
        yield {"cursor": cursor, **notifications[0][1], "unread": is_unread, "subscriptions": matches}


@router.get("/inbox", response_model=InboxPage)
async def read_inbox(
    request: Request,
    caller: Subscriber,
    before: str | None = None,
    limit: Annotated[int, Query(ge=1)] = 50,
    subscription: str | None = None,
    unread: bool = False,
) -> Response:
    """What the caller's subscriptions have matched, newest first. Pass `next` as `before` for the rest."""
    limits.PAGE_ITEMS.check(limit)
    gateway = gateway_of(request)
    identity = gateway.submissions.identity
    feeds, labels = await _feeds(gateway, caller, subscription or None)
    ends = await gateway.submissions.ends()
    zeros = (0,) * len(ends)
    read = dict.fromkeys(labels, zeros) | await gateway.read_positions.of(feeds)
    asked = ListInbox(
        space=caller.space,
        principal=caller.principal,
        feeds=[(feed.id, feed.start or zeros) for feed in feeds],
        read=read if unread else None,
        before=gateway.submissions.positions_of(before, ends) if before else None,
        limit=limit,
        barrier=ends,
        wait=MATCHING_SECONDS,
    )
    async with while_connected(request.scope):
        listed = await gateway.selection.inbox(asked)
    page = {"next": listed.next and str(Cursor(identity, listed.next)), "cursor": str(Cursor(identity, listed.before))}
    body = await for_request(lambda: pydantic_core.to_json({"items": _items(listed, identity, labels, read), **page}))
    return Response(body, media_type="application/json")


async def _sent_positions(request: Request) -> Positions:
    submissions = gateway_of(request).submissions
    return submissions.positions_of((await read_body(request, ReadUpTo)).cursor, await submissions.ends())


@router.put("/inbox/read", status_code=204, openapi_extra=takes(ReadUpTo))
async def mark_inbox_read(request: Request, caller: Subscriber) -> None:
    """Everything up to the cursor is read, in all the subscriptions that the caller has now."""
    gateway = gateway_of(request)
    positions = await _sent_positions(request)
    feeds, _ = await _feeds(gateway, caller)
    await gateway.read_positions.advance_all(feeds, positions)


@router.put("/subscriptions/{id}/read", status_code=204, openapi_extra=takes(ReadUpTo))
async def mark_read(request: Request, caller: Subscriber, id: str) -> None:
    """Everything up to the cursor is read. An older cursor changes nothing."""
    gateway = gateway_of(request)
    positions = await _sent_positions(request)
    async with gateway.subscriptions.editing(id):
        subscription = await own_subscription(gateway.subscriptions, caller, id)
        await gateway.read_positions.advance(Feed.of(subscription), positions)
