"""Feeds over HTTP: pages, server-sent events, packed codes, and previews."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import AbstractContextManager, aclosing
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from starlette.types import Receive, Scope, Send

from likewire import limits
from likewire.errors import LikewireError
from likewire.messages.packing import MSGPACK
from likewire.messages.pages import FeedPage
from likewire.messages.requests import Trial
from likewire.messages.selection import Preview
from likewire_services.http.hang_ups import while_connected
from likewire_services.http.routes import (
    SERVERS_SEND,
    Subscriber,
    own_subscription,
    read_body,
    takes,
)
from likewire_services.notifier.reader import DirectWriter, Page
from likewire_services.notifier.service import notifier_of

router = APIRouter(prefix="/v1", tags=["feeds"])
Limit = Annotated[int, Query(ge=1)]
_LONGEST_WAIT_SECONDS = 50
Wait = Annotated[float, Query(ge=0, le=_LONGEST_WAIT_SECONDS)]
_FILLING_SECONDS = 2


@router.get("/subscriptions/{id}/feed", response_model=FeedPage)
async def read_feed(
    request: Request, caller: Subscriber, id: str, after: str | None = None, limit: Limit = 100
) -> Response:
    """The next notifications. No items means up to date."""
    limits.PAGE_ITEMS.check(limit)
    subscription = await own_subscription(notifier_of(request).subscriptions, caller, id)
    page = await notifier_of(request).feeds.page(subscription, after, limit, _FILLING_SECONDS)
    items = b",".join(delivery.notification for delivery in page.deliveries)
    body = b'{"items":[%b],"cursor":"%b","gap":%b}' % (items, page.cursor.encode(), b"true" if page.gap else b"false")
    return Response(body, media_type="application/json")


def as_events(page: Page) -> bytes:
    """A gap has no id: a reader cut off right after it is told again. A heartbeat is an id with no data."""
    gap = b'event: gap\ndata: {"gap":true,"detail":"unread documents have expired"}\n\n' if page.gap else b""
    if not page.deliveries:
        return b"%bid: %b\n\n" % (gap, page.cursor.encode())
    return gap + b"".join([b"id: %b\ndata: %b\n\n" % delivery for delivery in page.deliveries])


def _write(send: Send, page: Page) -> Awaitable[None]:
    return send({"type": "http.response.body", "body": as_events(page), "more_body": True})


class EventStream(Response):
    def __init__(
        self, quota: AbstractContextManager[None], pages: Callable[[DirectWriter], AsyncGenerator[Page, None]]
    ) -> None:
        self._quota = quota
        self._pages = pages
        self.status_code = 200
        self.background = None
        # nginx buffers an answer unless told not to.
        self.init_headers({"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        write = partial(_write, scope[SERVERS_SEND])  # past the middleware, which would add a dozen calls to each
        flow = scope["state"]["flow_control"]  # uvicorn's `send` waits only while writing is paused
        writer = DirectWriter(write, lambda: not flow.write_paused)
        with self._quota:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            async with aclosing(self._pages(writer)) as pages:
                async for page in pages:
                    await write(page)
            await send({"type": "http.response.body"})


@router.get("/subscriptions/{id}/events", responses={200: {"content": {"text/event-stream": {}}}})
async def stream_events(
    request: Request,
    caller: Subscriber,
    id: str,
    after: str | None = None,
    last_event_id: Annotated[str | None, Header()] = None,
) -> Response:
    """Server-sent events, a notification in each `data`. `Last-Event-ID` resumes."""
    feeds = notifier_of(request).feeds
    subscription = await own_subscription(notifier_of(request).subscriptions, caller, id)
    reader, ends = await feeds.open(subscription, last_event_id or after)
    return EventStream(notifier_of(request).access.quotas.reader(caller), partial(feeds.stream, reader, ends, caller))


@router.get("/codes", responses={200: {"content": {MSGPACK: {}}}})
async def read_codes(
    request: Request,
    caller: Subscriber,
    after: str | None = None,
    limit: Limit = limits.PAGE_ITEMS.most,
    wait: Wait = 0,
) -> Response:
    """The space's codes as packed columns, for matching on the device. `after=now` skips what is there."""
    page = await notifier_of(request).feeds.codes(caller.space, after, limit, wait)
    if not notifier_of(request).access.is_valid(caller):
        raise LikewireError("the token was revoked", code="unauthenticated")
    return Response(page.to_bytes(), media_type=MSGPACK)


@router.post("/previews", openapi_extra=takes(Trial))
async def preview_profile(request: Request, caller: Subscriber) -> Response:
    """What a profile would have matched among recent documents, newest first. Nothing is stored."""
    trial = await read_body(request, Trial)
    selection = notifier_of(request).feeds.selection
    async with while_connected(request.scope):
        previewed = await selection.preview(
            Preview(space=caller.space, principal=caller.principal, profile=trial.profile | trial.given_rules())
        )
    items = b",".join(b"{" + body for _, _, body in reversed(previewed.matches))
    return Response(b'{"items":[%b],"scanned":%d}' % (items, previewed.scanned), media_type="application/json")
