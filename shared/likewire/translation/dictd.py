"""Reads a dictd database in place: a sorted index of headwords, and a text that is unpacked a chunk at a time."""

import gzip
import string
import struct
import zlib
from bisect import bisect_left
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from likewire.errors import InputError

_DIGITS = {digit: value for value, digit in enumerate(f"{string.ascii_uppercase}{string.ascii_lowercase}0123456789+/")}
_GZIP = b"\x1f\x8b"
_EXTRA_FIELD_NAME = slice(12, 14)


def headword(phrase: str) -> str:
    """A phrase as the index spells it."""
    return "".join(each for each in phrase.lower() if each.isalnum() or each == " ")


def _number(digits: str) -> int:
    value = 0
    for digit in digits:
        value = value * 64 + _DIGITS[digit]
    return value


class _Dictzip:
    """A gzip file whose header lists chunks that can each be inflated alone."""

    def __init__(self, packed: bytes) -> None:
        (extra,) = struct.unpack_from("<H", packed, 10)
        self._chunk_bytes, count = struct.unpack_from("<HH", packed, 18)
        start = 12 + extra
        for flag in (8, 16):  # a file name, a comment
            if packed[3] & flag:
                start = packed.index(0, start) + 1
        self._starts = list(accumulate(struct.unpack_from(f"<{count}H", packed, 22), initial=start))
        self._packed = packed
        self._chunk = lru_cache(maxsize=512)(self._inflate)

    def _inflate(self, number: int) -> bytes:
        return zlib.decompressobj(-15).decompress(self._packed[self._starts[number] : self._starts[number + 1]])

    def __getitem__(self, span: slice) -> bytes:
        first = span.start // self._chunk_bytes
        last = (span.stop - 1) // self._chunk_bytes
        skipped = first * self._chunk_bytes
        return b"".join(map(self._chunk, range(first, last + 1)))[span.start - skipped : span.stop - skipped]


def _unpack(data: bytes) -> bytes | _Dictzip:
    if not data.startswith(_GZIP):
        return data
    return _Dictzip(data) if data[3] & 4 and data[_EXTRA_FIELD_NAME] == b"RA" else gzip.decompress(data)


class Database:
    def __init__(self, path: Path) -> None:
        """`path` is NAME.index, or the NAME.dict.dz or NAME.dict beside it."""
        name = path.name.removesuffix(".dz").removesuffix(".dict").removesuffix(".index")
        self.path = path.with_name(f"{name}.index")
        texts = [each for ending in ("dict.dz", "dict") if (each := path.with_name(f"{name}.{ending}")).is_file()]
        if not self.path.is_file() or not texts:
            raise InputError(
                f"{path} is not a dictd dictionary: that needs {name}.index and {name}.dict.dz (or .dict) side by side",
                code="no_dictionary",
            )
        self._lines = sorted(self.path.read_bytes().splitlines())  # already in order, as a rule, and then quick
        if not self._lines or self._lines[-1].count(b"\t") < 2:
            raise self._damaged()
        try:
            self._text = _unpack(texts[0].read_bytes())
        except (OSError, EOFError, ValueError, IndexError, struct.error, zlib.error) as error:
            raise self._damaged() from error

    def _damaged(self) -> InputError:
        return InputError(f"the dictionary {self.path} is damaged", code="damaged_dictionary")

    def _places(self, word: str) -> list[bytes]:
        key = word.encode(errors="replace")
        return self._lines[bisect_left(self._lines, key + b"\t") : bisect_left(self._lines, key + b"\n")]

    def __contains__(self, word: str) -> bool:
        return bool(self._places(word))

    def entries(self, word: str) -> list[str]:
        """The text of each entry under a headword."""
        found = []
        for line in self._places(word):
            try:
                start, length = map(_number, line.decode().split("\t")[1:3])
                entry = self._text[start : start + length]
            except (KeyError, ValueError, IndexError, ZeroDivisionError, zlib.error) as error:
                raise self._damaged() from error
            if len(entry) != length:
                raise self._damaged()
            found.append(entry.decode(errors="replace"))
        return found
