"""A text's most telling words. This and the layout are all that a device runs, in whole numbers alone."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from likewire.methods.general.vocabulary import GeneralVocabulary
from likewire.model_file.bags import EMPHASIS, MOST_COUNT, OPENING_RUNS, TITLE_RUNS
from likewire.model_file.form_table import mostly_ascii
from likewire.model_file.ragged import Array, starts_of
from likewire.model_file.vocabulary import UNKNOWN, Denied
from likewire.text.tokens import tokens

MOST_TOKENS = 2000
LOOK_BACK = 64  # characters of an address before its `@` or `://`
_ADDRESS_END = re.compile("(?:@|://)[!-~]*")
_MAIL_ADDRESS_END = re.compile("@[!-~]*")  # found many times faster
_ADDRESS_CHARACTERS = "".join(map(chr, range(ord("!"), ord("~") + 1)))
_ENOUGH_CHARACTERS = 20 * MOST_TOKENS  # as a rule; a text is read further if they hold too few tokens
_SECTION_BOUNDS = np.array([0, TITLE_RUNS, OPENING_RUNS, MOST_TOKENS, 1 << 62])
_SECTION_EMPHASIS = np.array([*EMPHASIS, 0])
_WORD_BITS = 17
_MERIT_BITS = 16
_WORD_MASK = (1 << _WORD_BITS) - 1
MOST_TEXTS = 1 << 31 - _WORD_BITS - 3  # in one batch, whose keys have 31 bits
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
        found = tokens(*_without_addresses([text[:size]]))
        # The cut may have changed the last tokens, by hiding the `@` that ends them.
        if size >= len(text) or len(found) > MOST_TOKENS + LOOK_BACK:
            return found[:MOST_TOKENS]
        size *= 8


def _without_addresses(texts: Iterable[str]) -> list[str]:
    return [_addresses_cut(text) if "@" in text or "://" in text else text for text in texts]


def _addresses_cut(text: str) -> str:
    *before, last = (_ADDRESS_END if "://" in text else _MAIL_ADDRESS_END).split(text)
    kept = [piece[:-LOOK_BACK] + piece[-LOOK_BACK:].rstrip(_ADDRESS_CHARACTERS) for piece in before]
    return " ".join([*kept, last])


def choose(texts: Sequence[str], numbers: Numbers, most: int, in_bulk: bool = False) -> Keywords:
    """A word's merit is its count times its appeal. The lower number wins a tie. It takes up to MOST_TEXTS."""
    keys = _bulk_keys(texts, numbers) if in_bulk else _plain_keys(texts, np.arange(len(texts)), numbers)
    keys.sort()
    pairs = keys >> 3
    is_first = np.ones(len(keys), bool)
    np.not_equal(pairs[1:], pairs[:-1], out=is_first[1:])
    [firsts] = is_first.nonzero()
    counts = np.minimum(np.add.reduceat(keys & 7, firsts, dtype=np.int64), MOST_COUNT)
    pairs = pairs[firsts].astype(np.int64)
    rows = pairs >> _WORD_BITS
    words = pairs & _WORD_MASK

    demerits = (1 << _MERIT_BITS) - 1 - counts * numbers.vocabulary.appeal[words]
    ranked = np.empty(len(words) + 1, np.int64)  # and one for the places that a short row leaves empty
    ranked[:-1] = ((rows << _MERIT_BITS | demerits) << _WORD_BITS | words) << 8 | counts
    ranked[:-1].sort()
    ranked[-1] = -1 << 8
    bounds = rows.searchsorted(np.arange(len(texts) + 1))
    places = bounds[:-1, None] + np.arange(most)
    best = ranked[np.where(places < bounds[1:, None], places, -1)]
    return Keywords(best >> 8 & (best >> 63 | _WORD_MASK), best & 0xFF)


def _plain_keys(texts: Sequence[str], rows: Array, numbers: Numbers) -> Array:
    found = [counted_tokens(texts[row]) for row in rows.tolist()]
    starts = starts_of(list(map(len, found)))
    words = np.fromiter(map(numbers.__getitem__, chain.from_iterable(found)), np.int32, starts[-1])
    return _keys(rows, starts, words, numbers)


def _bulk_keys(texts: Sequence[str], numbers: Numbers) -> Array:
    """The same keys, with no string made for a listed word."""
    fit = [len(text) <= _ENOUGH_CHARACTERS and (text.isascii() or mostly_ascii(text)) for text in texts]
    cleared = _without_addresses(compress(texts, fit))
    starts, places, found = numbers.vocabulary.table.number(cleared, numbers.__getitem__, by_token=True)
    words = np.empty(len(found), np.int32)
    words[places] = found
    in_bulk = np.array(fit, bool)
    others = _plain_keys(texts, np.flatnonzero(~in_bulk), numbers)
    return np.concatenate([_keys(np.flatnonzero(in_bulk), starts, words, numbers), others])


def _keys(rows: Array, starts: Array, words: Array, numbers: Numbers) -> Array:
    """A key for each token that counts: its row, then its word, and its emphasis in the lowest three bits."""
    sections = np.minimum((starts[1:] - starts[:-1])[:, None], _SECTION_BOUNDS)
    keys = (rows[:, None] << _WORD_BITS + 3 | _SECTION_EMPHASIS).astype(np.int32)
    keys = keys.repeat((sections[:, 1:] - sections[:, :-1]).ravel()) | words << 3
    counting: Array = keys.compress((keys & 7 > 0) & (words != UNKNOWN) & (numbers.vocabulary.appeal.take(words) > 0))
    return counting
