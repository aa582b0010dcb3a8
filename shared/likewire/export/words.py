"""The table's words: one sorted, front-coded list, in blocks that are searched in place."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

BLOCK_ENTRIES = 64
WORD_BYTES = 160
_MOST_SPANS = 8
_MOST_SHARED = 15
END = b"\n"
_SYMBOL_BITS = 6
_SYMBOL_BYTES = 4
_ESCAPE = (1 << _SYMBOL_BITS) - 1  # a byte follows
_SAMPLE = 3000


class Entry(NamedTuple):
    word: bytes
    number: int
    appeal: int = 0


class PackedWords(NamedTuple):
    size: int
    spans: int
    appeal_bits: int
    number_bits: int
    sections: list[bytes]  # symbols, appeals, rows and entries


def _bits(value: int, count: int) -> str:
    """The lowest first."""
    return f"{value:0{count}b}"[::-1] if count else ""


def _shared(one: bytes, other: bytes) -> int:
    size = min(len(one), len(other), _MOST_SHARED)
    while one[:size] != other[:size]:
        size -= 1
    return size


def _span_firsts(entries: list[Entry]) -> list[int]:
    """Where the numbers start a new run of words in byte order. If there are few, no entry need store its number."""
    by_number = sorted(entries, key=lambda entry: entry.number)
    if any(entry.number != place for place, entry in enumerate(by_number)):
        return []
    firsts = [0, *(after.number for before, after in pairwise(by_number) if after.word < before.word)]
    return firsts if len(firsts) <= _MOST_SPANS else []


class _Symbols:
    """The commonest stretches of bytes, each of which is written in six bits. The first is a word's end."""

    def __init__(self, spellings: list[bytes]) -> None:
        self.bits = {bytes([byte]): _bits(_ESCAPE, _SYMBOL_BITS) + _bits(byte, 8) for byte in range(256)}
        self.chosen: list[bytes] = []
        self._add(END)
        sample = b"".join(spellings[:: len(spellings) // _SAMPLE + 1])
        while len(self.chosen) < _ESCAPE and (best := self._most_saving(self._cut(sample))):
            self._add(best)

    def _add(self, symbol: bytes) -> None:
        self.bits[symbol] = _bits(len(self.chosen), _SYMBOL_BITS)
        self.chosen.append(symbol)
        longest_first = sorted(self.chosen, key=len, reverse=True)
        self._cut = re.compile(b"|".join([*map(re.escape, longest_first), b"."])).findall

    def _most_saving(self, pieces: list[bytes]) -> bytes | None:
        savings = {piece: count * 8 for piece, count in Counter(pieces).items() if piece not in self.chosen}
        for (one, other), count in Counter(pairwise(pieces)).items():
            if not one.endswith(END) and len(one + other) <= _SYMBOL_BYTES:
                savings[one + other] = count * _SYMBOL_BITS
        return max(savings, key=savings.__getitem__, default=None)

    def write(self, spelling: bytes) -> str:
        return "".join(map(self.bits.__getitem__, self._cut(spelling)))

    def section(self) -> bytes:
        return b"".join(symbol.ljust(_SYMBOL_BYTES, b"\0") for symbol in self.chosen)


def pack_words(given: Iterable[Entry]) -> PackedWords:
    entries = sorted(given)
    next_numbers = _span_firsts(entries)
    firsts = tuple(next_numbers)
    befores = [entries[rank - 1] if rank % BLOCK_ENTRIES else Entry(b"", 0) for rank in range(len(entries))]
    neighbours = list(zip(befores, entries, strict=True))
    shared = [_shared(before.word, entry.word) for before, entry in neighbours]
    rests = [entry.word[size:] + END for entry, size in zip(entries, shared, strict=True)]
    symbols = _Symbols(rests)
    appeals = bytes(sorted({entry.appeal for entry in entries}))
    appeal_bits = max(len(appeals) - 1, 0).bit_length()
    number_bits = max((entry.number for entry in entries), default=0).bit_length()

    rows = bytearray()
    written: list[str] = []
    size = 0
    for rank, (before, entry) in enumerate(neighbours):
        if rank % BLOCK_ENTRIES == 0:
            rows += size.to_bytes(4, "little") + b"".join(number.to_bytes(3, "little") for number in next_numbers)
        if firsts:
            span = bisect_right(firsts, entry.number) - 1
            next_numbers[span] += 1
            number = _bits(span, 3)
        else:
            number = "0" if entry.number == before.number else "1" + _bits(entry.number, number_bits)
        appeal = _bits(appeals.index(entry.appeal), appeal_bits)
        written.append(number + appeal + _bits(shared[rank], 4) + symbols.write(rests[rank]))
        size += len(written[-1])
    body = int("0" + "".join(written)[::-1], 2).to_bytes(size // 8 + 3, "little")  # the reader takes three at a time
    sections = [symbols.section(), appeals, bytes(rows), body]
    return PackedWords(len(entries), len(firsts), appeal_bits, number_bits, sections)
