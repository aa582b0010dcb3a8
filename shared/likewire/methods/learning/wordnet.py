"""Generalisations from WordNet: a word's synonyms, and its hypernyms up to a limit of distance.

Reads the `data.*` files of a WordNet 3 database folder, such as the one that Debian's wordnet-base installs.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from scipy import sparse

from likewire.errors import InputError
from likewire.methods.learning.generalisation import as_matrix

_FILES = {"n": "data.noun", "v": "data.verb", "a": "data.adj", "r": "data.adv"}
_HYPERNYM = ("@", "@i")  # of a kind, and of an instance


@dataclass(frozen=True)
class WordNet:
    """Where the database is, and how many hypernym steps to follow. 0 gives synonyms only."""

    folder: str | PathLike[str]
    distance: int = 1

    def __post_init__(self) -> None:
        if self.distance < 0:
            raise InputError("the WordNet distance cannot be negative", code="bad_wordnet")
        if not Path(self.folder, _FILES["n"]).is_file():
            raise InputError(
                f"{self.folder} is not a WordNet database: it has no {_FILES['n']} "
                "(Debian's wordnet-base puts one in /usr/share/wordnet)",
                code="bad_wordnet",
            )

    def generalisations(self, word_of_form: Mapping[str, int], words: int) -> sparse.csr_array:
        """Words x words, over every sense. Only words that have a form in `word_of_form` take part."""
        members: dict[str, set[int]] = {}
        hypernyms: dict[str, list[str]] = {}
        for synset, lemmas, above in self._synsets():
            members[synset] = {word_of_form[lemma] for lemma in lemmas if lemma in word_of_form}
            hypernyms[synset] = above
        pairs = []
        for synset, special in members.items():
            if not special:
                continue
            reached = {synset}
            newest = {synset}
            for _ in range(self.distance):
                if not (newest := {above for below in newest for above in hypernyms.get(below, ())} - reached):
                    break
                reached |= newest
            pairs += [(word, general) for word in special for above in reached for general in members.get(above, ())]
        return as_matrix(np.array(pairs, np.int64).reshape(-1, 2), words)

    def _synsets(self) -> Iterator[tuple[str, list[str], list[str]]]:
        for kind, name in _FILES.items():
            if not (path := Path(self.folder, name)).exists():
                continue
            with path.open(encoding="utf-8-sig", errors="replace") as lines:
                for number, line in enumerate(lines, 1):
                    if line[0].isspace():  # the licence
                        continue
                    try:
                        yield parse_synset(line, kind)
                    except ValueError:
                        raise InputError(f"{path}, line {number}: not a WordNet synset", code="bad_wordnet") from None


def parse_synset(line: str, kind: str) -> tuple[str, list[str], list[str]]:
    """A synset's name, its lemmas and the names of its hypernyms. Raises ValueError."""
    offset, _, _, lemma_count, *rest = line.partition("|")[0].split()
    end = 2 * int(lemma_count, 16)
    pointer_count, *pointers = rest[end:]
    if len(pointers) < 4 * int(pointer_count):
        raise ValueError("the line is cut short")
    lemmas = [lemma.lower().partition("(")[0] for lemma in rest[:end:2]]  # an adjective may end in a marker: "(p)"
    places = range(0, 4 * int(pointer_count), 4)
    return kind + offset, lemmas, [pointers[at + 2] + pointers[at + 1] for at in places if pointers[at] in _HYPERNYM]
