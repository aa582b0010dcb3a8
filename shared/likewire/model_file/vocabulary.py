"""The words that a model knows, and the forms in which each is written.

The part is UTF-8, one line for each word, numbered from 0. A line holds the word's forms with spaces between them.
The first form is the one shown to people.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from likewire.errors import InputError
from likewire.model_file.container import damaged
from likewire.model_file.form_table import FormTable
from likewire.text.stop_words import STOP_WORDS
from likewire.text.tokens import tokens

MOST_WORDS = 65_535  # a word's number is stored in 16 bits
LONGEST_ENDING = 5
SHORTEST_STEM = 4
UNKNOWN = -1


class Denied(NamedTuple):
    """What a deny-list covers: whole words, in all their forms, and tokens that the model does not know."""

    words: frozenset[int] = frozenset()
    tokens: frozenset[str] = frozenset()


NOTHING = Denied()


class Vocabulary:
    most_words = MOST_WORDS

    def __init__(self, part: bytes) -> None:
        try:
            self._lines = part.decode().split("\n") if part else []
        except UnicodeDecodeError:
            raise damaged("its vocabulary is not UTF-8") from None
        if len(self._lines) > self.most_words:
            raise damaged("its vocabulary is too long")
        self.listed = len(self._lines)  # any higher number is that of a hashed word

    @staticmethod
    def write(words: Iterable[Sequence[str]]) -> bytes:
        """The part for these words, each given as its forms."""
        return "\n".join(" ".join(forms) for forms in words).encode()

    def __len__(self) -> int:
        return len(self._lines)

    @cached_property
    def forms(self) -> dict[str, int]:
        return {form: word for word, line in enumerate(self._lines) for form in line.split(" ")}

    @cached_property
    def table(self) -> FormTable:
        return FormTable(self.forms)

    @cached_property
    def readable(self) -> list[str]:
        return [line.partition(" ")[0] for line in self._lines]

    def find(self, token: str) -> int:
        """The token's word, or UNKNOWN. A form that training never saw is tried with ever more of its ending cut."""
        forms = self.forms
        cuts = LONGEST_ENDING
        while token not in forms:
            if not cuts or len(token) <= SHORTEST_STEM:
                return UNKNOWN
            token = token[:-1]
            cuts = cuts - 1
        return forms[token]

    def knows(self, token: str) -> bool:
        return self.find(token) != UNKNOWN

    def words_of(self, phrase: str) -> list[int]:
        """The known words of something that a person typed, or of a keyword that a model gave."""
        if phrase in self.forms:
            return [self.forms[phrase]]
        return [word for token in tokens(phrase) if (word := self.find(token)) != UNKNOWN]

    def spelled(self, phrase: str) -> list[tuple[int, str]]:
        """The same words, each with the spelling to show if the vocabulary has none."""
        return [(word, self.readable[word]) for word in self.words_of(phrase)]

    def is_stop_word(self, token: str) -> bool:
        return token in STOP_WORDS and token not in self.forms

    def lemmas(self, token: str, stem: Callable[[str], str]) -> set[str]:
        """Two tokens are inflections of one word if they share any of these."""
        return {stem(token)}

    def numbers_of(self, token: str, stem: Callable[[str], str]) -> set[int]:
        """The words by which a code may hold it, apart from the listed ones that share a lemma with it."""
        return {self.find(token)} - {UNKNOWN}

    def denied(self, phrases: Iterable[str]) -> Denied:
        found = denied_tokens(phrases)
        return Denied(frozenset(map(self.find, found)) - {UNKNOWN}, found)

    def denies(self, denied: Denied, phrase: str) -> bool:
        """Whether the phrase holds a denied word, in any form."""
        return any(token in denied.tokens or self.find(token) in denied.words for token in tokens(phrase))


def denied_tokens(phrases: Iterable[str]) -> frozenset[str]:
    if isinstance(phrases, str):
        raise InputError("the words to leave out must be a list, not one string")
    return frozenset(token for phrase in phrases for token in tokens(phrase))
