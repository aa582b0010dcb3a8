"""A corpus as counted words, and the vocabulary that comes of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from likewire.errors import InputError
from likewire.methods.weighted.weighing import WeightedBags, weigh
from likewire.model_file.bags import MOST_COUNT, Bags, batches, count_tokens
from likewire.model_file.ragged import Array, starts_of
from likewire.model_file.vocabulary import UNKNOWN, Vocabulary
from likewire.progress import Progress, silent
from likewire.text.stems import stemmer

FEWEST_DOCUMENTS = 3  # every device gets the model, so it must not show what only one or two documents say
TINY_CHARACTERS = 200_000  # a corpus under this has too few words to spare any


class CorpusCounts(NamedTuple):
    vocabulary: bytes
    rarity: Array
    texts: WeightedBags  # exactly as a model with this vocabulary weighs them


def fewest_documents(texts: Sequence[str]) -> int:
    """How many documents must have a word for a model to hold it."""
    return 1 if sum(map(len, texts)) < TINY_CHARACTERS else FEWEST_DOCUMENTS


def count_corpus(texts: Sequence[str], language: str, most_words: int, progress: Progress = silent) -> CorpusCounts:
    forms, counts = _count_forms(texts, progress)
    floor = fewest_documents(texts)
    form_documents = np.bincount(counts.indices, minlength=len(forms))
    numbers: dict[str, int] = {}
    stem_of = np.array([numbers.setdefault(stem, len(numbers)) for stem in stemmer(language)(forms)], np.int64)
    stems = list(numbers)
    documents = np.bincount(_merged(counts, stem_of).indices, minlength=len(stems))
    kept = sorted(np.flatnonzero(documents >= floor).tolist(), key=lambda stem: (-documents[stem], stems[stem]))
    if not kept:
        raise InputError("the training documents have no words in common", code="no_known_words")

    written: dict[int, list[str]] = {stem: [] for stem in kept[:most_words]}
    for form in np.argsort(-form_documents, kind="stable")[: np.count_nonzero(form_documents >= floor)].tolist():
        if stem_of[form] in written:
            written[stem_of[form]].append(forms[form])
    # The stem itself is what a form that training never saw is most likely to be cut down to.
    taken = {form for own in written.values() for form in own}
    for stem, own in written.items():
        if stems[stem] not in taken and stems[stem].split() == [stems[stem]]:
            own.append(stems[stem])
    written = {stem: own for stem, own in written.items() if own}

    part = Vocabulary.write(written.values())
    rarity = np.rint(16 * np.log((len(texts) + 1) / (documents[list(written)] + 0.5))).clip(1, 255).astype(np.int64)
    words = np.array(list(map(Vocabulary(part).find, forms)), np.int64)
    merged = _merged(counts, np.where(words == UNKNOWN, len(written) + np.arange(len(forms)), words))
    bags = Bags(merged.indptr.astype(np.int64), merged.indices, np.minimum(merged.data, MOST_COUNT))
    return CorpusCounts(part, rarity, weigh(bags, rarity))


def _count_forms(texts: Sequence[str], progress: Progress) -> tuple[list[str], csr_array]:
    numbers: dict[str, int] = {}
    sizes = []
    forms = []
    counts = []
    done = 0
    for batch in batches(texts):
        bags = count_tokens(batch, numbers, lambda form: numbers.setdefault(form, len(numbers)))
        sizes.append(np.diff(bags.starts))
        forms.append(bags.words.astype(np.int32))
        counts.append(bags.counts.astype(np.int32))
        progress("Counting words", done := done + len(batch), len(texts))
    columns = (np.concatenate(counts), np.concatenate(forms), starts_of(np.concatenate(sizes)))
    return list(numbers), csr_array(columns, (len(texts), max(len(numbers), 1)))


def _merged(counts: csr_array, targets: Array) -> csr_array:
    """The counts with each column added into its target column."""
    columns = (counts.data.copy(), targets[counts.indices], counts.indptr.copy())
    merged = csr_array(columns, (counts.shape[0], int(targets.max(initial=0)) + 1))
    merged.sum_duplicates()
    return merged
