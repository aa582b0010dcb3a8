"""A text's most telling words. This and the layout are all that a device runs, in whole numbers alone."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from likewire.methods.general.vocabulary import GeneralVocabulary
from likewire.model.bags import EMPHASIS, MOST_COUNT, OPENING_RUNS, TITLE_RUNS
from likewire.model.ragged import Array, starts_of
from likewire.model.vocabulary import UNKNOWN, Denied
from likewire.text.tokens import tokens

MOST_TOKENS = 2000
LOOK_BACK = 64  # characters of an address before its `@` or `://`
_ADDRESS_END = re.compile("(?:@|://)[!-~]*")
_ADDRESS_CHARACTERS = "".join(map(chr, range(ord("!"), ord("~") + 1)))
_ENOUGH_CHARACTERS = 20 * MOST_TOKENS  # as a rule; a text is read further if they hold too few tokens
_EMPHASIS_BY_PLACE = np.repeat(EMPHASIS, np.diff([0, TITLE_RUNS, OPENING_RUNS, MOST_TOKENS]))
_WORD_BITS, _MERIT_BITS = 17, 16
_MOST_REMEMBERED = 200_000


class Keywords(NamedTuple):
    """A row for each text, the best first."""

    words: Array  # and then -1
    counts: Array


class Numbers(dict[str, int]):
    """Each token's word, or UNKNOWN if it does not count. Found when a token is first met."""

    def __init__(self, vocabulary: GeneralVocabulary, denied: Denied) -> None:
        self.vocabulary = vocabulary
        self._denied = denied

    def __missing__(self, token: str) -> int:
        word = self.vocabulary.find(token)
        if not self.vocabulary.appeal[word] or (
            self._denied.tokens and self.vocabulary.denies_token(self._denied, token)
        ):
            word = UNKNOWN
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[token] = word
        return word


def counted_tokens(text: str) -> list[str]:
    """The text's first tokens, less those of mail and web addresses, which name people and say little."""
    size = _ENOUGH_CHARACTERS
    while True:
        found = tokens(_without_addresses(text[:size]))
        # The cut may have changed the last tokens, by hiding the `@` that ends them.
        if size >= len(text) or len(found) > MOST_TOKENS + LOOK_BACK:
            return found[:MOST_TOKENS]
        size *= 8


def _without_addresses(text: str) -> str:
    if "@" not in text and "://" not in text:
        return text
    *before, last = _ADDRESS_END.split(text)
    kept = [piece[:-LOOK_BACK] + piece[-LOOK_BACK:].rstrip(_ADDRESS_CHARACTERS) for piece in before]
    return " ".join([*kept, last])


def choose(texts: Sequence[list[str]], numbers: Numbers, most: int) -> Keywords:
    """A word's merit is its count times its appeal. The lower number wins a tie."""
    starts = starts_of(list(map(len, texts)))
    words = np.fromiter(map(numbers.__getitem__, chain.from_iterable(texts)), np.int64, starts[-1])
    rows = np.repeat(np.arange(len(texts)), np.diff(starts))
    counting = np.flatnonzero(words != UNKNOWN)
    rows = rows[counting]
    keys = (rows << _WORD_BITS | words[counting]) << 3 | _EMPHASIS_BY_PLACE[counting - starts[rows]]
    keys.sort()
    firsts = np.flatnonzero(np.diff(keys >> 3, prepend=-1))
    counts = np.minimum(np.add.reduceat(keys & 7, firsts), MOST_COUNT)
    rows, words = np.divmod(keys[firsts] >> 3, 1 << _WORD_BITS)

    demerits = (1 << _MERIT_BITS) - 1 - counts * numbers.vocabulary.appeal[words]
    ranked = np.sort(((rows << _MERIT_BITS | demerits) << _WORD_BITS | words) << 8 | counts)
    bounds = rows.searchsorted(np.arange(len(texts) + 1))
    places = bounds[:-1, None] + np.arange(most)
    present = places < bounds[1:, None]
    best = np.append(ranked, 0).take(places, mode="clip")
    return Keywords(np.where(present, best >> 8 & (1 << _WORD_BITS) - 1, -1), (best & 0xFF) * present)
