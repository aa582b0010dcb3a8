"""A collection of texts as flat arrays of word numbers, which is what every method here starts from.

A word is a stem. Words are numbered in alphabetical order, so a number tells nothing of where a word stands.
Stop words are left out. Every sentence has at least one word; a document may have no sentence.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from likewire.extracts.arrays import Floats, Ints, Matrix, counts_by, values_at
from likewire.extracts.splitting import split_sentences
from likewire.model_file.ragged import owners, starts_of
from likewire.progress import Progress, silent
from likewire.text.stems import primary_language, stemmer
from likewire.text.tokens import tokens

_TOPICAL = {"bill", "fire", "interest", "mill", "mine", "system"}
_CLIPPED = {"ll", "ve", "don", "didn", "doesn", "isn", "wasn", "aren", "couldn", "wouldn", "does", "did", "just"}
ENGLISH_STOPS = frozenset((ENGLISH_STOP_WORDS - _TOPICAL) | _CLIPPED)

# In other languages a stop word is a short word that most documents hold, once there are enough documents to tell.
STOP_SHARE = 0.6
STOP_LETTERS = 5
STOP_EVIDENCE = 50


@dataclass(frozen=True, eq=False)
class Collection:
    stems: list[str]
    names: list[str]  # each word's commonest form
    words: Ints  # every occurrence, in reading order
    sentence_starts: Ints  # places in `words`, with the end last
    document_starts: Ints  # places in `sentences`, with the end last
    sentences: list[str]
    language: str

    @classmethod
    def of(cls, texts: Sequence[str], language: str = "en", progress: Progress = silent) -> "Collection":
        numbers: dict[str, int] = defaultdict(count().__next__)
        found = array("q")
        lengths = []
        sentences = []
        sentence_counts = []
        for done, text in enumerate(texts):
            if done % 200 == 0:
                progress("Reading words", done, len(texts))
            own = split_sentences(text)
            for forms in map(tokens, own):
                found.extend(map(numbers.__getitem__, forms))
                lengths.append(len(forms))
            sentences += own
            sentence_counts.append(len(own))
        progress("Reading words", len(texts), len(texts))

        forms_at = np.asarray(found)
        sentence_at = owners(starts_of(lengths))
        document_of = owners(starts_of(sentence_counts))
        spread = counts_by(document_of[sentence_at], forms_at, (len(texts), len(numbers))).getnnz(axis=0)
        stems, names, word_of = _vocabulary(list(numbers), spread, len(texts), language)
        kept = word_of[forms_at] >= 0
        sizes = np.bincount(sentence_at[kept], minlength=len(sentences))
        return cls(
            stems,
            names,
            word_of[forms_at[kept]],
            starts_of(sizes[sizes > 0]),
            starts_of(np.bincount(document_of[sizes > 0], minlength=len(texts))),
            [sentences[place] for place in np.flatnonzero(sizes)],
            language,
        )

    def __len__(self) -> int:
        return len(self.document_starts) - 1

    @cached_property
    def word_starts(self) -> Ints:
        """Where each document begins in `words`, with the end last."""
        return self.sentence_starts[self.document_starts]

    @cached_property
    def sentence_at(self) -> Ints:
        """The sentence of each occurrence."""
        return owners(self.sentence_starts)

    @cached_property
    def document_of(self) -> Ints:
        """The document of each sentence."""
        return owners(self.document_starts)

    @cached_property
    def document_at(self) -> Ints:
        """The document of each occurrence."""
        return self.document_of[self.sentence_at]

    @cached_property
    def counts(self) -> Matrix:
        """Documents by words. Its stored entries, in order, are the rows of every table of word features."""
        return counts_by(self.document_at, self.words, (len(self), len(self.stems)))

    @cached_property
    def sentence_words(self) -> Matrix:
        """Sentences by words: 1 where the sentence holds the word."""
        return counts_by(self.sentence_at, self.words, (len(self.sentences), len(self.stems))).sign()

    @cached_property
    def spread(self) -> Ints:
        """How many documents hold each word."""
        return np.bincount(self.counts.indices, minlength=len(self.stems))

    @cached_property
    def frequency(self) -> Ints:
        """How often each word occurs."""
        return np.bincount(self.words, minlength=len(self.stems))

    @cached_property
    def idf(self) -> Floats:
        return np.log((len(self) + 1) / (self.spread + 0.5))

    @cached_property
    def tf_idf(self) -> Floats:
        """For each entry of `counts`."""
        return np.asarray(self.counts.data * self.idf[self.counts.indices])

    def entries(self, documents: Ints, words: Ints) -> Ints:
        """Where these words of these documents stand among the entries of `counts`."""
        return values_at(self.table(np.arange(self.counts.nnz)), documents, words).astype(np.int64)

    def table(self, values: Floats | Ints) -> Matrix:
        """Documents by words, from a value for each entry of `counts`."""
        return sp.csr_matrix((values, self.counts.indices, self.counts.indptr), self.counts.shape, copy=True)

    def readable(self, extracts: Iterable[Ints]) -> list[list[str]]:
        return [[self.names[word] for word in extract] for extract in extracts]


def _vocabulary(forms: list[str], spread: Ints, documents: int, language: str) -> tuple[list[str], list[str], Ints]:
    """The stems, their names, and each form's word: -1 for a stop word or a number."""
    english = primary_language(language) in ("en", "eng", "english")
    usual = STOP_SHARE * documents if documents >= STOP_EVIDENCE and not english else documents
    wanted = Counter(
        {
            form: held
            for form, held in sorted(zip(forms, spread.tolist(), strict=True))
            if not (form[0].isdigit() or (english and form in ENGLISH_STOPS))
            and (held <= usual or len(form) > STOP_LETTERS)
        }
    )
    stem_of = dict(zip(wanted, stemmer(language)(list(wanted)), strict=True))
    name_of = {stem_of[form]: form for form, _ in reversed(wanted.most_common())}
    stems = sorted(name_of)
    number = {stem: place for place, stem in enumerate(stems)}
    word_of = np.array([number[stem_of[form]] if form in stem_of else -1 for form in forms], np.int64)
    return stems, [name_of[stem] for stem in stems], word_of
