"""Serving shared files on request.

A request holds only an id, and only the outbox turns an id into a path. The file is then served only if it is still
under a shared path, no link leads to it, and its bytes are those that were published.
"""

import asyncio
import hashlib
import math
import re
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from likewire import limits
from likewire.agent.folder import Folder, contents, documents_in
from likewire.agent.outbox import Outbox, OutboxEntry
from likewire.client.asynchronous import AsyncClient
from likewire.client.transport import TIMEOUT_SECONDS, Refused
from likewire.errors import InputError, LikewireError
from likewire.messages.packing import MSGPACK
from likewire.messages.transfers import Asked, Piece, Reply, Requests

_POLL_SECONDS = 50
_ABANDONED_SECONDS = 20
_SMALLEST_PIECE = 256
_FIRST_PIECE = 8 * limits.KIB
_PIECE_SECONDS = 2  # pieces grow until one takes about this long to send, so a slow link never looks like silence


@dataclass
class Transfer:
    entry: OutboxEntry
    data: bytes | None = None
    sha256: str = ""
    ending: str = ""
    piece_bytes: int = _FIRST_PIECE
    used_at: float = field(default_factory=time.monotonic)


class FileServer:
    def __init__(
        self, client: AsyncClient, folder: Folder, outbox: Outbox, note: Callable[[str], None], parallel: int,
        speed: float | None,
    ) -> None:  # fmt: skip
        """`speed` is in bytes a second, for all transfers together."""
        self._client = client
        self._folder = folder
        self._outbox = outbox
        self._note = note
        self._parallel = parallel
        self._speed = speed
        self._transfers: dict[tuple[str, str, str], Transfer] = {}
        self._free_at = 0.0

    async def run(self) -> None:
        seen: deque[str] = deque(maxlen=1000)  # a replica that lags may list a request again
        answering: set[asyncio.Task[None]] = set()
        try:
            while True:
                fresh = [
                    asked for asked in await self._requests(seen[-1] if seen else None) if asked.ticket not in seen
                ]
                for asked in fresh:
                    seen.append(asked.ticket)
                    answering.add(task := asyncio.create_task(self._answer(asked)))
                    task.add_done_callback(answering.discard)
                if not fresh:
                    await asyncio.sleep(0.2)
                self._drop_abandoned()
        finally:
            for task in answering:
                task.cancel()

    async def _requests(self, after: str | None) -> list[Asked]:
        params = {"after": after, "wait": _POLL_SECONDS}
        timeout = _POLL_SECONDS + TIMEOUT_SECONDS
        answer = await self._client.request("GET", "/v1/transfers", params=params, timeout=timeout, patience=math.inf)
        return Requests.checked(answer.json()).items

    def _drop_abandoned(self) -> None:
        oldest = time.monotonic() - _ABANDONED_SECONDS
        self._transfers = {key: transfer for key, transfer in self._transfers.items() if transfer.used_at > oldest}

    async def _answer(self, asked: Asked) -> None:
        entry = self._outbox.entry(asked.document)
        if entry is None or asked.source != self._outbox.source:
            return  # perhaps another agent of this principal has it
        self._drop_abandoned()
        key = asked.requester, asked.transfer, entry.id
        with suppress(LikewireError):  # the subscriber will ask again
            if entry.code is None:
                await self._reply(asked, Reply(outcome="not_shared"))
            elif key not in self._transfers and len(self._transfers) >= self._parallel:
                await self._reply(asked, Reply(outcome="busy"))
            elif await self._send_piece(asked, self._transfers.setdefault(key, Transfer(entry))):
                self._transfers.pop(key, None)

    async def _send_piece(self, asked: Asked, transfer: Transfer) -> bool:
        """Whether the transfer is over."""
        transfer.used_at = time.monotonic()
        if transfer.data is None:
            try:
                transfer.data, transfer.ending = await asyncio.to_thread(self._load, transfer.entry)
            except (OSError, InputError):
                with suppress(Refused):
                    await self._reply(asked, Reply(outcome="not_shared"))
                return True
            transfer.sha256 = hashlib.sha256(transfer.data).hexdigest()
        most = max(1, int(self._speed / len(self._transfers or [None]))) if self._speed else limits.PIECE_BYTES.most
        data = transfer.data[asked.offset : asked.offset + min(transfer.piece_bytes, most)]
        await self._pace(len(data))
        started = time.monotonic()
        piece = Piece(data=data, size=len(transfer.data), sha256=transfer.sha256, ending=transfer.ending)
        await self._reply(asked, Reply(outcome=piece))
        transfer.used_at = time.monotonic()
        growth = min(4, _PIECE_SECONDS / max(transfer.used_at - started, 1e-3))
        transfer.piece_bytes = min(max(int(len(data) * growth), _SMALLEST_PIECE), limits.PIECE_BYTES.most)
        if over := asked.offset + len(data) >= piece.size:
            self._note(f"handed {transfer.entry.place}{transfer.entry.part} to {asked.requester}")
        return over

    def _load(self, entry: OutboxEntry) -> tuple[bytes, str]:
        path = Path(entry.place)
        self._check(path, data := contents(path))
        if not entry.part:
            ending = re.search(r"(\.[A-Za-z0-9]{1,10})?(\.gz)?\Z", path.name)
            return data, ending[0] if ending else ""
        # One message of a mailbox, or one row of a table, without its neighbours.
        texts = [document.text for document in documents_in(path) if document.id == entry.part]
        self._check(path, contents(path))
        return "".join(texts).encode(errors="replace"), ".txt"

    def _check(self, path: Path, data: bytes) -> None:
        if not self._folder.scope.shares(path) or hashlib.sha256(data).hexdigest() != self._folder.digest(path):
            raise InputError("this is not the file that was published")

    async def _pace(self, size: int) -> None:
        """Wait for the bytes before they leave, so that the limit holds over any interval."""
        if self._speed:
            self._free_at = max(self._free_at, time.monotonic()) + size / self._speed
            await asyncio.sleep(self._free_at - time.monotonic())

    async def _reply(self, asked: Asked, reply: Reply) -> None:
        path = f"/v1/transfers/{asked.ticket}"
        headers = {"Content-Type": MSGPACK}
        await self._client.request("PUT", path, content=reply.to_bytes(), headers=headers)
