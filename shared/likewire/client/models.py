"""Models fetched part by part, and kept on disk under their hashes. Nothing is trusted that has not been verified."""

import asyncio
import hashlib
import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from likewire.client.transport import Transport
from likewire.errors import InputError

if TYPE_CHECKING:
    from likewire.model.model import Model

_KEPT_ON_DISK, _KEPT_IN_MEMORY = 8, 4
_PARALLEL_PARTS = 8


class ModelCache:
    """Parts by hash and manifests by model id. A file that is damaged, missing or unwritable is only a miss."""

    def __init__(self, folder: Path) -> None:
        self._manifests, self._parts = folder / "manifests", folder / "parts"

    def manifest(self, id: str) -> bytes | None:
        from likewire.model.container import model_id

        with suppress(OSError, ValueError):
            if id.isalnum() and model_id(manifest := (self._manifests / id).read_bytes()) == id:
                return manifest
        return None

    def parts(self, hashes: Mapping[str, str]) -> dict[str, bytes]:
        """Those of these parts that are here."""
        found = {}
        for name, digest in hashes.items():
            with suppress(OSError):
                if digest.isalnum() and _sha256(part := (self._parts / digest).read_bytes()) == digest:
                    found[name] = part
        return found

    def load(self, id: str) -> "Model | None":
        from likewire.model.container import part_hashes
        from likewire.model.model import Model

        if (manifest := self.manifest(id)) is None:
            return None
        parts = self.parts(hashes := part_hashes(manifest))
        if len(parts) < len(hashes):
            return None
        with suppress(OSError):
            (self._manifests / id).touch()  # the least recently used go first
        return Model.assemble(manifest, parts)

    def store(self, model: "Model") -> None:
        with suppress(OSError):
            # The manifest goes first, so that another process's pruning spares the parts.
            _write(self._manifests / model.id, model.manifest)
            for part in model.parts.values():
                _write(self._parts / _sha256(part), part)
            self._prune()

    def _prune(self) -> None:
        from likewire.model.container import part_hashes

        newest_first = sorted(self._manifests.iterdir(), key=lambda path: -path.stat().st_mtime)
        if len(newest_first) <= _KEPT_ON_DISK:
            return
        for path in newest_first[_KEPT_ON_DISK:]:
            path.unlink()
        kept = filter(None, (self.manifest(path.name) for path in newest_first[:_KEPT_ON_DISK]))
        needed = {digest for manifest in kept for digest in part_hashes(manifest).values()}
        for path in self._parts.iterdir():
            if path.name not in needed:
                path.unlink()


class Models:
    """A server's models: from memory, else the disk, else the package's starter, and only then the network."""

    def __init__(self, transport: Transport, cache: ModelCache) -> None:
        self._transport, self._cache = transport, cache
        self._loaded: dict[str, Model] = {}
        self._loading = asyncio.Lock()

    async def get(self, id: str) -> "Model":
        async with self._loading:
            model = self._loaded.pop(id, None) or await asyncio.to_thread(self._cache.load, id)
            if model is None:
                model = await self._download(id)
                await asyncio.to_thread(self._cache.store, model)
            self._loaded[id] = model
            if len(self._loaded) > _KEPT_IN_MEMORY:
                del self._loaded[next(iter(self._loaded))]
            return model

    async def _download(self, id: str) -> "Model":
        from likewire.model.container import part_hashes
        from likewire.model.model import Model

        with suppress(OSError, InputError):
            if (starter := await asyncio.to_thread(Model.starter)).id == id:
                return starter
        route = f"/v1/models/{quote(id, safe='')}"
        manifest = await self._get(f"{route}/manifest")
        hashes = part_hashes(manifest)
        parts = self._cache.parts(hashes)
        for known in self._loaded.values():
            shared = hashes.items() & part_hashes(known.manifest).items()
            parts |= {name: known.parts[name] for name, _ in shared}
        if parts:
            missing = [name for name in hashes if name not in parts]
            for start in range(0, len(missing), _PARALLEL_PARTS):
                names = missing[start : start + _PARALLEL_PARTS]
                fetched = await asyncio.gather(*(self._get(f"{route}/lists/{name}") for name in names))
                parts.update(zip(names, fetched, strict=True))
            model = Model.assemble(manifest, parts)
        else:
            model = Model.from_bytes(await self._get(route))
        if model.id != id:
            raise InputError(f"asked for the model {id}, the server sent {model.id}", code="damaged_model")
        return model

    async def _get(self, path: str) -> bytes:
        return (await self._transport.request("GET", path)).content


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = path.with_name(f"{os.getpid()}-{secrets.token_hex(4)}.draft")
    draft.write_bytes(data)
    draft.replace(path)
