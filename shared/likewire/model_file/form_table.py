"""Many texts to word numbers at once, with no string made for an ASCII token that the model knows.

A text is cut into *pieces* at each ASCII character that is no letter or digit. No step of the tokeniser reaches across
such a character. So a piece that is all ASCII is one run or none, and any other piece can be tokenised by itself.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from likewire.model_file.ragged import Array, starts_of
from likewire.text.tokens import ASCII_SPACING, LONGEST, SHORTEST, runs, split_runs, tokens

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
        self._forms = np.zeros((len(short), 4), np.uint64)  # a form's two halves and its word, in one cache line
        self._forms[:, :2] = np.array(short, f"S{_KEY_BYTES}").view("<u8").reshape(-1, 2)
        self._forms[1:, 2] = list(map(forms.__getitem__, short[1:]))
        self._bits = len(short).bit_length() + 3
        self._entries = np.zeros(1 << self._bits, np.int32)
        self._entries[self._slots(*self._forms.T[:2])[::-1]] = np.arange(len(short))[::-1]

    def number(self, texts: Sequence[str], number_other: Callable[[str], int], by_token: bool = False) -> Numbered:
        """`number_other` numbers a token that the table lacks. With `by_token`, each token counts as a run."""
        sizes = [len(text) if text.isascii() else len(_utf8(text)) for text in texts]
        octets = np.frombuffer(_utf8(" ".join(["", *texts, " " * _KEY_BYTES])).translate(ASCII_SPACING), np.uint8)
        edges = np.flatnonzero(np.diff(octets != ord(" "))) + 1
        firsts = edges[::2]
        ends = edges[1::2]
        plain = (ends - firsts >= SHORTEST) & (ends - firsts <= LONGEST)
        others = np.unique(ends.searchsorted(np.flatnonzero(octets > 127), "right"))
        other_runs = list(map(tokens if by_token else runs, _strings(octets, firsts[others], ends[others])))
        plain[others] = False
        run_counts = plain.astype(np.int64)
        run_counts[others] = list(map(len, other_runs))
        piece_runs = starts_of(run_counts)

        other_tokens = [
            (first + place, number_other(token))
            for first, found in zip(piece_runs[others].tolist(), other_runs, strict=True)
            for place, run in enumerate(found)
            for token in ([run] if by_token else split_runs([run]))
        ]
        plain_tokens = piece_runs[:-1][plain], self._look_up(octets, firsts[plain], ends[plain], number_other)
        all_tokens = np.hstack([plain_tokens, np.array(other_tokens, np.int64).reshape(-1, 2).T])
        return Numbered(piece_runs[firsts.searchsorted(starts_of(sizes) + np.arange(len(texts) + 1))], *all_tokens)

    def _look_up(self, octets: Array, firsts: Array, ends: Array, number_other: Callable[[str], int]) -> Array:
        eights = np.ndarray(len(octets) - 7, "<u8", octets, strides=(1,))  # the 64 bits that start at each byte
        sizes = ends - firsts
        heads, tails = (eights[8 * half :][firsts] & _MASKS[half].take(sizes) for half in (0, 1))
        entries = self._entries.take(self._slots(heads, tails)).astype(np.intp)
        found = self._forms.take(entries, 0)
        numbers: Array = found[:, 2].astype(np.int64)
        missed = np.flatnonzero((found[:, 0] != heads) | (found[:, 1] != tails))
        numbers[missed] = list(map(number_other, _strings(octets, firsts[missed], ends[missed])))
        return numbers

    def _slots(self, heads: Array, tails: Array) -> Array:
        slots: Array = ((tails * _SCRAMBLE ^ heads) * _SCRAMBLE >> np.uint64(64 - self._bits)).view(np.int64)
        return slots


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")  # a lone surrogate ends a run, as the question mark in its place does


def _strings(octets: Array, firsts: Array, ends: Array) -> list[str]:
    """Each piece is taken with the space after it, so that one split makes them all."""
    sizes = ends - firsts + 1
    starts = starts_of(sizes)
    places = np.repeat(firsts - starts[:-1], sizes) + np.arange(starts[-1])
    pieces: bytes = octets.take(places).tobytes()
    return pieces.decode().split(" ")[:-1]
