"""Webhooks, signed as Standard Webhooks, to the addresses that the guard permits."""

import asyncio
import base64
import errno
import hmac
import socket
import ssl
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from ipaddress import ip_address
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from likewire.client.transport import retry_after
from likewire.errors import InputError
from likewire.messages.control import Subscription
from likewire.messages.delivery import signing_key
from likewire_services.notifier.pushing.events import CONTENT_TYPE, Event
from likewire_services.notifier.pushing.outlet import Undelivered
from likewire_services.runtime.destinations import PRIVATE, Guard
from likewire_services.runtime.settings import Settings

_LOOKUPS = 256


def signature(secret: str, id_: str, timestamp: int, body: bytes) -> str:
    digest = hmac.digest(signing_key(secret), f"{id_}.{timestamp}.".encode() + body, "sha256")
    return "v1," + base64.b64encode(digest).decode()


class _Resolver(AbstractResolver):
    """The loop has only a few threads for look-ups, and names whose servers are dead would hold them all."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_LOOKUPS)

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_INET) -> list[ResolveResult]:
        loop = asyncio.get_running_loop()
        numeric = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
        found = await loop.run_in_executor(self._threads, socket.getaddrinfo, host, port, family, socket.SOCK_STREAM)
        return [
            ResolveResult(hostname=host, host=str(address[0]), port=port, family=kind, proto=proto, flags=numeric)
            for kind, _, proto, _, address in found
        ]

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class Webhooks:
    batch = 1

    def __init__(self, settings: Settings, resolver: AbstractResolver | None = None) -> None:
        self._guard = Guard(settings)
        self._seconds = settings.webhook_seconds
        self._resolver = resolver or _Resolver()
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
        connector = aiohttp.TCPConnector(limit=0, resolver=self._resolver, socket_factory=self._socket, ssl=self._tls)
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            # Connecting ends a little sooner, which tells a silent host from a slow answer.
            timeout=aiohttp.ClientTimeout(total=self._seconds, sock_connect=0.9 * self._seconds),
            headers={"User-Agent": "likewire", "Content-Type": CONTENT_TYPE},
            auto_decompress=False,
        )

    def _socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        """The check is on the very address that the socket will connect to, so no later look-up can change it."""
        family, kind, protocol, _, address = address_info
        if not self._guard.permits(ip_address(address[0])):
            raise PermissionError(errno.EACCES, PRIVATE)
        return socket.socket(family, kind, protocol)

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
            raise Undelivered(_reason(error), receiver=_what_is_down(target.url, error)) from None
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


def _reason(error: Exception) -> str:
    """aiohttp's own words hold the url, which may hold a secret, and whatever the receiver sent."""
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "the receiver's name has no address"
    if isinstance(error, aiohttp.ClientSSLError):
        return "the receiver's TLS certificate or handshake was not accepted"
    if isinstance(error, aiohttp.ClientConnectorError):
        return PRIVATE if PRIVATE in str(error.os_error) else "the receiver takes no connection"
    return f"the receiver gave no valid answer ({type(error).__name__})"
