"""Streams fetched by id, checked against it, and kept so that a device that matches fetches each only once."""

import asyncio
import hashlib
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from cachetools import FIFOCache

from likewire.client.models import ModelLoader, newest_first, write_cached
from likewire.errors import InputError
from likewire.methods.general.stream import GeneralStream
from likewire.model_file.stream import Stream

KEPT = 4
_STREAM_ID = re.compile("[0-9a-f]{32}")


class StreamLoader:
    def __init__(self, download: Callable[[str], Awaitable[bytes]], models: ModelLoader, cache: Path) -> None:
        self._download = download
        self._models = models
        self._folder = cache / "streams"
        self._loaded: FIFOCache[str, Stream] = FIFOCache(KEPT)

    async def get(self, id: str | None) -> Stream:
        """With no id, the current one."""
        if id and id in self._loaded:
            return self._loaded[id]
        stored = self._read(id) if id else None
        data = stored or await self._download(id or "current")
        model = await self._models.get(GeneralStream.model_id_of(data))
        stream = await asyncio.to_thread(GeneralStream.from_bytes, data, model)
        if id and stream.id != id:
            raise InputError(f"asked for the stream {id}, the server sent {stream.id}", code="damaged_stream")
        if not stored:
            await asyncio.to_thread(self._store, stream.id, data)
        return self._loaded.setdefault(stream.id, stream)

    def _read(self, id: str) -> bytes | None:
        """A file that is damaged or missing is only a miss."""
        with suppress(OSError):
            if _STREAM_ID.fullmatch(id):
                data = (self._folder / id).read_bytes()
                return data if hashlib.sha256(data).hexdigest().startswith(id) else None
        return None

    def _store(self, id: str, data: bytes) -> None:
        with suppress(OSError):
            write_cached(self._folder / id, data)
            ours = [path for path in newest_first(self._folder, _STREAM_ID) if self._read(path.name)]
            for outdated in ours[KEPT:]:
                outdated.unlink()
