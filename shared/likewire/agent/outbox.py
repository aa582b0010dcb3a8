"""What a device has published, or is about to. It makes publishing safe to interrupt and safe to repeat.

- A document keeps its id through edits and moves. The id is 8 characters of a hash, and names nothing.
- A document keeps its code until it changes, even when the model does. Sending it again is then the same bytes, which
  the server ignores; encoding it anew would make it a revision, and notify everyone a second time.
- An entry is `doubtful` before its request leaves and `sent` only after the answer, so a crash loses nothing.
"""

import base64
import hashlib
from collections.abc import Collection, Iterable, Sequence
from itertools import count, groupby
from typing import Literal, NamedTuple, Protocol

from likewire.agent.disclosure import Disclosure
from likewire.agent.state import State, fingerprint, from_blob, to_blob
from likewire.client.asynchronous import STALE_MODEL, AsyncClient
from likewire.client.denying import WordForms
from likewire.client.publishing import batches, item_bytes
from likewire.client.transport import Refused, Unreachable
from likewire.messages.batch import Item
from likewire.text.document import Document

Status = Literal["queued", "doubtful", "sent", "stale"]  # stale: it must be prepared again before it may leave


class Encoder(WordForms, Protocol):
    @property
    def id(self) -> str: ...
    def encode(self, text: str, deny: Iterable[str] = ...) -> bytes: ...


class OutboxEntry(NamedTuple):
    id: str
    place: str  # a file's path, or a feed's address
    part: str  # which of its documents; empty if it is only one
    digest: str  # of the text and of all that is said about it; empty for a withdrawal
    status: Status
    model: str | None = None
    code: bytes | None = None  # None withdraws the document
    title: str | None = None
    url: str | None = None
    preview: str | None = None
    disclosed: bool = False  # the server may have some revision of it

    def item(self, source: str | None) -> Item:
        return Item(self.id, self.code, source, None, self.title, self.url, self.preview)


class Outbox:
    """`send` and `set_server` commit. Other changes join the caller's transaction: make them inside `with state.db`."""

    def __init__(self, state: State, disclosure: Disclosure, source: str | None = None) -> None:
        self._state = state
        self._db = state.db
        self.disclosure = disclosure
        self.source = source

    def _select(self, condition: str, *values: object) -> list[OutboxEntry]:
        rows = self._db.execute(f"SELECT * FROM outbox WHERE {condition} ORDER BY rowid", values)
        return [OutboxEntry(id, from_blob(place), from_blob(part), *rest) for id, place, part, *rest in rows]

    def entry(self, id: str) -> OutboxEntry | None:
        return next(iter(self._select("id = ?", id)), None)

    def entries(self) -> list[OutboxEntry]:
        return self._select("code IS NOT NULL OR status != 'sent'")

    def waiting(self) -> list[OutboxEntry]:
        return self._select("status != 'sent'")

    def prepare(self, place: str, document: Document, model: Encoder, url: str | None = None) -> OutboxEntry:
        """The entry that a document should have: the one it has, if nothing changed. `document.id` is its part."""
        title = self.disclosure.title(document, model)
        url = self.disclosure.url(url, model)
        digest = fingerprint(document.text, title, url, self.disclosure.previews, self.disclosure.deny)
        old = next(iter(self._select("place = ? AND part = ?", to_blob(place), to_blob(document.id))), None)
        if old and old.digest == digest and old.status != "stale":
            return old
        return OutboxEntry(
            old.id if old else self._new_id(place, document), place, document.id, digest, "queued", model.id,
            model.encode(document.text, self.disclosure.deny), title, url,
            self.disclosure.preview(document, model), bool(old and old.disclosed),
        )  # fmt: skip

    def _new_id(self, place: str, document: Document) -> str:
        """The same again if this state is lost, and no way to test a guess at the path without having the text."""
        for attempt in count():
            digest = hashlib.sha256(to_blob(f"{attempt}\0{place}\0{document.id}\0{document.text}")).digest()
            id = base64.urlsafe_b64encode(digest[:6]).decode()
            if id.isalnum() and self.entry(id) is None:  # so that it never looks like a command's option
                break
        return id

    def put(self, entries: Iterable[OutboxEntry]) -> None:
        self._db.executemany(
            "INSERT OR REPLACE INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(entry.id, to_blob(entry.place), to_blob(entry.part), *entry[3:]) for entry in entries],
        )

    def withdraw(self, place: str, keep: Collection[str] = ()) -> list[OutboxEntry]:
        """Queue the withdrawal of a place's documents, but for the parts to keep. What never left is just dropped."""
        gone = [entry for entry in self._select("place = ?", to_blob(place)) if entry.part not in keep]
        self._db.executemany("DELETE FROM outbox WHERE id = ?", [[entry.id] for entry in gone if not entry.disclosed])
        withdrawals = [
            OutboxEntry(entry.id, place, entry.part, "", "queued", disclosed=True)
            for entry in gone
            if entry.disclosed and (entry.code is not None or entry.status != "sent")
        ]
        self.put(withdrawals)
        return withdrawals

    def places(self) -> list[str]:
        return sorted({entry.place for entry in self.entries()})

    def move(self, old: str, new: str) -> None:
        self._db.execute("DELETE FROM outbox WHERE place = ? AND code IS NULL AND status = 'sent'", [to_blob(new)])
        self._db.execute("UPDATE OR IGNORE outbox SET place = ? WHERE place = ?", [to_blob(new), to_blob(old)])

    def invalidate_waiting(self) -> None:
        """For when the owner allows less than before: nothing that waits may leave as it is."""
        self._db.execute("UPDATE outbox SET status = 'stale' WHERE status != 'sent' AND code IS NOT NULL")

    def set_server(self, server: str | None) -> bool:
        """Whether this may be another server than the one that was told. If so, everything is to be sent again."""
        if changed := self._state.get("server") != server:
            self._db.execute("UPDATE outbox SET status = 'doubtful' WHERE status = 'sent' AND code IS NOT NULL")
            self._state.set("server", server)
        return changed

    async def send(self, client: AsyncClient, entries: Sequence[OutboxEntry]) -> list[OutboxEntry]:
        """Send stored entries. Returns those that must be encoded again, with `client.model()`."""
        stale = [entry for entry in entries if entry.status == "stale"]
        ready = sorted((entry for entry in entries if entry.status != "stale"), key=_request)
        for (model, retry), alike in groupby(ready, _request):
            for batch in batches(alike, lambda entry: item_bytes(entry.item(self.source))):
                stale += [] if await self._send_batch(client, batch, model, retry) else batch
        return stale

    async def _send_batch(self, client: AsyncClient, batch: list[OutboxEntry], model: str, retry: bool) -> bool:
        items = [entry.item(self.source) for entry in batch]
        self._mark(entry._replace(status="doubtful", disclosed=True) for entry in batch)
        try:
            await (client.publish_codes(items, model, retry=retry) if model else client.withdraw(items))
        except Unreachable as error:
            if not error.maybe_landed:
                self._mark(batch)
            raise
        except Refused as refusal:
            if refusal.code not in STALE_MODEL or (await client.describe_model())["id"] == model:
                if not refusal.retried:
                    self._mark(batch)
                raise
            self._mark(entry._replace(status="stale") for entry in batch)
            return False
        self._mark(entry._replace(status="sent", disclosed=True) for entry in batch)
        return True

    def _mark(self, entries: Iterable[OutboxEntry]) -> None:
        with self._db:
            self._db.executemany(
                "UPDATE outbox SET status = ?, disclosed = ? WHERE id = ? AND digest = ?",
                [(entry.status, entry.disclosed, entry.id, entry.digest) for entry in entries],
            )


def _request(entry: OutboxEntry) -> tuple[str, bool]:
    """Entries that can share a request: those of one model (none, for withdrawals) that are all retries, or all not."""
    return entry.model or "", entry.status != "queued"
