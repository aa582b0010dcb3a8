"""Keeping a file's documents under their entries in the outbox, when their parts or texts change but they do not.

- A row with no id is known by its content. An edited one takes over the entry of the row that it was.
- A file that 0.1.0 published may now read differently. While it is unchanged, it keeps the code that was sent.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from likewire.agent.outbox import Outbox, OutboxEntry
from likewire.client.encoders import Encoder
from likewire.text.document import Document
from likewire.text.earlier import earlier_documents
from likewire.text.files import opening_of

_SHIFT = 20  # rows. Under 0.1.0 a row's number might be its title, and rows may have been put in above it since


def carried_over(
    outbox: Outbox, place: str, documents: Sequence[Document], model: Encoder, url: str | None = None
) -> list[OutboxEntry]:
    """The entries to store before these, all the documents of a file, are prepared. Their ids are their parts."""
    if not (entries := outbox.at(place)):
        return []
    pairing = _Pairing(outbox, entries, documents, model, url)
    pairing.by_digest()
    if pairing.is_open():
        pairing.by_earlier_reading(place)
    pairing.by_opening()
    return pairing.paired


class _Pairing:
    """Each step pairs some of the documents that are not on record as they are with entries that no document fits."""

    def __init__(
        self, outbox: Outbox, entries: list[OutboxEntry], documents: Sequence[Document], model: Encoder, url: str | None
    ) -> None:
        self._outbox = outbox
        self._model = model
        self._url = url
        self._digests = {document.id: self._digest(document) for document in documents}
        self._recorded = {entry.part: entry.digest for entry in entries}
        self._documents = {each.id: each for each in documents if self._recorded.get(each.id) != self._digests[each.id]}
        self._entries = {each.part: each for each in entries if each.digest not in ("", self._digests.get(each.part))}
        self.paired: list[OutboxEntry] = []

    def is_open(self) -> bool:
        return bool(self._documents and self._entries)

    def by_digest(self) -> None:
        """The same row under another key."""
        vacant = _grouped((entry.digest, entry) for entry in self._vacant())
        for document in self._unrecorded():
            if alike := vacant.get(self._digests[document.id]):
                self._pair(document, alike.popleft(), unchanged=True)

    def by_opening(self) -> None:
        """An edited row: it has the same title or first words, or it alone has come while one alone has gone."""
        vacant = _grouped((opening_of(entry.part), entry) for entry in self._vacant())
        for document in self._unrecorded():
            if (opening := opening_of(document.id)) and (alike := vacant.get(opening)):
                self._pair(document, alike.popleft(), unchanged=False)
        gone = [entry for entry in self._vacant() if opening_of(entry.part)]
        come = [document for document in self._unrecorded() if opening_of(document.id)]
        if len(gone) == len(come) == 1:
            self._pair(come[0], gone[0], unchanged=False)

    def by_earlier_reading(self, place: str) -> None:
        if (whole := self._entries.get("")) is not None:
            ways = (False, True) if place.endswith(".md") else (False,)
            readings = (each for way in ways for each in earlier_documents(Path(place), whole=True, drawing_data=way))
            if whole.disclosed and whole.digest in map(self._digest, readings):
                self._keep_whole(whole)
        elif not all(map(opening_of, self._entries)):
            self._pair_rows({row.row: row for row in earlier_documents(Path(place), whole=False)})

    def _keep_whole(self, whole: OutboxEntry) -> None:
        if "" in self._documents:
            self._pair(self._documents[""], whole, unchanged=True)
        for document in self._unrecorded():
            self.paired.append(self._outbox.covered(whole.place, document, self._digests[document.id]))
            del self._documents[document.id]

    def _pair_rows(self, earlier: dict[int | None, Document]) -> None:
        rows = [(document, earlier[document.row]) for document in self._documents.values() if document.row in earlier]
        vacant = _grouped((entry.digest, entry) for entry in self._vacant())
        for document, row in rows:
            if document.id in self._recorded:
                if self._recorded[document.id] == self._digest(row):
                    self._pair(document, self._entries[document.id], unchanged=True)
            elif alike := next(filter(None, map(vacant.get, map(self._digest, self._as_numbered(row)))), None):
                self._pair(document, alike.popleft(), unchanged=True)
        left = {entry.part: entry for entry in self._vacant()}
        for document, row in rows:
            if document.id in self._documents and document.id not in self._recorded and row.id in left:
                self._pair(document, left[row.id], unchanged=False)

    def _as_numbered(self, row: Document) -> Iterator[Document]:
        yield row
        if self._outbox.disclosure.titles and row.id == f"#{row.title}" and row.title.isdecimal():
            yield from (replace(row, title=str(int(row.title) + shift)) for shift in range(-_SHIFT, _SHIFT + 1))

    def _vacant(self) -> list[OutboxEntry]:
        return [entry for part, entry in self._entries.items() if part not in self._digests]

    def _unrecorded(self) -> list[Document]:
        return [document for part, document in self._documents.items() if part not in self._recorded]

    def _pair(self, document: Document, entry: OutboxEntry, *, unchanged: bool) -> None:
        del self._documents[document.id]
        del self._entries[entry.part]
        digest = self._digests[document.id] if unchanged else entry.digest
        self.paired.append(entry._replace(part=document.id, digest=digest))

    def _digest(self, document: Document) -> str:
        return self._outbox.disclosed(document, self._model, self._url).digest


def _grouped(entries: Iterator[tuple[str | None, OutboxEntry]]) -> dict[str | None, deque[OutboxEntry]]:
    groups: dict[str | None, deque[OutboxEntry]] = defaultdict(deque)
    for key, entry in entries:
        groups[key].append(entry)
    return groups
