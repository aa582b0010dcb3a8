"""What a device has published, or is about to. It makes publishing safe to interrupt and safe to repeat.

A document keeps its id through edits and moves. The id is 8 characters of a hash, and names nothing.
`client.sending` has the rules of sending.
"""

import base64
import hashlib
from collections.abc import Collection, Iterable
from itertools import count
from typing import Any, NamedTuple

from likewire.agent.disclosure import Disclosure
from likewire.agent.state import State, fingerprint, from_blob, to_blob
from likewire.client.encoders import Encoder
from likewire.client.sending import SendRecord, Status
from likewire.messages.batch import Item
from likewire.model_file.codec import EMPTY_CODE
from likewire.text.document import Document
from likewire.webfeeds.addresses import shown_source


class Disclosed(NamedTuple):
    title: str | None
    url: str | None
    digest: str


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

    def described(self, held: dict[str, Any] | None = None) -> dict[str, Any]:
        """All that it gives away, with what its code holds. Its path and part are for the owner, and are not sent."""
        fields: dict[str, Any] = {"path": shown_source(self.place)}
        if self.part and fields["path"] == self.place:  # a web feed's ids may repeat the secrets of its address
            fields["part"] = self.part
        fields["id"] = self.id
        if self.code is None:
            fields["withdrawn"] = True
        elif self.code:
            fields |= {"model": self.model, "code": base64.b64encode(self.code).decode()}
            fields |= held or {}
        return fields | {name: value for name in ("title", "url", "preview") if (value := getattr(self, name))}


class Outbox(SendRecord[OutboxEntry]):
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

    def at(self, place: str) -> list[OutboxEntry]:
        return self._select("place = ?", to_blob(place))

    def _of(self, place: str, part: str) -> OutboxEntry | None:
        return next(iter(self._select("place = ? AND part = ?", to_blob(place), to_blob(part))), None)

    def disclosed(self, document: Document, model: Encoder, url: str | None) -> Disclosed:
        """A record's own link tells as much as its title, and goes with it."""
        title, url = self.disclosure.title_and_url(document, url, model)
        return Disclosed(
            title, url, fingerprint(document.text, title, url, self.disclosure.previews, self.disclosure.deny)
        )

    def covered(self, place: str, document: Document, digest: str) -> OutboxEntry:
        """For a record of a file that was published whole. Until the record changes, the file's entry stands for it."""
        return OutboxEntry(self._new_id(place, document), place, document.id, digest, "sent")

    def prepare(self, place: str, document: Document, model: Encoder, url: str | None = None) -> OutboxEntry:
        """The entry that a document should have: the one it has, if nothing changed. `document.id` is its part."""
        title, url, digest = self.disclosed(document, model, url)
        old = self._of(place, document.id)
        if old and old.digest == digest:
            standing = old if old.code is not None else self._of(place, "")
            # One that had no word may have some under the model of a language that the space has gained.
            may_gain = standing and standing.code == EMPTY_CODE and standing.model != model.id
            if standing and standing.code is not None and standing.status != "stale" and not may_gain:
                return standing
        return OutboxEntry(
            old.id if old else self._new_id(place, document), place, document.id, digest, "queued", model.id,
            model.encode_many([document.text], self.disclosure.deny)[0], title, url,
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
        gone = [entry for entry in self.at(place) if entry.part not in keep]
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

    def _item(self, entry: OutboxEntry) -> Item:
        return Item(entry.id, entry.code, self.source, None, entry.title, entry.url, entry.preview)

    def _record(self, batch: list[OutboxEntry], status: Status | None) -> None:
        left = status in ("doubtful", "sent")
        with self._db:
            self._db.executemany(
                "UPDATE outbox SET status = ?, disclosed = ? WHERE id = ? AND digest = ?",
                [(status or entry.status, left or entry.disclosed, entry.id, entry.digest) for entry in batch],
            )
