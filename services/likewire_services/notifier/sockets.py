"""A feed over a WebSocket.

A browser can set no header, and a URL ends up in logs. So a reader with no Authorization header sends its token as
its first message. A refusal is a message and a close code too, since a browser hides a failed handshake's answer.
"""

import asyncio
from contextlib import aclosing, suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from likewire.errors import InputError, LikewireError
from likewire.messages.schema import Message
from likewire_services.http.problems import not_found
from likewire_services.http.routes import bearer, own_subscription
from likewire_services.http.socket_protocol import batching
from likewire_services.http.sockets import RESTARTING, close, refuse
from likewire_services.notifier.reader import DirectWriter, Page, SubscriptionReader
from likewire_services.notifier.service import notifier_of

router = APIRouter(prefix="/v1")


class Greeting(Message):
    token: str
    after: str | None = None


def read_greeting(text: str | bytes) -> Greeting:
    try:
        return Greeting.model_validate_json(text)
    except ValueError:
        message = 'the first message must be JSON: {"token": TOKEN}, with "after": CURSOR to resume'
        raise InputError(message, code="malformed_body") from None


def as_messages(page: Page) -> list[bytes]:
    """A gap has no cursor: a reader cut off right after it is told again."""
    gap = [b'{"type":"gap","detail":"unread documents have expired"}'] if page.gap else []
    if not page.deliveries:
        return [*gap, b'{"type":"heartbeat","cursor":"%b"}' % page.cursor.encode()]
    return gap + [b'{"type":"notification","cursor":"%b","data":%b}' % delivery for delivery in page.deliveries]


async def _greeting(socket: WebSocket) -> Greeting:
    if secret := bearer(socket):
        return Greeting(token=secret)
    try:
        async with asyncio.timeout(notifier_of(socket).settings.patience_seconds):
            message = await socket.receive()
    except TimeoutError:
        raise LikewireError('send {"token": TOKEN} as the first message', code="unauthenticated") from None
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return read_greeting(message.get("text") or message.get("bytes") or "")


async def _end_on_disconnect(socket: WebSocket, reader: SubscriptionReader) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
    reader.end()


async def _stream(socket: WebSocket, id_: str) -> None:
    notifier = notifier_of(socket)
    greeting = await _greeting(socket)
    feeds = notifier.feeds
    caller = await notifier.access.admit(greeting.token, "subscriber")
    subscription = await own_subscription(notifier.subscriptions, caller, id_)
    reader, ends = await feeds.open(subscription, greeting.after or socket.query_params.get("after"))
    protocol = batching(socket)
    writer = DirectWriter(lambda page: protocol.send_texts(as_messages(page)), protocol.is_writable)
    watcher = asyncio.create_task(_end_on_disconnect(socket, reader))
    try:
        with notifier.access.quotas.reader(caller):
            async with aclosing(feeds.stream(reader, ends, caller, writer)) as pages:
                async for page in pages:
                    await writer.write(page)
        if not notifier.access.is_valid(caller):
            raise LikewireError("the token was revoked", code="unauthenticated")
        if not (watcher.done() or feeds.stopping.is_set()):
            raise not_found("subscription")
    finally:
        watcher.cancel()


@router.websocket("/subscriptions/{id}/socket")
async def stream_socket(socket: WebSocket, id: str) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            await _stream(socket, id)
        except LikewireError as error:
            await refuse(socket, error)
        else:
            await close(socket, RESTARTING)
