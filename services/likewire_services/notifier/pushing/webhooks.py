"""Webhooks, signed as Standard Webhooks, to the addresses that the guard permits."""

import base64
import hmac
import ssl
import time
from collections.abc import Sequence
from functools import cached_property

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from likewire.client.transport import retry_after
from likewire.errors import InputError
from likewire.messages.control import Subscription
from likewire.messages.delivery import signing_key
from likewire_services.notifier.pushing.events import CONTENT_TYPE, Event
from likewire_services.notifier.pushing.outlet import Undelivered
from likewire_services.runtime.destinations import Guard
from likewire_services.runtime.resolver import Resolver
from likewire_services.runtime.settings import Settings


def signature(secret: str, id_: str, timestamp: int, body: bytes) -> str:
    digest = hmac.digest(signing_key(secret), f"{id_}.{timestamp}.".encode() + body, "sha256")
    return "v1," + base64.b64encode(digest).decode()


class Webhooks:
    batch = 1

    def __init__(self, settings: Settings, resolver: AbstractResolver | None = None) -> None:
        self._guard = Guard(settings)
        self._seconds = settings.webhook_seconds
        self._resolver = resolver or Resolver()
        self._tls: ssl.SSLContext | bool = True
        if settings.webhook_ca is not None:
            self._tls = ssl.create_default_context()
            try:
                self._tls.load_verify_locations(settings.webhook_ca)
            except OSError as error:
                message = f"LIKEWIRE_WEBHOOK_CA is not a usable PEM file: {error}"
                raise InputError(message, code="invalid_setting") from None

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        # No limit on connections: a subscription holds one at most, and a shared limit would let the dead fill it.
        connector = aiohttp.TCPConnector(
            limit=0, resolver=self._resolver, socket_factory=self._guard.open_socket, ssl=self._tls
        )
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            # Connecting ends a little sooner, which tells a silent host from a slow answer.
            timeout=aiohttp.ClientTimeout(total=self._seconds, sock_connect=0.9 * self._seconds),
            headers={"User-Agent": "likewire", "Content-Type": CONTENT_TYPE},
            auto_decompress=False,
        )

    async def send(self, subscription: Subscription, events: Sequence[Event]) -> None:
        [event] = events
        target = subscription.deliver
        now = int(time.time())
        assert target and target.url and target.secret
        headers = {
            "webhook-id": event.id,
            "webhook-timestamp": str(now),
            "webhook-signature": signature(target.secret, event.id, now, event.body),
        }
        try:
            async with self._session.post(target.url, data=event.body, headers=headers, allow_redirects=False) as reply:
                status = reply.status
                pause = retry_after(reply.headers.get("Retry-After"))
        except TimeoutError as error:
            reason = f"the receiver did not answer within {self._seconds:g} seconds"
            raise Undelivered(reason, receiver=_what_is_down(target.url, error)) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise Undelivered(
                self._guard.reason_of(error, "the receiver"), receiver=_what_is_down(target.url, error)
            ) from None
        if not 200 <= status < 300:
            remark = ", and redirects are not followed" if 300 <= status < 400 else ""
            down = target.url if status >= 500 and not pause else None
            reason = f"the receiver answered {status}{remark}"
            raise Undelivered(reason, retry_after=pause, final=status == 410, receiver=down)

    async def aclose(self) -> None:
        await self._session.close()
        await self._resolver.close()


def _what_is_down(url: str, error: Exception) -> str:
    """A host that takes connections may still serve its other paths."""
    unreachable = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
    return f"host {URL(url).origin()}" if unreachable else url
