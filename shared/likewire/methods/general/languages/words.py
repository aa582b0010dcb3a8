"""A language's commonest words, as the tokeniser would find them in a text."""

from collections import defaultdict
from itertools import islice

import wordfreq

from likewire.text.tokens import tokens

CANDIDATES = 170_000  # forms are folded into one another, so more words are read than are listed
# wordfreq folds these spellings into one, and the tokeniser does not.
_OTHER_SPELLINGS = {"de": [("ss", "ß")], "ro": [("ș", "ş"), ("ț", "ţ")]}
_RESPELLED = 60_000


def frequencies(language: str) -> dict[str, float]:
    """The commonest first. Korean's tokens are syllables and pairs of them, so a word may give several."""
    known = wordfreq.get_frequency_dict(language)
    totals: dict[str, float] = defaultdict(float)
    for word in islice(wordfreq.iter_wordlist(language), 2 * CANDIDATES):
        for token in tokens(word):
            if not token[0].isdigit():
                totals[token] += known[word]
    commonest = sorted(totals, key=totals.__getitem__, reverse=True)[:CANDIDATES]
    kept = {}
    for place, word in enumerate(commonest):
        kept[word] = totals[word]
        if place < _RESPELLED:
            kept.setdefault(_respelled(word, language), totals[word])
    return kept


def english_frequencies(words: list[str]) -> list[float]:
    known = wordfreq.get_frequency_dict("en")
    return [known.get(word, 0) for word in words]


def _respelled(word: str, language: str) -> str:
    for folded, other in _OTHER_SPELLINGS.get(language, ()):
        word = word.replace(folded, other)
    return word
