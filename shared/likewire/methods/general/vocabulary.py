"""The general vocabulary: listed words, and after them the numbers that all other words are hashed to."""

import zlib
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from likewire.methods.general.layout import NUMBERS
from likewire.methods.general.roots import StemmingRules
from likewire.model_file.container import damaged
from likewire.model_file.file import ModelFile
from likewire.model_file.form_table import FormTable
from likewire.model_file.ragged import Array
from likewire.model_file.vocabulary import UNKNOWN, Denied, Vocabulary, denied_tokens
from likewire.text.tokens import tokens

SHORTEST_SINGULAR = 3
HASH_SIGN = "#"
_FEWEST_HASHED = 1024
_TABLED_PLURALS = 10_000


class GeneralVocabulary(Vocabulary):
    most_words = NUMBERS - _FEWEST_HASHED

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model.part("vocabulary"))
        self._model = model
        self.plurals = _pairs(model.settings.get("plurals"))

    def __len__(self) -> int:
        return NUMBERS

    @cached_property
    def forms(self) -> dict[str, int]:
        return dict(zip(self._lines, range(self.listed), strict=True))

    @cached_property
    def table(self) -> FormTable:
        """With the commonest words' plurals, which are half of the tokens that the list lacks."""
        plurals = (f"{word}s" for word in self._lines[:_TABLED_PLURALS] if word.isalpha())
        return FormTable(self.forms | {plural: self.find(plural) for plural in plurals})

    @cached_property
    def readable(self) -> list[str]:
        return [*self._lines, *(f"{HASH_SIGN}{number}" for number in range(NUMBERS - self.listed))]

    @cached_property
    def appeal(self) -> Array:
        """How much a device prefers each word for a code. A stop word has none."""
        hashed = np.full(NUMBERS - self.listed, self._model.setting("hashed_appeal", int, 1, 255), np.uint8)
        return np.concatenate([self._model.array("appeal", "u1", self.listed), hashed])

    @cached_property
    def rules(self) -> StemmingRules:
        suffixes = self._model.settings.get("suffixes")
        if not isinstance(suffixes, list) or not all(isinstance(suffix, str) and suffix for suffix in suffixes):
            raise damaged("its suffixes are malformed")
        lines = map(str.split, self._model.part("irregular").decode(errors="replace").split("\n"))
        irregular = {forms[0]: forms[1:] for forms in lines if forms}
        return StemmingRules(_pairs(self._model.settings.get("inflections")), tuple(suffixes), irregular)

    def knows(self, token: str) -> bool:
        return self.find(token) < self.listed  # a number is no sign of another language

    def find(self, token: str) -> int:
        """Its number on the list, else its singular's, else its hash. An unlisted number is UNKNOWN."""
        forms = self.forms
        if (word := forms.get(token)) is not None:
            return word
        if "0" <= token[0] <= "9":
            return UNKNOWN
        for singular in singulars(token, self.plurals):
            if (word := forms.get(singular)) is not None and self.appeal[word]:
                return word
        hashed = token.removesuffix("s") if len(token) > SHORTEST_SINGULAR else token
        return self.listed + zlib.crc32(hashed.encode()) % (NUMBERS - self.listed)

    def words_of(self, phrase: str) -> list[int]:
        return [word for word, _ in self.spelled(phrase)]

    def spelled(self, phrase: str) -> list[tuple[int, str]]:
        """Stop words are left out."""
        if (word := self.forms.get(phrase)) is not None:
            return [(word, phrase)] if self.appeal[word] else []
        digits = phrase.removeprefix(HASH_SIGN)
        if digits != phrase and digits.isascii() and digits.isdigit() and len(digits) < 7:
            return [(word, phrase)] if (word := self.listed + int(digits)) < NUMBERS else []
        found = ((self.find(token), token) for token in tokens(phrase))
        return [(word, token) for word, token in found if word != UNKNOWN and self.appeal[word]]

    def is_stop_word(self, token: str) -> bool:
        return token in self.forms and not self.appeal[self.forms[token]]

    def lemmas(self, token: str, stem: Callable[[str], str]) -> set[str]:
        """Only English lists its irregular forms, without which a stem is the better guide."""
        return self.rules.lemmas(token, stem) if self.rules.irregular else super().lemmas(token, stem)

    def numbers_of(self, token: str, stem: Callable[[str], str]) -> set[int]:
        lemmas = self.lemmas(token, stem)
        forms = (form for lemma in lemmas for form in self.rules.inflected(lemma))
        words = (self.find(form) for form in forms if not lemmas.isdisjoint(self.lemmas(form, stem)))
        return super().numbers_of(token, stem) | {word for word in words if word >= self.listed}

    def denied(self, phrases: Iterable[str]) -> Denied:
        """Its `tokens` are roots."""
        given = denied_tokens(phrases)
        words = frozenset(map(self.find, given)) - {UNKNOWN}
        named = given | {self._lines[word] for word in words if word < self.listed}
        return Denied(words, frozenset(root for token in named for root in self.rules.roots(token)))

    def denies(self, denied: Denied, phrase: str) -> bool:
        return bool(denied.tokens) and any(self.denies_token(denied, token) for token in tokens(phrase))

    def denies_token(self, denied: Denied, token: str) -> bool:
        word = self.find(token)
        if word in denied.words:
            return True
        spellings = {token, self._lines[word]} if 0 <= word < self.listed else {token}
        return any(not denied.tokens.isdisjoint(self.rules.roots(spelling)) for spelling in spellings)


def singulars(token: str, plurals: Iterable[tuple[str, str]]) -> list[str]:
    found = [token.removesuffix(ending) + replacement for ending, replacement in plurals if token.endswith(ending)]
    return [singular for singular in found if len(singular) >= SHORTEST_SINGULAR]


def _pairs(setting: object) -> list[tuple[str, str]]:
    if isinstance(setting, list):
        pairs = [pair for pair in setting if isinstance(pair, list) and list(map(type, pair)) == [str, str] and pair[0]]
        if len(pairs) == len(setting):
            return [(ending, replacement) for ending, replacement in pairs]
    raise damaged("its endings are malformed")
