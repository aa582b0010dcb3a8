"""A collection's codes as one file, which any static web host or USB stick can offer."""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from likewire import limits
from likewire.errors import InputError, check_version
from likewire.messages.packing import column_length, pack, pack_column, unpack, unpack_column
from likewire.model_file.file import ModelFile

MAGIC = b"LWCODES\0"
VERSION = 1
_HEAD = struct.Struct(f"<{len(MAGIC)}sHI")
_BLOCK = 16_384
_TEXTS = ("titles", "urls")


def pack_codes(model: ModelFile, codes: Sequence[bytes], titles: Sequence[str], urls: Sequence[str]) -> bytes:
    """`titles` and `urls` have one for each code, which may be empty."""
    limits.COLLECTION_CODES.check(len(codes))
    columns = {"codes": codes}
    for name, texts in zip(_TEXTS, (titles, urls), strict=True):
        if any(texts):
            columns[name] = [text.encode() for text in texts]
    blocks = {
        name: [pack_column(items[start : start + _BLOCK]) for start in range(0, len(items), _BLOCK)]
        for name, items in columns.items()
    }
    body = pack({"model": model.id, "language": model.language, "budget": model.budget, **blocks})
    limits.COLLECTION_BYTES.check(_HEAD.size + len(body))
    return _HEAD.pack(MAGIC, VERSION, zlib.crc32(body)) + body


@dataclass(frozen=True)
class CodeFile:
    model: str
    language: str
    budget: int
    codes: list[bytes]
    texts: dict[str, list[bytes]]  # still packed, since few are ever shown

    @staticmethod
    def from_bytes(data: bytes) -> "CodeFile":
        if len(data) < _HEAD.size or not data.startswith(MAGIC):
            raise InputError("it is no file of codes, as `likewire encode -o` writes", code="unreadable_file")
        _, version, checksum = _HEAD.unpack_from(data)
        check_version("the file of codes", version, VERSION)
        body = data[_HEAD.size :]
        match zlib.crc32(body) == checksum and unpack(body):
            case {"model": str(model), "language": str(language), "budget": int(budget), "codes": list(blocks)} as all_:
                texts = {name: all_[name] for name in _TEXTS if name in all_}
                if _are_blocks(blocks, blocks) and all(_are_blocks(each, blocks) for each in texts.values()):
                    limits.COLLECTION_CODES.check(sum(map(column_length, blocks)))
                    codes = list(chain.from_iterable(map(unpack_column, blocks)))
                    return CodeFile(model, language, budget, codes, texts)
        raise InputError("the file of codes is damaged or cut short", code="unreadable_file")

    def text(self, name: str, place: int) -> str | None:
        """A code's entry in `titles` or `urls`."""
        if name not in self.texts:
            return None
        block, item = divmod(place, _BLOCK)
        return unpack_column(self.texts[name][block])[item].decode(errors="replace") or None

    def titles(self) -> list[bytes]:
        """Of all its codes."""
        return list(chain.from_iterable(map(unpack_column, self.texts.get("titles", ())))) or [b""] * len(self.codes)


def _are_blocks(blocks: object, codes: list[bytes]) -> bool:
    if not isinstance(blocks, list) or not all(isinstance(block, bytes) for block in blocks):
        return False
    lengths = list(map(column_length, blocks))
    return (
        lengths == list(map(column_length, codes))
        and set(lengths[:-1]) <= {_BLOCK}
        and max(lengths, default=0) <= _BLOCK
    )
