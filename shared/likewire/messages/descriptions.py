"""What a notification tells of its document. It is the same for every subscriber, on a server or on a device."""

import base64
from collections.abc import Iterable, Sequence

from pydantic_core import to_json

from likewire.messages.batch import STRING_COLUMNS
from likewire.messages.identity import document_keys
from likewire.messages.packing import Column
from likewire.messages.pages import PublishedBatch, iso_time

_OPTIONAL = {"source": "sources", "title": "titles", "url": "urls", "preview": "previews"}


class Descriptions:
    def __init__(self, space: str, batch: PublishedBatch, publishers: Sequence[str] = ()) -> None:
        """`publishers` has each item's, where they differ."""
        self._space = space
        self._publisher = batch.publisher
        self._publishers = publishers
        names = (*STRING_COLUMNS, "codes")
        self._columns = {name: Column(packed) for name in names if (packed := getattr(batch, name)) is not None}
        self._common = {
            "revision": batch.revision,
            "publisher": batch.publisher,
            "published_at": iso_time(batch.at),
            "model": batch.model,
        }
        if batch.stream:
            self._common["stream"] = batch.stream

    def titles(self, items: Iterable[int]) -> list[str | None]:
        column = self._columns.get("titles")
        return [None if column is None else column[item].decode() for item in items]

    def of(self, item: int, topics: list[str]) -> bytes:
        """Members of a JSON object, with no braces."""
        columns = self._columns
        id_ = columns["ids"][item]
        source = columns["sources"][item] if "sources" in columns else b""
        publisher = self._publishers[item] if self._publishers else self._publisher
        [key] = document_keys(self._space, publisher, [source], [id_])
        fields = {"id": key.hex(), "document": id_, **self._common, "code": base64.b64encode(columns["codes"][item])}
        fields["publisher"] = publisher
        fields["topics"] = topics
        for field, name in _OPTIONAL.items():
            if name in columns and (value := columns[name][item]):
                fields[field] = value
        return to_json(fields)[1:-1]
