"""Labelled documents as PKS sees them: which stems each one holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from likewire.methods.learning.selection import frequencies
from likewire.progress import Progress, silent
from likewire.text.stems import stemmer
from likewire.text.tokens import tokens

Forms = Mapping[str, Mapping[str, int]]  # stem -> its forms -> the documents that hold each


@dataclass(frozen=True)
class StemPresence:
    stems: list[str]  # sorted
    forms: Forms
    presence: sparse.csr_array  # documents x stems

    @classmethod
    def of(cls, texts: Sequence[str], language: str, progress: Progress = silent, least: int = 1) -> "StemPresence":
        """Forms that fewer than `least` documents hold are ignored, as if no text had them."""
        numbers: dict[str, int] = {}
        held = []
        ends = [0]
        for done, text in enumerate(texts, 1):
            held += [numbers.setdefault(form, len(numbers)) for form in set(tokens(text))]
            ends.append(len(held))
            if done % 500 == 0 or done == len(texts):
                progress("Counting words", done, len(texts))
        by_form = sparse.csr_array((np.ones(len(held), np.int32), held, ends), (len(texts), len(numbers)))
        documents = frequencies(by_form).tolist()
        kept = [form for form, number in numbers.items() if documents[number] >= least]
        stem_of_form = stemmer(language)(kept)
        forms: dict[str, dict[str, int]] = {stem: {} for stem in sorted(set(stem_of_form))}
        column = {stem: place for place, stem in enumerate(forms)}
        moves = []
        for form, stem in zip(kept, stem_of_form, strict=True):
            forms[stem][form] = documents[numbers[form]]
            moves.append((numbers[form], column[stem]))
        return cls(list(forms), forms, _move_columns(by_form, moves, len(forms)))

    def columns(self, stems: Sequence[str]) -> sparse.csr_array:
        """Documents x `stems`. A stem that these documents lack has an empty column."""
        own = {stem: place for place, stem in enumerate(self.stems)}
        moves = [(own[stem], place) for place, stem in enumerate(stems) if stem in own]
        return _move_columns(self.presence, moves, len(stems))

    def common(self, least: int) -> "StemPresence":
        """Only the stems with a form that at least `least` documents hold. Their rarer forms count, but go unnamed."""
        forms = common_forms(self.forms, least)
        return StemPresence(list(forms), forms, self.columns(list(forms)))


def _move_columns(presence: sparse.csr_array, moves: list[tuple[int, int]], width: int) -> sparse.csr_array:
    old, new = np.array(moves, np.int32).reshape(-1, 2).T
    moved = presence @ sparse.csr_array((np.ones(len(moves), np.int32), (old, new)), (presence.shape[1], width))
    moved.data[:] = 1
    return moved


def common_forms(forms: Forms, least: int) -> dict[str, dict[str, int]]:
    """In order of stem, and then of frequency, so that a stem's first form is the one to show."""
    kept = {}
    for stem in sorted(forms):
        if common := sorted((-documents, form) for form, documents in forms[stem].items() if documents >= least):
            kept[stem] = {form: -documents for documents, form in common}
    return kept
