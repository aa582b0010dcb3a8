"""How the target collection uses English: its words, which follows which, and which share a passage."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from likewire.wikipedia.names import Stems

PASSAGE_WORDS = 150  # less stop words; a longer document is cut, or all its words would seem to belong together
_LETTERS = (("ß", "s"), ("ck", "c"), ("k", "c"), ("z", "c"), ("ph", "f"), ("th", "t"), ("y", "i"), ("j", "i"))


def unaccented(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", word) if not unicodedata.combining(each))


def _skeleton(word: str) -> str:
    """A word less the differences that European spellings of one word have."""
    word = unaccented(word)
    for old, new in _LETTERS:
        word = word.replace(old, new)
    return re.sub(r"(.)\1", r"\1", word)


def _trigrams(word: str) -> set[str]:
    return {f" {word} "[start : start + 3] for start in range(len(word))}


class Usage:
    def __init__(self, texts: Iterable[str] = (), vocabulary: Mapping[str, int] | None = None) -> None:
        """From a corpus, or from a bare vocabulary with a count for each word."""
        self.stems = Stems("en")
        self.words = Counter(vocabulary or {})
        self.counts: Counter[str] = Counter()
        for stem, count in zip(self.stems.of_words(list(self.words)), self.words.values(), strict=True):
            self.counts[stem] = max(self.counts[stem], count)
        self.bigrams: Counter[tuple[str, str]] = Counter()
        self.passages: dict[str, list[int]] = defaultdict(list)
        self.passage_count = 0
        for text in texts:
            words = self.stems.words(text)
            stems = self.stems.of_words(words)
            self.words.update(words)
            self.counts.update(stems)
            self.bigrams.update(pairwise(stems))
            for start in range(0, len(stems), PASSAGE_WORDS):
                self._add_passage(stems[start : start + PASSAGE_WORDS])

    def _add_passage(self, stems: list[str]) -> None:
        for stem in set(stems):
            self.passages[stem].append(self.passage_count)
        self.passage_count += 1

    def count(self, stems: Iterable[str]) -> int:
        """How often the rarest of some stems occurs."""
        return min(self.counts[stem] for stem in stems)

    def spelling(self, word: str, stem: str) -> str:
        """The word if the collection has it, or else the collection's commonest word with its stem."""
        return word if word in self.words else self._commonest.get(stem, word)

    @cached_property
    def _commonest(self) -> dict[str, str]:
        words = [word for word, _ in reversed(self.words.most_common())]
        return dict(zip(self.stems.of_words(words), words, strict=True))

    def follows(self, first: str, second: str) -> float:
        """The probability that `second` comes next after `first`."""
        return self.bigrams[first, second] / (self.counts[first] or 1)

    def passages_with(self, stems: Iterable[str]) -> set[int]:
        return set.intersection(*(set(self.passages.get(stem, ())) for stem in stems))

    def spelled_like(self, word: str) -> list[tuple[str, float]]:
        """The collection's words that look most like a foreign one, each with a likeness up to 1."""
        skeleton = _skeleton(word)
        shared = Counter(other for gram in sorted(_trigrams(skeleton)) for other in self._by_trigram.get(gram, ()))
        nearest = sorted(shared, key=lambda other: -shared[other] / (len(other) + len(skeleton)))[:8]
        return [(other, SequenceMatcher(None, skeleton, _skeleton(other)).ratio()) for other in nearest]

    @cached_property
    def _by_trigram(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for word in filter(str.isalpha, self.words):
            for gram in _trigrams(_skeleton(word)):
                words[gram].append(word)
        return words
