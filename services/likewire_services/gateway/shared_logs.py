"""Up to the archive all spaces pass through the same logs, in order. So a space waits before it enters them.

It waits for its own backlog, and for a young stream that is to include its batch. A server with one space does neither.
"""

import asyncio
import time
from collections import deque
from contextlib import suppress

from likewire.errors import Unavailable
from likewire.messages.cursor import STRIDE, Positions
from likewire.messages.records import Submission
from likewire.messages.selection import Progress, Selection
from likewire.model import Model
from likewire_services.http.quotas import OverQuota
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.stamping import Stamper
from likewire_services.storage.waiting import every

_WAIT_SECONDS = 1
_OUTAGE_SECONDS = 10  # an archive that stands still is not waited for, for this long
_RETRY_SECONDS = 2
_ENTRY_DOCUMENTS = 100


class Backlog:
    """What this gateway has written for one space to one partition, and has not seen reach the archive."""

    def __init__(self, partition: int) -> None:
        self.partition = partition
        self.documents = 0
        self._entries: deque[tuple[int, int]] = deque()  # a position, and the documents since the one before

    def add(self, offset: int, documents: int) -> None:
        self.documents += documents
        position = (offset + 1) * STRIDE
        if self._entries and self._entries[-1][1] < _ENTRY_DOCUMENTS:
            earlier, more = self._entries.pop()
            position = max(position, earlier)
            documents += more
        self._entries.append((position, documents))

    def position_leaving(self, most: int) -> int:
        """Where the archive must be for no more than so many to be left."""
        left = self.documents
        for position, documents in self._entries:
            if (left := left - documents) <= most:
                return position
        return 0

    def pass_to(self, position: int) -> None:
        while self._entries and self._entries[0][0] <= position:
            self.documents -= self._entries.popleft()[1]


class SharedLogs:
    def __init__(self, settings: Settings, models: ModelRegistry, stamper: Stamper, selection: Selection) -> None:
        self._settings = settings
        self._catalogue = models.catalogue
        self._stamper = stamper
        self._selection = selection
        self._has_several_spaces = False
        self._archived: Positions = ()
        self._stalled_at = float("-inf")
        self._catalogue.watchers.append(self._count_spaces)

    async def run(self) -> None:
        await every(1, self._stamper.forget_idle)

    def _count_spaces(self, key: str) -> None:
        """A space that has no model publishes nothing."""
        if not self._has_several_spaces:
            space = key.partition("/")[0]
            self._has_several_spaces = self._catalogue.count() > self._catalogue.count(f"{space}/") > 0

    @property
    def window(self) -> int:
        """The documents that a space may have on their way before it waits. 0 is any number."""
        return self._settings.queued_documents if self._has_several_spaces else 0

    def waits_for_stream(self, space: str, model: Model) -> bool:
        return self._has_several_spaces and not model.trained and self._stamper.is_young(space, model.id)

    async def wait_for_stream(self, submission: Submission, model: Model | None) -> None:
        """Document extension will then find the stream made, and have nothing to wait for."""
        if submission.kind == "withdrawals":
            self._stamper.note_withdrawals(submission)
        elif model and self.waits_for_stream(submission.space, model):
            with suppress(Unavailable):
                await self._stamper.stream_for(submission, model)

    async def wait_for_room(self, space: str, backlog: Backlog) -> None:
        """It raises `OverQuota` only for a backlog that is far longer, as in an outage."""
        quota = self._settings.quota_queued_documents
        if 0 < self.window < backlog.documents and time.monotonic() > self._stalled_at + _OUTAGE_SECONDS:
            await self._learn_progress(space, backlog, backlog.position_leaving(self.window))
        elif 0 < quota <= backlog.documents:
            await self._learn_progress(space, backlog, 0)
        if 0 < quota <= backlog.documents:
            raise OverQuota("quota_queued_documents", quota, "the server is behind", _RETRY_SECONDS, "space")
        if not quota and not self.window:
            backlog.pass_to(backlog.position_leaving(0))

    async def _learn_progress(self, space: str, backlog: Backlog, goal: int) -> None:
        request = Progress(space=space, partition=backlog.partition, position=goal, wait=_WAIT_SECONDS)
        before = self._archived
        try:
            async with asyncio.timeout(2 * _WAIT_SECONDS):
                self._archived = (await self._selection.progress(request)).positions
        except (Unavailable, TimeoutError):
            self._stalled_at = time.monotonic()
            return
        backlog.pass_to(self._archived[backlog.partition])
        if self._archived == before and self._archived[backlog.partition] < goal:
            self._stalled_at = time.monotonic()
