"""The log that every published request enters. Its end is the present moment of every feed."""

from functools import lru_cache

from likewire.errors import InputError
from likewire.messages.cursor import Cursor, Positions, at_offsets, reached
from likewire_services.storage.log import SUBMISSIONS, Logs

_REMEMBERED_KEYS = 1 << 16


class SubmissionLog:
    def __init__(self, logs: Logs) -> None:
        self.identity = logs.identity
        self.append = logs[SUBMISSIONS].append
        self.partition_of = lru_cache(_REMEMBERED_KEYS)(logs[SUBMISSIONS].partition_of)  # Kafka's hash is slow
        self._ends = logs[SUBMISSIONS].ends

    async def ends(self) -> Positions:
        """Past every request that was acknowledged, anywhere, before this call."""
        return at_offsets(await self._ends())

    async def cursor_at_end(self) -> str:
        return str(Cursor(self.identity, await self.ends()))

    def positions_of(self, text: str, ends: Positions) -> Positions:
        """Of a cursor that a reader has sent."""
        cursor = Cursor.parse(text)
        if cursor.identity != self.identity:
            raise InputError(
                "the cursor is from another server; read with no cursor to start anew", code="foreign_cursor"
            )
        if len(cursor.positions) != len(ends) or not reached(ends, cursor.positions):
            raise InputError("the cursor points past everything that was published", code="malformed_cursor")
        return cursor.positions
