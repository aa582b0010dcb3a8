"""A batch of documents as packed columns: the form that devices send, and that every log carries."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Self

from pydantic import StrictBytes

from likewire import limits
from likewire.errors import InputError
from likewire.messages.packing import column_length, pack_column, unpack_column
from likewire.messages.schema import Many, Message, ModelId, Version

STRING_COLUMNS = {
    "ids": limits.ID_BYTES,
    "sources": limits.SOURCE_BYTES,
    "titles": limits.TITLE_BYTES,
    "urls": limits.URL_BYTES,
    "previews": limits.PREVIEW_BYTES,
}
_STRING_FIELDS = {name: attrgetter(name.removesuffix("s")) for name in STRING_COLUMNS}


@dataclass(frozen=True, slots=True)
class Item:
    """One document: its code, or for a withdrawal no more than its identity."""

    id: str
    code: bytes | None = None
    source: str | None = None
    version: int | None = None
    title: str | None = None
    url: str | None = None
    preview: str | None = None


def refuse(faults: dict[int, str], code: str) -> None:
    """Refuse a whole batch if any item is at fault."""
    if faults:
        first = min(faults)
        more = f" (and {len(faults) - 1} more items)" if len(faults) > 1 else ""
        raise InputError(f"item {first}: {faults[first]}{more}", code=code, items=faults)


class Batch(Message):
    """Documents as packed columns of equal length. In a column of strings (UTF-8), an empty item is an absent one."""

    model: ModelId | None = None
    """The id of the model that made the codes, or that is to encode the texts."""
    ids: StrictBytes
    """The publisher's id for each document."""
    codes: StrictBytes | None = None
    sources: StrictBytes | None = None
    """The device behind the publisher. It is part of a document's identity."""
    versions: Many[Version | None] | None = None
    """A higher version wins over order of arrival."""
    titles: StrictBytes | None = None
    urls: StrictBytes | None = None
    previews: StrictBytes | None = None

    @classmethod
    def of(cls, items: Sequence[Item], model: str | None = None, **others: Any) -> Self:
        limits.BATCH_ITEMS.check(len(items))
        versions = [item.version for item in items]
        columns = {}
        for name, field in _STRING_FIELDS.items():
            if name == "ids" or any(map(field, items)):
                try:
                    strings = [(value or "").encode() for value in map(field, items)]
                except UnicodeEncodeError:
                    raise InputError("a string holds half of a surrogate pair", code="invalid_item") from None
                _check_strings(name, strings)
                columns[name] = pack_column(strings)
        if model is not None and "texts" not in others:
            # One byte too many is enough for the model to name the item as malformed.
            columns["codes"] = pack_column([(item.code or b"")[: limits.CODE_BYTES.most + 1] for item in items])
        if any(version is not None for version in versions):
            others["versions"] = versions
        return cls.checked({"model": model, **columns, **others})

    def __len__(self) -> int:
        return column_length(self.ids)

    def column(self, name: str) -> list[bytes]:
        packed: bytes | None = getattr(self, name)
        return [b""] * len(self) if packed is None else unpack_column(packed)

    def items(self) -> list[Item]:
        ids, sources, titles, urls, previews = ([v.decode() for v in self.column(name)] for name in STRING_COLUMNS)
        codes = self.column("codes")
        versions = self.versions or [None] * len(self)
        return [
            Item(ids[i], codes[i] or None, sources[i] or None, versions[i], titles[i] or None, urls[i] or None,
                 previews[i] or None)
            for i in range(len(self))
        ]  # fmt: skip

    def check(self) -> None:
        """Check the columns, which the envelope's validation leaves packed. Codes are for their model to check."""
        count = len(self)
        limits.BATCH_ITEMS.check(count)
        packed = {name: column for name in (*STRING_COLUMNS, "codes") if (column := getattr(self, name)) is not None}
        lengths = {name: column_length(column) for name, column in packed.items()}
        if self.versions is not None:
            lengths["versions"] = len(self.versions)
        for name, length in lengths.items():
            if length != count:
                raise InputError(f"there are {count} ids but {length} {name}", code="invalid_body")
        for name in STRING_COLUMNS.keys() & packed.keys():
            _check_strings(name, unpack_column(packed[name]))


def _check_strings(name: str, values: list[bytes]) -> None:
    limit = STRING_COLUMNS[name]
    if max(map(len, values), default=0) > limit.most:
        refuse({i: limit.refusal() for i, value in enumerate(values) if len(value) > limit.most}, "limit_exceeded")
    if name == "ids" and not all(values):
        refuse({i: "the id is empty" for i, value in enumerate(values) if not value}, "invalid_item")
    if not _is_utf8(b" ".join(values)):
        refuse({i: f"{limit.subject} is not UTF-8" for i, v in enumerate(values) if not _is_utf8(v)}, "invalid_item")


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
