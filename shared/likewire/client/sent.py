"""The codes that a client has sent lately.

Encoded again under a later model, an unchanged document would be a revision, and notify everyone a second time.
So it is sent as the same bytes, which the server ignores if it has them.
"""

import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable, Sequence
from hashlib import blake2b
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from likewire.client.publishing import Publication
from likewire.messages.batch import Item

if TYPE_CHECKING:
    from likewire.model import Model

REMEMBERED = 50_000  # documents, at about 400 bytes each


class _Sent(NamedTuple):
    digest: bytes  # of all that the code was made from, or was sent with
    model: str
    code: bytes


class Request(NamedTuple):
    model: str
    items: list[Item]
    retry: bool


def _digest(document: Publication, deny: Collection[str]) -> bytes:
    about = ascii((document.title, document.url, document.preview, sorted(deny)))
    return blake2b(f"{about}{document.text}".encode(errors="replace"), digest_size=16).digest()


class SentCodes:
    def __init__(self, most: int = REMEMBERED) -> None:
        self._sent: OrderedDict[tuple[str, str], _Sent] = OrderedDict()
        self._most = most
        self._lock = threading.Lock()

    def plan(self, documents: Sequence[Publication], model: "Model", deny: Collection[str]) -> list[Request]:
        """The requests that publish these: first the unchanged as they were, then the rest, encoded by `model`."""
        unchanged = []
        changed = []
        digests = [_digest(document, deny) for document in documents]
        with self._lock:
            for document, digest in zip(documents, digests, strict=True):
                # Putting it back at the end keeps the latest; a changed one stays out until it is encoded.
                if (sent := self._sent.pop(_key(document), None)) and sent.digest == digest:
                    self._sent[_key(document)] = sent
                    unchanged.append((sent.model, document.item(sent.code)))
                else:
                    changed.append((document, digest))
        codes = model.encode_many([document.text for document, _ in changed], deny)
        with self._lock:
            for (document, digest), code in zip(changed, codes, strict=True):
                self._sent[_key(document)] = _Sent(digest, model.id, code)
            while len(self._sent) > self._most:
                self._sent.popitem(last=False)
        by_model = groupby(sorted(unchanged, key=lambda pair: pair[0]), lambda pair: pair[0])
        requests = [Request(id, [item for _, item in pairs], retry=True) for id, pairs in by_model]
        items = [document.item(code) for (document, _), code in zip(changed, codes, strict=True)]
        return [*requests, Request(model.id, items, retry=False)] if items else requests

    def forget(self, items: Iterable[Item]) -> None:
        with self._lock:
            for item in items:
                self._sent.pop(_key(item), None)


def _key(document: Publication | Item) -> tuple[str, str]:
    return document.source or "", document.id
