"""Requests for web feeds, to the addresses that the guard permits. No proxy is used, since it would hide them."""

from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing

import aiohttp

from likewire.errors import LikewireError, Unavailable
from likewire.webfeeds.fetching import Answer, FeedFetcher, header_text
from likewire.webfeeds.worker import Parser
from likewire_services.runtime.destinations import Guard
from likewire_services.runtime.resolver import Resolver
from likewire_services.runtime.settings import Settings

_CONNECT_SECONDS = 10
_SILENCE_SECONDS = 30
_HEADER_BYTES = 1 << 16  # pages with a long security policy pass aiohttp's own limit


@asynccontextmanager
async def guarded_fetchers(settings: Settings) -> AsyncIterator[Mapping[str, FeedFetcher]]:
    """One for each space, so that no space's slow feeds keep the parser from the others."""
    guard = Guard(settings, "web feed")
    resolver = Resolver()
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, resolver=resolver, socket_factory=guard.open_socket),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=_SILENCE_SECONDS),
        auto_decompress=False,
        max_field_size=_HEADER_BYTES,
    )

    @asynccontextmanager
    async def get(url: str, headers: dict[str, str]) -> AsyncIterator[Answer]:
        try:
            async with session.get(url, headers=_as_utf8(headers), allow_redirects=False) as reply:
                yield Answer(reply.status, header_text(reply.raw_headers), reply.content.iter_any())
        except LikewireError:
            raise
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise Unavailable(guard.reason_of(error, "its server")) from None

    try:
        async with session:
            with closing(Parser()) as parser:
                yield defaultdict(lambda: FeedFetcher(get, parser))
    finally:
        await resolver.close()


def _as_utf8(headers: dict[str, str]) -> dict[str, str]:
    """aiohttp can send no other bytes. An ETag that this spoils matches nothing, which costs only a download."""
    return {name: value.encode("latin-1").decode(errors="replace") for name, value in headers.items()}
