"""Models, for the services that use them: from memory, else from the cache, else from the keyword repository."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from hashlib import sha256
from typing import Protocol

from cachetools import LRUCache

from likewire.errors import InputError
from likewire.messages.control import ModelEntry
from likewire.messages.schema import Message
from likewire.model import Model
from likewire.model_file.container import model_id, part_hashes
from likewire.space_models import SpaceModels
from likewire_services.runtime import metrics
from likewire_services.runtime.languages import CURRENT, SpaceLanguages
from likewire_services.storage.cache import Cache
from likewire_services.storage.table import Table

_KEPT_MODELS = 64


class WantedParts(Message):
    space: str
    model: str
    names: list[str]


class Parts(Message):
    manifest: bytes
    parts: dict[str, bytes]


class Repository(Protocol):
    async def parts(self, request: WantedParts) -> Parts: ...


def cache_entries(manifest: bytes, parts: dict[str, bytes]) -> dict[str, bytes]:
    hashes = part_hashes(manifest)
    return {f"manifest:{model_id(manifest)}": manifest} | {f"part:{hashes[name]}": parts[name] for name in parts}


class ModelRegistry:
    """A space reaches a model only through its own entry in the catalogue, whatever is in memory."""

    def __init__(self, catalogue: Table[ModelEntry], load: Callable[[ModelEntry], Awaitable[Model]]) -> None:
        self.catalogue = catalogue
        self.languages = SpaceLanguages(catalogue)
        self._load = load
        self._loaded: LRUCache[str, Model] = LRUCache(_KEPT_MODELS)
        self._loading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def entry(self, space: str, name: str) -> ModelEntry:
        entry = await self.catalogue.find(f"{space}/{name}")
        if entry is None and name == CURRENT:
            raise InputError("this space has no model yet: run `likewire model push`", code="no_active_model")
        if entry is None or name not in (CURRENT, entry.id):
            message = f"this space has no model {name[:64]!r}: encode with the one at /v1/models/current, or push yours"
            raise InputError(message, code="unknown_model")
        return entry

    async def get(self, space: str, name: str = CURRENT) -> Model:
        return await self.of(await self.entry(space, name))

    async def of_space(self, space: str) -> SpaceModels:
        await self.catalogue.confirm()
        await self.entry(space, CURRENT)
        return SpaceModels(self.languages.of(space), partial(self.get, space))

    async def of(self, entry: ModelEntry) -> Model:
        if (model := self._loaded.get(entry.id)) is not None:
            return model
        async with self._loading[entry.id]:
            if entry.id not in self._loaded:
                self._loaded[entry.id] = await self._load(entry)
            return self._loaded[entry.id]


async def fetch_model(cache: Cache, repository: Repository, entry: ModelEntry) -> Model:
    """A cached value that fails its hash counts as a miss."""
    [manifest] = await cache.get([f"manifest:{entry.id}"])
    if manifest is None or model_id(manifest) != entry.id:
        manifest = (await repository.parts(WantedParts(space=entry.space, model=entry.id, names=[]))).manifest
    hashes = part_hashes(manifest)
    cached = zip(hashes, await cache.get([f"part:{digest}" for digest in hashes.values()]), strict=True)
    parts = {name: part for name, part in cached if part is not None and sha256(part).hexdigest() == hashes[name]}
    missing = [name for name in hashes if name not in parts]
    metrics.CACHE.labels("hit").inc(len(parts))
    metrics.CACHE.labels("miss").inc(len(missing))
    if missing:
        fetched = (await repository.parts(WantedParts(space=entry.space, model=entry.id, names=missing))).parts
        await cache.put(cache_entries(manifest, fetched))
        parts |= fetched
    return await asyncio.to_thread(Model.assemble, manifest, parts)
