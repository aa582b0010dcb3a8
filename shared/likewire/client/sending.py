"""Sending codes that are on record, whether the record is in memory or on disk.

- A document keeps its code until it changes, even when the model does. Sending it again is then the same bytes, which
  the server ignores; encoding it anew would make it a revision, and notify everyone a second time.
- An entry is `doubtful` before its request leaves and `sent` only after the answer, so a crash loses nothing.
- An entry whose model the server no longer takes becomes `stale`, and must be encoded again.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, Generic, Literal, Protocol, TypeVar

from likewire.client.publishing import batches, item_bytes
from likewire.client.transport import Refused, Unreachable
from likewire.messages.batch import Item

Status = Literal["queued", "doubtful", "sent", "stale"]
STALE_MODEL = ("retired_model", "unknown_model")


class Recorded(Protocol):
    @property
    def status(self) -> Status: ...
    @property
    def model(self) -> str | None: ...  # None for a withdrawal


class Destination(Protocol):
    async def publish_codes(self, items: Iterable[Item], model: str, *, retry: bool = ...) -> None: ...
    async def withdraw(self, documents: Iterable[Item]) -> None: ...
    async def describe_model(self) -> dict[str, Any]: ...


E = TypeVar("E", bound=Recorded)


class SendRecord(ABC, Generic[E]):
    """A subclass stores the entries."""

    @abstractmethod
    def _item(self, entry: E) -> Item: ...

    @abstractmethod
    def _record(self, batch: list[E], status: Status | None) -> None:
        """None puts back what the entries say, since their request did not land."""

    def requests(self, entries: Iterable[E]) -> Iterator[tuple[str, bool, list[E]]]:
        """Each one's model, whether it is a retry, and its entries. Withdrawals go first, and new codes last."""
        for (_, new, model), alike in groupby(sorted(entries, key=_request_key), _request_key):
            for batch in batches(alike, lambda entry: item_bytes(self._item(entry))):
                yield model, not new, batch

    async def send(self, client: Destination, entries: list[E]) -> list[E]:
        """Send stored entries. Returns those that must be encoded again, with the active model."""
        stale = [entry for entry in entries if entry.status == "stale"]
        for model, retry, batch in self.requests(entry for entry in entries if entry.status != "stale"):
            if not await self._send_batch(client, batch, model, retry):
                stale += batch
        return stale

    async def _send_batch(self, client: Destination, batch: list[E], model: str, retry: bool) -> bool:
        items = [self._item(entry) for entry in batch]
        self._record(batch, "doubtful")
        try:
            await (client.publish_codes(items, model, retry=retry) if model else client.withdraw(items))
        except Unreachable as error:
            if not error.maybe_landed:
                self._record(batch, None)
            raise
        except Refused as refusal:
            if refusal.code not in STALE_MODEL or (await client.describe_model())["id"] == model:
                if not refusal.retried:
                    self._record(batch, None)
                raise
            # A retry is taken even under a retired model, so after this refusal none of these has landed.
            self._record(batch, "stale")
            return False
        self._record(batch, "sent")
        return True


def _request_key(entry: Recorded) -> tuple[bool, bool, str]:
    return bool(entry.model), entry.status == "queued", entry.model or ""
