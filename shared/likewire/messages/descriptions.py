"""What a notification tells of its document. It is the same for every subscriber, on a server or on a device."""

from binascii import b2a_base64, hexlify
from collections.abc import Iterable, Sequence

from pydantic_core import to_json

from likewire.messages.batch import STRING_COLUMNS
from likewire.messages.identity import document_keys
from likewire.messages.packing import Column
from likewire.messages.pages import PublishedBatch, iso_time

_OPTIONAL = {b"source": "sources", b"title": "titles", b"url": "urls", b"preview": "previews"}


class Descriptions:
    def __init__(self, space: str, batch: PublishedBatch, publishers: Sequence[str] = ()) -> None:
        """`publishers` has each item's, where they differ."""
        self._space = space
        self._publisher = batch.publisher
        self._publishers = publishers
        names = (*STRING_COLUMNS, "codes")
        self._columns = {name: Column(packed) for name in names if (packed := getattr(batch, name)) is not None}
        common = {"revision": batch.revision, "published_at": iso_time(batch.at), "model": batch.model}
        if batch.stream:
            common["stream"] = batch.stream
        self._common = to_json(common)[1:-1]

    def titles(self, items: Iterable[int]) -> list[str | None]:
        return [title.decode() or None for title in self._values("titles", list(items))]

    def _values(self, name: str, items: Sequence[int]) -> list[bytes]:
        return self._columns[name].take(items) if name in self._columns else [b""] * len(items)

    def of(self, items: Sequence[int], topics: Sequence[bytes]) -> list[bytes]:
        """For each item the members of a JSON object, with no braces. `topics` has each one's as JSON."""
        if not self._publishers:
            return self._described(self._publisher, items, topics)
        pairs = zip(items, topics, strict=True)
        return [self._described(self._publishers[item], [item], [own])[0] for item, own in pairs]

    def _described(self, publisher: str, items: Sequence[int], topics: Sequence[bytes]) -> list[bytes]:
        ids = self._values("ids", items)
        keys = document_keys(self._space, publisher, self._values("sources", items), ids)
        common = b'"publisher":%b,%b' % (to_json(publisher), self._common)
        described = [
            b'"id":"%b","document":%b,%b,"code":"%b","topics":%b'
            % (hexlify(key), to_json(id_), common, b2a_base64(code, newline=False), own)
            for key, id_, code, own in zip(keys, ids, self._values("codes", items), topics, strict=True)
        ]
        for field, name in _OPTIONAL.items():
            if name in self._columns:
                pairs = zip(described, self._values(name, items), strict=True)
                described = [b'%b,"%b":%b' % (so_far, field, to_json(new)) if new else so_far for so_far, new in pairs]
        return described
