"""Streams, for the services that use them. A space reaches only its own, and the empty one, which is never stored.

A full stream takes some 10 MB, and most of a second to learn. A process keeps those that it used last, and the current
ones of the spaces that are busy, however many those are.
"""

import asyncio
import math
from collections.abc import Callable
from functools import lru_cache
from typing import cast
from weakref import WeakValueDictionary

from cachetools import LRUCache, TTLCache

from likewire import limits
from likewire.messages.streams import StreamEntry
from likewire.methods.general.stream import GeneralStream
from likewire.model import Model
from likewire_services.runtime.languages import CURRENT
from likewire_services.runtime.models import ModelRegistry
from likewire_services.storage.table import Table

_BUSY_SECONDS = 600
_REMEMBERED_HEADS = 1024
_MOST_WEIGHT = 16 * limits.STREAM_CODES.most
_LEAST_WEIGHT = 200  # a stream with no codes takes about as much memory as this many do


def head_name(model: str) -> str:
    return f"{CURRENT}/{model}"


def empty_stream(model: Model) -> GeneralStream:
    return cast(GeneralStream, model.stream())


def _weight(stream: GeneralStream) -> int:
    return max(len(stream.codes), _LEAST_WEIGHT)


def _learn(stream: GeneralStream) -> None:
    stream.learn()  # first: on Python 3.11 a cached property has one lock for every stream
    len(stream.topic_names)


class _StreamCache(LRUCache[str, GeneralStream]):
    def __init__(self, on_eviction: list[Callable[[str], None]]) -> None:
        super().__init__(_MOST_WEIGHT, _weight)
        self._on_eviction = on_eviction

    def popitem(self) -> tuple[str, GeneralStream]:
        id_, stream = super().popitem()
        for watcher in self._on_eviction:
            watcher(id_)
        return id_, stream


class StreamRegistry:
    def __init__(self, table: Table[StreamEntry], models: ModelRegistry) -> None:
        self.table = table
        self.on_eviction: list[Callable[[str], None]] = []  # each is told the stream's id
        self._models = models
        self._cached = _StreamCache(self.on_eviction)
        self._busy: TTLCache[tuple[str, bool], GeneralStream] = TTLCache(math.inf, _BUSY_SECONDS)
        self._in_use: WeakValueDictionary[str, GeneralStream] = WeakValueDictionary()
        self._head = lru_cache(_REMEMBERED_HEADS)(table.get)
        table.watchers.append(lambda _: self._head.cache_clear())

    def head(self, space: str, model: str) -> StreamEntry | None:
        return self._head(f"{space}/{head_name(model)}")

    async def current(self, space: str, model: Model) -> GeneralStream:
        head = self.head(space, model.id)
        return await self.get(space, model.id, head.id if head else empty_stream(model).id)

    async def is_kept(self, space: str, model: str, id_: str) -> bool:
        key = f"{space}/{id_}"
        if self.table.has(key) or id_ == empty_stream(await self._models.get(space, model)).id:
            return True
        return await self.table.current(key) is not None

    async def get(self, space: str, model_id: str, id_: str) -> GeneralStream:
        """With all that it learns worked out. The empty stream stands in for one that has expired."""
        model = await self._models.get(space, model_id)
        stream = empty_stream(model)
        if await self.is_kept(space, model_id, id_):
            if known := self._in_use.get(id_):
                stream = known
            elif (entry := self.table.get(f"{space}/{id_}")) and entry.data:
                stream = self._in_use[id_] = GeneralStream.from_bytes(entry.data, model)
        if stream.id not in self._cached:
            await asyncio.to_thread(_learn, stream)
        self._cached.setdefault(stream.id, stream)
        if (head := self.head(space, model_id)) and stream.id in (head.id, head.upcoming):
            self._busy[head.key, stream.id == head.id] = stream
        else:
            self._busy.expire()  # storing does this too
        return stream
