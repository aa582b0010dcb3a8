"""The cache of keyword lists. Keys name their content, so nothing goes stale, and any failure is a miss."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Protocol


class Cache(Protocol):
    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        """Never raises, and returns within a second or two."""

    async def put(self, values: Mapping[str, bytes]) -> None:
        """Never raises, and returns within a second or two."""


class MemoryCache:
    def __init__(self, most_bytes: int = 64 << 20) -> None:
        self._values: OrderedDict[str, bytes] = OrderedDict()
        self._room = most_bytes

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return [self._values.get(key) for key in keys]

    async def put(self, values: Mapping[str, bytes]) -> None:
        for key, value in values.items():
            self._room += len(self._values.pop(key, b"")) - len(value)
            self._values[key] = value
        while self._room < 0:
            self._room += len(self._values.popitem(last=False)[1])
