"""Looking up the names that users give."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

from aiohttp.abc import AbstractResolver, ResolveResult

_LOOKUPS = 256


class Resolver(AbstractResolver):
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
