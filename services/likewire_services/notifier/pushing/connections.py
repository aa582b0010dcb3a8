"""Connections to the addresses that subscribers give: each passes the guard, and none goes through a proxy."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cached_property

import aiohttp
from aiohappyeyeballs import start_connection
from aiohttp.abc import AbstractResolver
from yarl import URL

from likewire.client.transport import retry_after
from likewire.errors import InputError
from likewire_services.notifier.pushing.outlet import Undelivered
from likewire_services.runtime.destinations import Guard
from likewire_services.runtime.resolver import Resolver
from likewire_services.runtime.settings import Settings


class Connections:
    def __init__(self, settings: Settings, resolver: AbstractResolver | None = None) -> None:
        self.seconds = settings.webhook_seconds
        self._guard = Guard(settings)
        self._resolver = resolver or Resolver()
        self.tls = ssl.create_default_context()
        if settings.webhook_ca is not None:
            try:
                self.tls.load_verify_locations(settings.webhook_ca)
            except OSError as error:
                message = f"LIKEWIRE_WEBHOOK_CA is not a usable PEM file: {error}"
                raise InputError(message, code="invalid_setting") from None

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        # No limit on connections: a subscription holds one at most, and a shared limit would let the dead fill it.
        connector = aiohttp.TCPConnector(
            limit=0, resolver=self._resolver, socket_factory=self._guard.open_socket, ssl=self.tls
        )
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            # Connecting ends a little sooner, which tells a silent host from a slow answer.
            timeout=aiohttp.ClientTimeout(total=self.seconds, sock_connect=0.9 * self.seconds),
            headers={"User-Agent": "likewire", "Accept-Encoding": "identity"},
            auto_decompress=False,
        )

    def too_slow(self, receiver: str | None = None) -> Undelivered:
        return Undelivered(f"the receiver did not answer within {self.seconds:g} seconds", receiver=receiver)

    @asynccontextmanager
    async def request(
        self, method: str, url: str, body: bytes, headers: Mapping[str, str]
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """The answer, whatever its status. With none, it raises `Undelivered`."""
        try:
            async with self._session.request(method, url, data=body, headers=headers, allow_redirects=False) as reply:
                yield reply
        except TimeoutError as error:
            raise self.too_slow(_what_is_down(url, error)) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            reason = self._guard.reason_of(error, "the receiver")
            raise Undelivered(reason, receiver=_what_is_down(url, error)) from None

    async def open_socket(self, host: str, port: int) -> socket.socket:
        """A TCP connection, for what is not HTTP. The caller bounds the time."""
        down = f"host {host}:{port}"
        try:
            found = await self._resolver.resolve(host, port, socket.AF_UNSPEC)
        except (OSError, ValueError):
            raise Undelivered("the receiver's name has no address", receiver=down) from None
        addresses = [(each["family"], socket.SOCK_STREAM, 0, "", (each["host"], each["port"])) for each in found]
        try:
            loop = asyncio.get_running_loop()
            return await start_connection(
                addresses, happy_eyeballs_delay=0.25, loop=loop, socket_factory=self._guard.open_socket
            )
        except OSError as error:
            reason = self._guard.refusal if self._guard.refusal in str(error) else "the receiver takes no connection"
            raise Undelivered(reason, receiver=down) from None

    async def aclose(self) -> None:
        await self._session.close()
        await self._resolver.close()


def refusal_of(reply: aiohttp.ClientResponse, url: str, least_pause: float = 0) -> Undelivered:
    """For an answer that is no success."""
    status = reply.status
    pause = max(retry_after(reply.headers.get("Retry-After")), least_pause)
    remark = ", and redirects are not followed" if 300 <= status < 400 else ""
    down = url if status >= 500 and not pause else None
    return Undelivered(f"the receiver answered {status}{remark}", retry_after=pause, final=status == 410, receiver=down)


def _what_is_down(url: str, error: Exception) -> str:
    """A host that takes connections may still serve its other paths."""
    unreachable = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
    return f"host {URL(url).origin()}" if unreachable else url
