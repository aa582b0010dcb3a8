"""The cache of keyword lists. Keys name their content, so nothing goes stale, and any failure is a miss."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from cachetools import FIFOCache


class Cache(Protocol):
    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        """Never raises, and returns within a second or two."""

    async def put(self, values: Mapping[str, bytes]) -> None:
        """Never raises, and returns within a second or two."""


class MemoryCache:
    def __init__(self) -> None:
        self._values: FIFOCache[str, bytes] = FIFOCache(64 << 20, len)

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return [self._values.get(key) for key in keys]

    async def put(self, values: Mapping[str, bytes]) -> None:
        for key, value in values.items():
            if len(value) <= self._values.maxsize:
                self._values[key] = value
