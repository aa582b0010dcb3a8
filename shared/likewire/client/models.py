"""Models fetched part by part, and kept on disk under their hashes. Nothing is trusted that has not been verified."""

import asyncio
import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from cachetools import LRUCache

from likewire import limits
from likewire.atomic import atomic_write
from likewire.client.transport import Transport
from likewire.errors import InputError
from likewire.methods.general.layout import LEAST_BUDGET
from likewire.model import Model
from likewire.model_file.container import model_id, part_hashes

_KEPT_ON_DISK = 8
_KEPT_IN_MEMORY = 48  # a space may have a model for every language
_PARALLEL_PARTS = 8
_MODEL_ID = re.compile("[0-9a-f]{32}")
SHA256 = re.compile("[0-9a-f]{64}")
FIRST_STARTER = "ff609245d9b7657e816e94e25ca3e4a5"  # its id, since finding that out takes loading it


def bundled_model(id: str) -> Model | None:
    """The starter model with this id, if it is one."""
    with suppress(OSError, InputError):  # a small device may have left the files out
        if id == FIRST_STARTER:
            return Model.starter(version=1)
        for budget in range(limits.CODE_BYTES.most, LEAST_BUDGET - 1, -1):
            if (starter := Model.starter(budget=budget)).id == id:
                return starter
    return None


class ModelCache:
    """Parts by hash and manifests by model id. A file that is damaged, missing or unwritable is only a miss."""

    def __init__(self, folder: Path) -> None:
        self._manifests = folder / "manifests"
        self._parts = folder / "parts"

    def manifest(self, id: str) -> bytes | None:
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

    def load(self, id: str) -> Model | None:
        """A bundled model is always at hand, and is never stored."""
        if bundled := bundled_model(id):
            return bundled
        if (manifest := self.manifest(id)) is None:
            return None
        parts = self.parts(hashes := part_hashes(manifest))
        if len(parts) < len(hashes):
            return None
        with suppress(OSError):
            (self._manifests / id).touch()  # the least recently used go first
        return Model.assemble(manifest, parts)

    def store(self, model: Model) -> None:
        with suppress(OSError):
            # The manifest goes first, so that another process's pruning spares the parts.
            write_cached(self._manifests / model.id, model.manifest)
            for part in model.parts.values():
                write_cached(self._parts / _sha256(part), part)
            self._prune()

    def _prune(self) -> None:
        """Deletes only manifests that have their own hash for a name, and the parts that those list."""
        parts_of = {}
        for path in newest_first(self._manifests, _MODEL_ID):
            with suppress(InputError):
                if manifest := self.manifest(path.name):
                    parts_of[path] = set(part_hashes(manifest).values())
        models = list(parts_of)
        needed = {digest for path in models[:_KEPT_ON_DISK] for digest in parts_of[path]}
        for path in models[_KEPT_ON_DISK:]:
            for digest in filter(SHA256.fullmatch, parts_of[path] - needed):
                (self._parts / digest).unlink(missing_ok=True)
            path.unlink(missing_ok=True)


class ModelLoader:
    """A server's models: from memory, else the package, else the disk, and only then the network."""

    def __init__(self, transport: Transport, cache: ModelCache) -> None:
        self._transport = transport
        self._cache = cache
        self._loaded: LRUCache[str, Model] = LRUCache(_KEPT_IN_MEMORY)
        self._loading = asyncio.Lock()

    async def get(self, id: str) -> Model:
        async with self._loading:
            model = self._loaded.get(id) or await asyncio.to_thread(self._cache.load, id)
            if model is None:
                model = await self._download(id)
                await asyncio.to_thread(self._cache.store, model)
            self._loaded[id] = model
            return model

    async def _download(self, id: str) -> Model:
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


def newest_first(folder: Path, name: re.Pattern[str]) -> list[Path]:
    """The regular files that have such a name."""
    files = [path for path in folder.iterdir() if name.fullmatch(path.name) and path.is_file()]
    return sorted(files, key=lambda path: -path.stat().st_mtime)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def write_cached(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with atomic_write(path) as draft:
        draft.write_bytes(data)
