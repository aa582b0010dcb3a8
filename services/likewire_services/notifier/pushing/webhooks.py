"""Webhooks, signed as Standard Webhooks, to the addresses that the guard permits."""

import base64
import hmac
import time
from collections.abc import Sequence

from aiohttp.abc import AbstractResolver

from likewire.messages.control import Subscription
from likewire.messages.delivery import signing_key
from likewire_services.notifier.pushing.connections import Connections, refusal_of
from likewire_services.notifier.pushing.events import CONTENT_TYPE, Event
from likewire_services.runtime.settings import Settings


def signature(secret: str, id_: str, timestamp: int, body: bytes) -> str:
    digest = hmac.digest(signing_key(secret), f"{id_}.{timestamp}.".encode() + body, "sha256")
    return "v1," + base64.b64encode(digest).decode()


class Webhooks:
    batch = 1

    def __init__(self, settings: Settings, resolver: AbstractResolver | None = None) -> None:
        self._connections = Connections(settings, resolver)

    async def send(self, subscription: Subscription, events: Sequence[Event]) -> None:
        [event] = events
        target = subscription.deliver
        now = int(time.time())
        assert target and target.url and target.secret
        headers = {
            "Content-Type": CONTENT_TYPE,
            **{name.title(): value for name, value in (target.headers or {}).items()},
            "webhook-id": event.id,
            "webhook-timestamp": str(now),
            "webhook-signature": signature(target.secret, event.id, now, event.body),
        }
        async with self._connections.request("POST", target.url, event.body, headers) as reply:
            if not 200 <= reply.status < 300:
                raise refusal_of(reply, target.url)

    async def aclose(self) -> None:
        await self._connections.aclose()
