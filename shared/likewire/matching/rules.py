"""A profile's rules: words that a document must disclose, words that it must not, and the languages wanted.

A document discloses its code's own words and its title. Each is reduced to *keys*, which a word's inflections share:
its lemmas, and its number in the vocabulary, which is all that a code keeps of a hashed word.
"""

from collections.abc import Callable, Mapping, Sequence, Set
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from likewire.errors import InputError
from likewire.matching.options import Options, is_wanted
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.ragged import Array, distinct
from likewire.model_file.resolved import ADDED, Resolved
from likewire.text.stems import stemmer
from likewire.text.tokens import tokens

Keys = frozenset[str | int]
Phrase = tuple[Keys, ...]  # of each of its words
Spellings = tuple[Phrase, ...]  # as it was given, and in the model's language
Titles = Callable[[Array], Sequence[str | None]]  # of some rows, which rise. Only rules ask, so it may be slow

_REMEMBERED_WORDS = 1 << 17


class _KeyFinder:
    def __init__(self, model: AbstractModel) -> None:
        self._vocabulary = model.vocabulary
        self._stems = stemmer(model.language)
        self._of_token = lru_cache(_REMEMBERED_WORDS)(self._lemmas)
        self._of_word = lru_cache(_REMEMBERED_WORDS)(self._word_keys)

    def _stem(self, token: str) -> str:
        return self._stems([token])[0]

    def _lemmas(self, token: str) -> Keys:
        return frozenset(self._vocabulary.lemmas(token, self._stem))

    def _word_keys(self, word: int) -> Keys:
        is_listed = word < self._vocabulary.listed
        return (self._lemmas(self._vocabulary.readable[word]) if is_listed else frozenset()) | {word}

    def of_phrase(self, phrase: str) -> Phrase:
        """No code has a stop word, so those count only where the phrase has nothing else."""
        vocabulary = self._vocabulary
        every = tokens(phrase)
        telling = [token for token in every if not vocabulary.is_stop_word(token)]
        return tuple(self._lemmas(token) | vocabulary.numbers_of(token, self._stem) for token in telling or every)

    def of_document(self, words: list[int], title: str | None) -> Set[str | int]:
        return frozenset().union(*map(self._of_word, words), *map(self._of_token, tokens(title or "")))


class Rules(NamedTuple):
    require: tuple[Spellings, ...]
    forbid: tuple[Spellings, ...]

    @staticmethod
    def of(model: AbstractModel, options: Options, translations: Mapping[str, str]) -> "Rules | None":
        if not is_wanted(model.language, options.languages):
            return Rules(require=((),), forbid=())  # a phrase with no spelling, which no document has
        if not (options.require or options.forbid):
            return None
        of_phrase = model.derived(_KeyFinder).of_phrase

        def spellings(phrase: str) -> Spellings:
            return tuple(filter(None, map(of_phrase, {phrase, translations.get(phrase, phrase)})))

        return Rules(tuple(map(spellings, options.require)), tuple(map(spellings, options.forbid)))

    def allow(self, disclosed: Set[str | int]) -> bool:
        def has(spellings: Spellings) -> bool:
            return any(not any(map(disclosed.isdisjoint, phrase)) for phrase in spellings)

        return all(map(has, self.require)) and not any(map(has, self.forbid))

    def allowed(self, model: AbstractModel, resolved: Resolved, rows: Array, titles: Titles | None) -> Array:
        """Those of the rows that pass."""
        passing: Array = rows[allowed_pairs(model, {0: self}, resolved, rows, np.zeros_like(rows), titles)]
        return passing


def allowed_pairs(
    model: AbstractModel,
    rules: Mapping[int, Rules],
    resolved: Resolved,
    rows: Array,
    columns: Array,
    titles: Titles | None,
) -> Array:
    """Whether each row passes the rules of its column, if that has any. The rows do not fall."""
    allowed = np.ones(len(rows), bool)
    ruled = np.flatnonzero(np.isin(columns, list(rules)))
    if not len(ruled):
        return allowed
    needed, places = distinct(rows[ruled])
    codes = resolved.take(needed)
    own = codes.marks < ADDED
    words = codes.words[own].tolist()
    word_starts = np.append(0, own.cumsum())[codes.starts].tolist()
    pair_starts = places.searchsorted(np.arange(len(needed) + 1)).tolist()
    checks = [rules[column].allow for column in columns[ruled].tolist()]
    of_document = model.derived(_KeyFinder).of_document
    verdicts = []
    for (start, end), (first, last), title in zip(
        pairwise(word_starts), pairwise(pair_starts), titles(needed) if titles else [None] * len(needed), strict=True
    ):
        disclosed = of_document(words[start:end], title)
        verdicts += [check(disclosed) for check in checks[first:last]]
    allowed[ruled] = verdicts
    return allowed


def listed_titles(titles: Sequence[str | None] | None, count: int) -> Titles | None:
    """From a list that has one for each of so many codes."""
    if titles is None:
        return None
    if isinstance(titles, str) or len(titles) != count:
        raise InputError("give a title, or None, for each code")
    return lambda rows: [titles[row] for row in rows.tolist()]
