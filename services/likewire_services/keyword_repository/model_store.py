"""The models of every space: their files in pieces in one log, and their entries in another."""

import asyncio
import math
from collections.abc import Sequence

from likewire.errors import InputError
from likewire.messages.control import ModelEntry, ModelPiece
from likewire.model import Model
from likewire_services.http.access import DEFAULT_SPACE
from likewire_services.runtime.languages import CURRENT
from likewire_services.runtime.models import ModelRegistry, Parts, WantedParts, cache_entries
from likewire_services.runtime.threads import for_request
from likewire_services.storage.cache import Cache
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import now_ms

_PIECE_BYTES = 512 << 10
_CONFIGURED = "configured"


class ModelStore:
    def __init__(self, catalogue: Table[ModelEntry], pieces: Table[ModelPiece], cache: Cache) -> None:
        self._cache = cache
        self.catalogue = catalogue
        self.pieces = pieces
        self.models = ModelRegistry(self.catalogue, self._load)
        self.initialised = False

    async def file(self, entry: ModelEntry) -> bytes:
        pieces = [await self.pieces.find(f"{entry.space}/{entry.id}/{number}") for number in range(entry.pieces)]
        return b"".join(piece.data for piece in pieces if piece)

    async def _load(self, entry: ModelEntry) -> Model:
        return await asyncio.to_thread(Model.from_bytes, await self.file(entry))

    async def parts(self, request: WantedParts) -> Parts:
        model = await self.models.get(request.space, request.model)
        return Parts(manifest=model.manifest, parts={name: model.parts[name] for name in request.names})

    def entries(self, space: str) -> list[ModelEntry]:
        return sorted((e for e in self.catalogue.within(f"{space}/") if e.name == e.id), key=lambda e: e.pushed_at)

    def state(self, entry: ModelEntry) -> str:
        active = self.catalogue.get(f"{entry.space}/{CURRENT}")
        return "active" if active and active.id == entry.id else "retired" if entry.retired else "live"

    async def push(self, space: str, data: bytes) -> ModelEntry:
        return await self._store(space, await for_request(Model.from_bytes, data))

    async def _store(self, space: str, model: Model) -> ModelEntry:
        """The entry is written last, so that no one sees half a model. A space's first model becomes active."""
        entry = await self.catalogue.current(f"{space}/{model.id}")
        if entry is None:
            data = await for_request(model.to_bytes)
            count = math.ceil(len(data) / _PIECE_BYTES)
            for number in range(count):
                piece = data[number * _PIECE_BYTES : (number + 1) * _PIECE_BYTES]
                await self.pieces.put(ModelPiece(space=space, model=model.id, number=number, data=piece))
            await self._cache.put(cache_entries(model.manifest, dict(model.parts)))
            facts = {name: getattr(model, name) for name in ("id", "method", "language", "budget", "parent")}
            entry = ModelEntry(
                name=model.id,
                space=space,
                topics=len(model.topics),
                size=len(data),
                pieces=count,
                pushed_at=now_ms(),
                **facts,
            )
            await self.catalogue.put(entry)
        if self.catalogue.get(f"{space}/{CURRENT}") is None:
            return await self.activate(space, entry.id)
        return entry

    async def activate(self, space: str, id_: str) -> ModelEntry:
        await self.catalogue.confirm()
        entry = await self.models.entry(space, id_)
        await self.catalogue.put(
            entry := entry.model_copy(update={"name": entry.id, "retired": False, "was_active": True})
        )
        await self.catalogue.put(entry.model_copy(update={"name": CURRENT}))
        return entry

    async def retire(self, space: str, id_: str) -> None:
        """Its file stays, so that the codes already stored stay readable."""
        await self.catalogue.confirm()
        entry = await self.models.entry(space, id_)
        if self.state(entry) == "active":
            raise InputError("this model is the active one: activate another first", code="active_model")
        await self.catalogue.put(entry.model_copy(update={"retired": True}))

    async def initialise(self, configured: Model | None, starters: Sequence[Model]) -> None:
        """Activate the configured model only when that setting changes, so that a restart undoes no activation.

        Likewise a starter is stored only if the space has never had a general model of its language.
        """
        last = await self.catalogue.current(f"{DEFAULT_SPACE}/{_CONFIGURED}")
        if configured is not None and (last is None or last.id != configured.id):
            entry = await self._store(DEFAULT_SPACE, configured)
            await self.activate(DEFAULT_SPACE, entry.id)
            await self.catalogue.put(entry.model_copy(update={"name": _CONFIGURED}))
        had = {entry.language for entry in self.entries(DEFAULT_SPACE) if entry.method == "general"}
        for starter in starters:
            if starter.language not in had or not self.models.languages.of(DEFAULT_SPACE):
                await self._store(DEFAULT_SPACE, starter)
        if not self.models.languages.of(DEFAULT_SPACE):
            await self._store(DEFAULT_SPACE, Model.starter())
        await self.models.get(DEFAULT_SPACE)  # or the first document would wait for it
        self.initialised = True
