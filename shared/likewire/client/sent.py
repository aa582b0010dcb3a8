"""The codes that a client has sent lately, in memory. The agent's outbox keeps the same on disk."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Sequence
from hashlib import blake2b
from typing import NamedTuple

from likewire.client.denying import deny_filter
from likewire.client.encoders import Encoder
from likewire.client.publishing import Publication
from likewire.client.sending import SendRecord, Status
from likewire.messages.batch import Item

REMEMBERED = 50_000  # documents, at about 400 bytes each


class _Sent(NamedTuple):
    digest: bytes  # of all that the code was made from, or was sent with
    model: str
    code: bytes


class PlannedItem(NamedTuple):
    status: Status
    model: str
    item: Item


def _digest(document: Publication, deny: Collection[str]) -> bytes:
    about = ascii((document.title, document.url, document.preview, sorted(deny)))
    return blake2b(f"{about}{document.text}".encode(errors="replace"), digest_size=16).digest()


class SentCodes(SendRecord[PlannedItem]):
    """It keeps no status: any code that it has may have landed."""

    def __init__(self, most: int = REMEMBERED) -> None:
        self._sent: OrderedDict[tuple[str, str], _Sent] = OrderedDict()
        self._most = most
        self._lock = threading.Lock()

    def plan(self, documents: Sequence[Publication], model: Encoder, deny: Collection[str]) -> list[PlannedItem]:
        """The unchanged documents as they were sent, and the rest encoded by `model`."""
        denies = deny_filter(model, deny)
        documents = [document.without(denies) for document in documents]
        planned = []
        changed = []
        digests = [_digest(document, deny) for document in documents]
        with self._lock:
            for document, digest in zip(documents, digests, strict=True):
                # Putting it back at the end keeps the latest; a changed one stays out until it is encoded.
                if (sent := self._sent.pop(_key(document), None)) and sent.digest == digest:
                    self._sent[_key(document)] = sent
                    planned.append(PlannedItem("doubtful", sent.model, document.item(sent.code)))
                else:
                    changed.append((document, digest))
        codes = model.encode_many([document.text for document, _ in changed], deny)
        with self._lock:
            for (document, digest), code in zip(changed, codes, strict=True):
                self._sent[_key(document)] = _Sent(digest, model.id, code)
                planned.append(PlannedItem("queued", model.id, document.item(code)))
            while len(self._sent) > self._most:
                self._sent.popitem(last=False)
        return planned

    def _item(self, entry: PlannedItem) -> Item:
        return entry.item

    def _record(self, batch: list[PlannedItem], status: Status | None) -> None:
        if status == "stale":
            with self._lock:
                for entry in batch:
                    self._sent.pop(_key(entry.item), None)


def _key(document: Publication | Item) -> tuple[str, str]:
    return document.source or "", document.id
