"""Texts as counted words. Early words count more, since titles and openings say what a text is about."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from likewire.model.ragged import Array, starts_of
from likewire.model.vocabulary import NOTHING, UNKNOWN, Denied, Vocabulary
from likewire.text.tokens import runs, split_runs

EMPHASIS = (4, 2, 1)  # what a token counts in the title, the opening, and the rest
TITLE_RUNS, OPENING_RUNS = 16, 40
MOST_COUNT = 255
_BATCH_TEXTS, _BATCH_CHARACTERS = 128, 400_000  # small enough for the arrays of one batch to stay in cache


class Bags(NamedTuple):
    """A row for each text, sorted by word."""

    starts: Array
    words: Array
    counts: Array

    def keep(self, wanted: Array) -> "Bags":
        return Bags(starts_of(wanted)[self.starts], self.words[wanted], self.counts[wanted])


def batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BATCH_CHARACTERS or end - start == _BATCH_TEXTS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def count_tokens(texts: Sequence[str], numbers: Mapping[str, int], number_new: Callable[[str], int]) -> Bags:
    """Count tokens by their numbers. `number_new` numbers a token that `numbers` lacks."""
    found: list[str] = []
    sizes = []
    for text in texts:
        text_runs, plain = runs(text), text.isascii()
        for start, end in pairwise((0, TITLE_RUNS, OPENING_RUNS, len(text_runs))):
            section = text_runs[start:end] if plain else split_runs(text_runs[start:end])
            found += section
            sizes.append(len(section))
    words = np.fromiter(map(numbers.get, found, repeat(UNKNOWN)), np.int64, len(found))
    missing = np.flatnonzero(words == UNKNOWN)
    words[missing] = [number_new(found[place]) for place in missing.tolist()]

    # One sort orders by text, then word. The lowest three bits carry the emphasis along.
    sections = (np.arange(len(texts))[:, None] << 35 | EMPHASIS).ravel()
    keys = np.sort(np.repeat(sections, sizes) | words << 3)
    pairs = keys >> 3
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    counts = np.minimum(np.add.reduceat(keys & 7, firsts), MOST_COUNT)
    pairs = pairs[firsts]
    return Bags(np.searchsorted(pairs, np.arange(len(texts) + 1) << 32), pairs & 0xFFFFFFFF, counts)


def count_words(vocabulary: Vocabulary, texts: Sequence[str], denied: Denied = NOTHING) -> Bags:
    """Count a model's words. Each unknown token gets a number of its own past the vocabulary's end."""
    numbered: dict[str, int] = {}
    size = len(vocabulary)

    def number_new(token: str) -> int:
        if (word := numbered.get(token)) is None:
            word = vocabulary.find(token)
            word = numbered[token] = size + len(numbered) if word == UNKNOWN else word
        return word

    bags = count_tokens(texts, vocabulary.forms, number_new)
    if not denied.tokens:
        return bags
    unwanted = [*denied.words, *(word for token, word in numbered.items() if token in denied.tokens)]
    return bags.keep(~np.isin(bags.words, unwanted))
