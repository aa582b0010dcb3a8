"""Translates a query into English keywords (Schönhofen's thesis 6): candidates, then the steps that choose."""

from collections.abc import Iterator
from pathlib import Path

from likewire.errors import InputError
from likewire.methods.table import method_of
from likewire.model_file.abstract import AbstractModel
from likewire.text.stems import primary_language
from likewire.translation import selection
from likewire.translation.candidates import CandidateFinder, Slot
from likewire.translation.freedict import Dictionary, installed
from likewire.translation.german import GERMAN
from likewire.translation.hungarian import HUNGARIAN
from likewire.translation.language import Language
from likewire.translation.usage import Usage
from likewire.wikipedia.index import WikipediaIndex

LANGUAGES = {"de": GERMAN, "hu": HUNGARIAN}
RUNNER_UP = 0.5  # a candidate with over this share of the best one's weight is kept beside it
MOST_KEPT = 2
ZIPF_OFFSET = 200  # so that the very commonest words do not win everything


def source_language(tag: str) -> Language:
    if (language := LANGUAGES.get(primary_language(tag))) is None:
        raise InputError(
            f"cannot translate from {tag!r}: choose de (German) or hu (Hungarian)", code="unknown_language"
        )
    return language


def open_dictionary(language: str, path: Path | None = None) -> Dictionary:
    """The dictionary at a path, or the installed one."""
    code = source_language(language).code
    return Dictionary(path or installed(code))


def keywords(slots: list[Slot]) -> list[str]:
    """The best candidates' words, each stem once."""
    words: dict[str, str] = {}
    for slot in slots:
        for each in slot.candidates[:MOST_KEPT]:
            if each.weight > RUNNER_UP:
                for stem, word in zip(each.stems, each.words, strict=True):
                    words.setdefault(stem, word)
    return list(words.values())


class Translator:
    def __init__(
        self, language: str, dictionary: Dictionary, usage: Usage, wikipedia: WikipediaIndex | None = None
    ) -> None:
        if wikipedia and primary_language(wikipedia.language) != "en":
            raise InputError(f"{wikipedia.path} is not an index of the English Wikipedia", code="wrong_language")
        self._finder = CandidateFinder(source_language(language), dictionary, usage)
        self._usage = usage
        self._wikipedia = wikipedia

    def steps(self, query: str) -> Iterator[tuple[str, list[Slot]]]:
        """The name of each step, and the slots after it."""
        yield "candidates", (slots := self._finder.slots(query))
        yield "vocabulary", (slots := selection.by_vocabulary(slots, self._usage))
        yield "bigrams", (slots := selection.by_bigrams(slots, self._usage))
        ranks = {}
        if self._wikipedia:
            scores = selection.link_scores(slots, self._wikipedia)
            ranks = selection.word_ranks(slots, scores)
            yield "links", (slots := selection.by_links(slots, scores))
        yield "passages", (slots := selection.by_passages(slots, self._usage))
        if self._wikipedia:
            yield "ranks", selection.by_ranks(slots, ranks)

    def slots(self, query: str) -> list[Slot]:
        return list(self.steps(query))[-1][1]

    def translate(self, query: str) -> str:
        return " ".join(keywords(self.slots(query)))


def usage_of_model(model: AbstractModel) -> Usage:
    """What a model tells of English, for those who have no corpus."""
    if primary_language(model.language) != "en":
        raise InputError(
            f"queries are translated into English, but the model's language is {model.language!r}",
            code="wrong_language",
        )
    counts = dict.fromkeys(model.vocabulary.forms, 1)
    words = model.vocabulary.readable[: model.vocabulary.listed]
    if (ranks := method_of(model).word_ranks(len(words))) is not None:  # Zipf's law turns a rank into a count
        counts |= {word: 1 + len(words) // (rank + ZIPF_OFFSET) for rank, word in zip(ranks, words, strict=True)}
    return Usage(vocabulary=counts)


def translate_query(query: str, language: str, model: AbstractModel, dictionary: Path | None = None) -> str:
    """English keywords that the model knows, to make a profile from."""
    words = Translator(language, open_dictionary(language, dictionary), usage_of_model(model)).translate(query)
    if not words or not model.coverage(words):
        raise InputError(f"the model knows no translation of any word in {query!r}", code="no_known_words")
    return words
