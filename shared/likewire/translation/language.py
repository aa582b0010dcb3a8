"""What the translator needs to know of a source language."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    code: str  # as in FreeDict's file names
    stop_words: frozenset[str]
    lemmas: Callable[[str], Iterable[tuple[str, int]]]  # guesses at a word's headword, each with the changes it took
    frames: tuple[str, ...]  # how the dictionary files a word: some only with a pronoun or an object
    joints: tuple[str, ...]  # what may stand between the parts of a compound
    particles: frozenset[str]  # the parts of a verb that go to the end of its clause
    spellings: tuple[tuple[str, str], ...]  # replacements that bring a loanword nearer to its English spelling
