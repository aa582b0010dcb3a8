"""The log that every published request enters. Its end is the present moment of every feed."""

from likewire.messages.cursor import Cursor, Positions, at_offsets
from likewire_services.storage.log import SUBMISSIONS, Logs
from likewire_services.storage.waiting import Coalesced


class SubmissionLog:
    def __init__(self, logs: Logs) -> None:
        self.identity = logs.identity
        self.append = logs[SUBMISSIONS].append
        self._ends = Coalesced(logs[SUBMISSIONS].ends)

    async def ends(self) -> Positions:
        """Past every request that was acknowledged, anywhere, before this call."""
        return at_offsets(await self._ends())

    async def cursor_at_end(self) -> str:
        return str(Cursor(self.identity, await self.ends()))
