"""Texts as counted words. Early words count more, since titles and openings say what a text is about."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise, repeat
from typing import NamedTuple

import numpy as np

from likewire.model_file.form_table import mostly_ascii
from likewire.model_file.ragged import Array, starts_of
from likewire.model_file.vocabulary import NOTHING, UNKNOWN, Denied, Vocabulary
from likewire.text.tokens import runs, split_runs

EMPHASIS = (4, 2, 1)  # what a token counts in the title, the opening, and the rest
TITLE_RUNS = 16
OPENING_RUNS = 40
MOST_COUNT = 255
# Small enough for the arrays of one batch to stay in cache.
_BATCH_TEXTS = 128
_BATCH_CHARACTERS = 400_000
BULK_CHARACTERS = 100_000  # fewer are not worth the milliseconds that making the table of forms takes


class Bags(NamedTuple):
    """A row for each text, sorted by word."""

    starts: Array
    words: Array
    counts: Array

    def keep(self, wanted: Array) -> "Bags":
        return Bags(starts_of(wanted)[self.starts], self.words[wanted], self.counts[wanted])


def batches(texts: Sequence[str], most_texts: int = _BATCH_TEXTS) -> Iterator[Sequence[str]]:
    for start in range(0, len(texts), most_texts):
        some = texts[start : start + most_texts]
        sizes = [0, *accumulate(map(len, some))]
        first = 0
        while first < len(some):
            end = bisect_left(sizes, sizes[first] + _BATCH_CHARACTERS)
            yield some[first:end]
            first = end


def count_tokens(texts: Sequence[str], numbers: Mapping[str, int], number_new: Callable[[str], int]) -> Bags:
    """Count tokens by their numbers. `number_new` numbers a token that `numbers` lacks."""
    return _counted(_keys(texts, np.arange(len(texts)), numbers, number_new), len(texts))


def _keys(texts: Sequence[str], rows: Array, numbers: Mapping[str, int], number_new: Callable[[str], int]) -> Array:
    """A key for each token of those rows: its row, then its number, and its emphasis in the lowest three bits."""
    found: list[str] = []
    sizes = []
    for text in map(texts.__getitem__, rows.tolist()):
        text_runs = runs(text)
        plain = text.isascii()
        for start, end in pairwise((0, TITLE_RUNS, OPENING_RUNS, len(text_runs))):
            section = text_runs[start:end] if plain else split_runs(text_runs[start:end])
            found += section
            sizes.append(len(section))
    words = np.fromiter(map(numbers.get, found, repeat(UNKNOWN)), np.int64, len(found))
    missing = np.flatnonzero(words == UNKNOWN)
    words[missing] = [number_new(found[place]) for place in missing.tolist()]
    keys: Array = np.repeat((rows[:, None] << 35 | EMPHASIS).ravel(), sizes) | words << 3
    return keys


def _bulk_keys(texts: Sequence[str], rows: Array, vocabulary: Vocabulary, number_new: Callable[[str], int]) -> Array:
    """The same keys, in bulk."""
    starts, token_runs, words = vocabulary.table.number([texts[row] for row in rows.tolist()], number_new)
    bounds = np.minimum(np.diff(starts)[:, None], (0, TITLE_RUNS, OPENING_RUNS, starts[-1]))
    keys: Array = np.repeat((rows[:, None] << 35 | EMPHASIS).ravel(), np.diff(bounds).ravel())[token_runs] | words << 3
    return keys


def _counted(keys: Array, rows: int) -> Bags:
    keys.sort()
    pairs = keys >> 3
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    counts = np.minimum(np.add.reduceat(keys & 7, firsts), MOST_COUNT)
    pairs = pairs[firsts]
    return Bags(np.searchsorted(pairs, np.arange(rows + 1) << 32), pairs & 0xFFFFFFFF, counts)


def count_words(vocabulary: Vocabulary, texts: Sequence[str], denied: Denied = NOTHING) -> Bags:
    """Count a model's words. Each unknown token gets a number of its own past the vocabulary's end."""
    numbered: dict[str, int] = {}
    size = len(vocabulary)

    def number_new(token: str) -> int:
        if (word := numbered.get(token)) is None:
            word = vocabulary.find(token)
            word = numbered[token] = size + len(numbered) if word == UNKNOWN else word
        return word

    enough = sum(map(len, texts)) >= BULK_CHARACTERS
    in_bulk = np.array([enough and mostly_ascii(text) for text in texts], bool)
    keys = _keys(texts, np.flatnonzero(~in_bulk), vocabulary.forms, number_new)
    if in_bulk.any():
        keys = np.concatenate([keys, _bulk_keys(texts, np.flatnonzero(in_bulk), vocabulary, number_new)])
    bags = _counted(keys, len(texts))
    if not denied.tokens:
        return bags
    unwanted = [*denied.words, *(word for token, word in numbered.items() if token in denied.tokens)]
    return bags.keep(~np.isin(bags.words, unwanted))
