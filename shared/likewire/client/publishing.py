"""Documents on their way out, cut into requests that fit the limits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from likewire import limits
from likewire.messages.batch import Batch, Item

T = TypeVar("T")

_MOST_BYTES = limits.BODY_BYTES.most - 64 * limits.KIB  # the rest is for the names of fields


@dataclass(frozen=True, slots=True)
class Publication:
    """A document to publish. Everything but `text` is disclosed, except a title, url or preview with a denied word."""

    id: str
    text: str
    source: str | None = None
    version: int | None = None
    title: str | None = None
    url: str | None = None
    preview: str | None = None

    def item(self, code: bytes | None = None) -> Item:
        return Item(self.id, code, self.source, self.version, self.title, self.url, self.preview)

    def without(self, denies: Callable[[str], bool]) -> "Publication":
        said = {"title": self.title, "url": self.url, "preview": self.preview}
        denied: dict[str, Any] = {name: None for name, text in said.items() if text and denies(text)}
        return replace(self, **denied) if denied else self


def item_bytes(item: Item | Publication) -> int:
    strings = (item.id, item.source, item.title, item.url, item.preview)
    return sum(len(string.encode(errors="replace")) for string in strings if string)


def publication_bytes(publication: Publication) -> int:
    return item_bytes(publication) + len(publication.text.encode(errors="replace"))


def batches(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    batch: list[T] = []
    used = 0
    for item in items:
        needed = size(item)
        if batch and (len(batch) == limits.BATCH_ITEMS.most or used + needed > _MOST_BYTES):
            yield batch
            batch = []
            used = 0
        batch.append(item)
        used += needed
    if batch:
        yield batch


def packed(items: Sequence[Item], model: str) -> bytes:
    batch = Batch.of(items, model)
    batch.check()  # spares a metered link the refusal
    return batch.to_bytes()
