"""The cache of keyword lists. Keys name their content, so nothing goes stale, and any failure is a miss."""

from collections.abc import Mapping, Sequence
from typing import Protocol


class Cache(Protocol):
    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        """Never raises, and returns within a second or two."""

    async def put(self, values: Mapping[str, bytes]) -> None:
        """Never raises, and returns within a second or two."""


class NoCache:
    """For services in one process, which share the keyword repository's own models."""

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return [None] * len(keys)

    async def put(self, values: Mapping[str, bytes]) -> None:
        pass
