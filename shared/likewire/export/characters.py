"""The table's characters: what the tokeniser does with each, worked out from the same NFKC and case that it uses.

The encoder holds back one character. It replaces a character that NFKC changes, joins an accent to the character before
it, and refuses a row of marks that NFKC might reorder. So it needs no decomposition and no buffer.
"""

import re
import struct
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, partial
from itertools import chain
from string import ascii_letters
from typing import NamedTuple

from likewire.text import tokens

_nfkc = partial(unicodedata.normalize, "NFKC")
_nfd = partial(unicodedata.normalize, "NFD")

_FIRST = 0x80  # the encoder knows ASCII
_LAST = 0x32400  # all later characters are like this one
_FIRST_LETTER = 0x40
_MORE = 1 << 23
_BLOCK = 128
# Hangul's loose vowels and finals, which compose by arithmetic and not by pairs.
_JAMO = frozenset(map(chr, chain(range(0x1161, 0x1176), range(0x11A8, 0x11C3))))
# A small table knows these blocks, and those of its words. They are Latin, Greek, Cyrillic, Hebrew, Arabic,
# punctuation, symbols, ideographs and emoji.
_USUAL = re.compile(
    "[\x80-\u06ff\u1e00-\u2bff\u3000-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\ufb00-\ufb06\ufe00-\ufe0f\ufeff\ufffd"
    "\U0001d800-\U0001ffff\U00032400]"
)
# Of the characters there that NFKC changes, it knows those of Latin letters and common punctuation.
_USUAL_REPLACED = re.compile(
    "[\xa0-\u017f\u02b0\u02b2\u02b7\u2000-\u2033\u2153\u2154\u2080-\u2084\u2126\u3000\ufb00-\ufb04]"
)


class Kind(IntEnum):
    REFUSED = 0
    REPLACED = 1
    SEPARATOR = 2
    IGNORED = 3
    SPACED = 4
    SYLLABIC = 5
    UNSPACED = 6


class Role(IntEnum):
    BASE = 0
    MARK = 1
    ACCENT = 2  # it may compose with the character before it


class Character(NamedTuple):
    kind: Kind
    role: Role = Role.BASE
    value: int = 0  # a base's distance to its lower case, a mark's combining class, or the place of a replacement


_REFUSED = Character(Kind.REFUSED)
_UNSETTLED = re.compile(f"[{tokens.UNSETTLED}]")
_KINDS = re.compile(f"([{tokens.IGNORED}])|([{tokens.SPACED}])|([{tokens.SYLLABIC}])|([{tokens.UNSPACED}])")


def _lower(character: str) -> str:
    """Only İ gives two characters, and the second is ignored."""
    return character.lower()[0].replace("ς", "σ")


def _kind(character: str) -> Kind:
    found = _KINDS.match(_lower(character))
    return Kind(Kind.SEPARATOR + (found.lastindex or 0)) if found else Kind.SEPARATOR


@cache
def _pairs() -> dict[str, dict[str, str]]:
    """For each accent, what NFKC makes of it and a character before it, wherever that is not just the two."""
    settled = [one for one in map(chr, range(0x10000)) if not _UNSETTLED.match(one) and _nfkc(one) == one]
    accents: dict[str, set[str]] = defaultdict(set)  # by the character that a decomposition begins with
    for one in settled:
        parts = _nfd(one)
        if len(parts) > 1 and parts[1] not in _JAMO:
            accents[parts[0]].update(parts[1:])
    pairs: dict[str, dict[str, str]] = defaultdict(dict)
    for base in settled:
        for accent in sorted(accents.get(_nfd(base)[0], ())):
            if (joined := _nfkc(base + accent)) != base + accent:
                pairs[accent][base] = joined
    return dict(sorted(pairs.items()))


class Characters:
    """With an `alphabet`, the table is small: it tells apart only those letters, which are all that its words have."""

    def __init__(self, alphabet: frozenset[str] | None = None) -> None:
        self._alphabet = None if alphabet is None else frozenset(map(_lower, alphabet))
        self._blocks = {ord(letter) // _BLOCK for letter in alphabet or ()}
        self._replacements: list[int] = []
        self._places: dict[str, int] = {}

    def sections(self) -> list[bytes]:
        """Ranges, replacements and pairs."""
        ranges = b"".join(self._ranges())
        return [ranges, b"".join(item.to_bytes(3, "little") for item in self._replacements), b"".join(self._pairs())]

    def _matters(self, character: str) -> bool:
        return self._alphabet is None or _lower(character) in self._alphabet

    def _knows(self, character: str) -> bool:
        if self._alphabet is None or character.isascii():
            return character not in _JAMO
        return bool(_USUAL.match(character) or ord(character) // _BLOCK in self._blocks) and character not in _JAMO

    def _ranges(self) -> Iterator[bytes]:
        before = None
        for point in range(_FIRST, _LAST + 1):
            if (character := self._describe(chr(point))) != before:
                fields = point | character.kind << 18 | character.role << 21
                yield fields.to_bytes(3, "little") + character.value.to_bytes(2, "little")
            before = character

    def _describe(self, character: str) -> Character:
        if not self._knows(character):
            return _REFUSED
        if _UNSETTLED.match(character):
            return Character(Kind.SEPARATOR)
        if (normal := _nfkc(character)) != character:
            return self._replaced(character, normal)
        order = unicodedata.combining(character)
        if character in _pairs():
            return Character(_kind(character), Role.ACCENT, order)
        kind = _kind(character)
        if order:
            # Ignored marks may come in any order, so one class does for all.
            return Character(kind, Role.MARK, 1 if kind == Kind.IGNORED else order)
        if kind == Kind.SPACED and (self._matters(character) or character == "ς"):
            return Character(kind, Role.BASE, (ord(_lower(character)) - ord(character)) % 0x10000)
        return Character(kind)

    def _replaced(self, character: str, normal: str) -> Character:
        wanted = self._alphabet is None or _USUAL_REPLACED.match(character) or ord(character) // _BLOCK in self._blocks
        if not wanted or _UNSETTLED.search(normal) or not all(map(self._knows, normal)):
            return _REFUSED
        if normal not in self._places:
            self._places[normal] = len(self._replacements)
            self._replacements += [*(ord(one) | _MORE for one in normal[:-1]), ord(normal[-1])]
        return Character(Kind.REPLACED, Role.BASE, self._places[normal])

    def _pairs(self) -> Iterator[bytes]:
        needed = {
            accent: {base: joined for base, joined in results.items() if self._changes_a_word(base, accent, joined)}
            for accent, results in _pairs().items()
            if self._knows(accent)
        }
        bases = set().union(*needed.values())
        for accent, results in needed.items():
            spoilt = 0  # a bit for each ASCII letter that becomes one that no word has
            rows = []
            for base, joined in results.items():
                if base in ascii_letters and joined not in bases and not self._matters(joined):
                    spoilt |= 1 << ord(base) - _FIRST_LETTER
                elif self._knows(base):
                    rows.append((ord(base), ord(joined) if len(joined) == 1 and self._knows(joined) else 0))
            if rows or spoilt:
                yield struct.pack("<HHQ", ord(accent), len(rows), spoilt)
                yield from (struct.pack("<HH", *row) for row in rows)

    def _changes_a_word(self, base: str, accent: str, joined: str) -> bool:
        """A letter that no word has may as well keep its ignored accent apart, if it would give another such letter."""
        letters = base + joined
        alike = _kind(accent) == Kind.IGNORED and {_kind(one) for one in letters} <= {_kind(base), Kind.IGNORED}
        return not alike or any(map(self._matters, letters))
