"""Many texts to word numbers at once, with no string made for an ASCII token that the model knows.

A text is cut into *pieces* at each ASCII character that is no letter or digit. No step of the tokeniser reaches across
such a character. So a piece that is all ASCII is one run or none, and any other piece can be tokenised by itself.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from likewire.model.ragged import Array, starts_of
from likewire.text.tokens import ASCII_SPACING, LONGEST, SHORTEST, runs, split_runs

_KEY_BYTES = 16
_MASKS = np.tril(np.full((LONGEST + 1, _KEY_BYTES), 0xFF, np.uint8), -1).view("<u8").T.copy()  # by half, then length
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
_OTHER_BYTES_SHARE = 1 / 32  # beyond this, tokenising a text piece by piece is slower than doing so whole


class Numbered(NamedTuple):
    """Runs are counted through all the texts. Tokens come in no order."""

    first_runs: Array  # of each text, and the end
    token_runs: Array
    token_numbers: Array


def mostly_ascii(text: str) -> bool:
    return text.isascii() or len(_utf8(text)) - len(text) < _OTHER_BYTES_SHARE * len(text)


class FormTable:
    """A hash table with no second try: of two forms that want one slot, the commoner gets it."""

    def __init__(self, forms: Mapping[str, int]) -> None:
        # No token is empty, so the first entry, to which free slots point, matches none.
        short = ["", *(form for form in forms if len(form) < _KEY_BYTES and form.isascii() and form.isalnum())]
        self._heads, self._tails = np.array(short, f"S{_KEY_BYTES}").view("<u8").reshape(-1, 2).T.copy()
        self._words = np.array([forms.get(form, 0) for form in short])
        self._bits = len(short).bit_length() + 3
        self._entries = np.zeros(1 << self._bits, np.int32)
        self._entries[self._slots(self._heads, self._tails)[::-1]] = np.arange(len(short))[::-1]

    def number(self, texts: Sequence[str], number_other: Callable[[str], int]) -> Numbered:
        """`number_other` numbers a token that the table lacks."""
        encoded = list(map(_utf8, texts))
        data = b" ".join([b"", *encoded, b" " * _KEY_BYTES]).translate(ASCII_SPACING)
        octets = np.frombuffer(data, np.uint8)
        edges = np.flatnonzero(np.diff(octets != ord(" "))) + 1
        firsts, ends = edges[::2], edges[1::2]
        plain = (ends - firsts >= SHORTEST) & (ends - firsts <= LONGEST)
        others = np.unique(ends.searchsorted(np.flatnonzero(octets > 127), "right"))
        other_runs = list(map(runs, _strings(data, firsts[others], ends[others])))
        plain[others] = False
        run_counts = plain.astype(np.int64)
        run_counts[others] = list(map(len, other_runs))
        piece_runs = starts_of(run_counts)

        other_tokens = [
            (first + place, number_other(token))
            for first, found in zip(piece_runs[others].tolist(), other_runs, strict=True)
            for place, run in enumerate(found)
            for token in split_runs([run])
        ]
        plain_tokens = piece_runs[:-1][plain], self._look_up(data, firsts[plain], ends[plain], number_other)
        tokens = np.hstack([plain_tokens, np.array(other_tokens, np.int64).reshape(-1, 2).T])
        return Numbered(piece_runs[firsts.searchsorted(starts_of([len(text) + 1 for text in encoded]))], *tokens)

    def _look_up(self, data: bytes, firsts: Array, ends: Array, number_other: Callable[[str], int]) -> Array:
        eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # the 64 bits that start at each byte
        heads, tails = (eights[firsts + 8 * half] & _MASKS[half][ends - firsts] for half in (0, 1))
        entries = self._entries[self._slots(heads, tails)].astype(np.intp)
        numbers: Array = self._words[entries]
        missed = np.flatnonzero((self._heads[entries] != heads) | (self._tails[entries] != tails))
        numbers[missed] = list(map(number_other, _strings(data, firsts[missed], ends[missed])))
        return numbers

    def _slots(self, heads: Array, tails: Array) -> Array:
        slots: Array = ((tails * _SCRAMBLE ^ heads) * _SCRAMBLE >> np.uint64(64 - self._bits)).view(np.int64)
        return slots


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")  # a lone surrogate ends a run, as the question mark in its place does


def _strings(data: bytes, firsts: Array, ends: Array) -> list[str]:
    return [data[first:end].decode() for first, end in zip(firsts.tolist(), ends.tolist(), strict=True)]
