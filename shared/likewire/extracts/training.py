"""Trains the word and sentence networks.

The `lead` target is a document's first sentence of prose, or its words. The `category` target is how much commoner
a word is in the document's category than outside it, and needs labels.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from likewire.errors import InputError
from likewire.extracts.arrays import Flags, Floats, Ints, counts_by, ranks_within, rows_of, values_at
from likewire.extracts.collection import Collection
from likewire.extracts.network import Features, Network
from likewire.extracts.sentence_features import sentence_features
from likewire.extracts.sentences import is_prose
from likewire.extracts.word_features import word_features
from likewire.progress import Progress, silent
from likewire.text.document import Document

WORD_LAYERS = (32, 16)
SENTENCE_LAYERS = (24,)
MOST_WORD_ROWS = 200_000
# A network also meets small collections and lone texts, so it learns from some: their size, and documents in all.
SMALL_COLLECTIONS = {1: 1000, 20: 400}
CUT_CHARACTERS = (500, 4000)  # and short texts, so every second one is cut to a length in this range


def train_sentences(texts: Sequence[str], language: str = "en", progress: Progress = silent) -> Network:
    features = []
    targets = []
    for collection, _ in _collections(texts, language, progress):
        if (prose := is_prose(collection)).any():
            features.append({name: values[prose] for name, values in sentence_features(collection).items()})
            targets.append(lead_sentences(collection)[prose].astype(float))
    return _fit("sentences", features, targets, SENTENCE_LAYERS, progress)


def word_training_set(documents: Sequence[Document], target: str | None) -> tuple[list[str], list[str] | None]:
    """The texts and labels for `train_words`. By default the target is `category` if any document has a label."""
    labels = [document.label for document in documents if document.label]
    if target == "lead" or not (target or labels):
        return [document.text for document in documents], None
    return [document.text for document in documents if document.label], labels


def train_words(
    texts: Sequence[str], labels: Sequence[str] | None = None, language: str = "en", progress: Progress = silent
) -> Network:
    """Towards the `category` target if there are labels, else towards `lead`."""
    if labels is not None and len(set(labels)) < 2:
        raise InputError("the category target needs documents with at least two labels", code="small_corpus")
    features = []
    targets = []
    rng = np.random.default_rng(0)
    for collection, documents in _collections(texts, language, progress):
        if len(documents) == len(texts):
            whole = collection
            number = {stem: word for word, stem in enumerate(collection.stems)}
            wanted = lead_words(whole).astype(float) if labels is None else category_marks(whole, labels)
            table = whole.table(wanted)
        words = np.array([number.get(stem, -1) for stem in collection.stems], np.int64)[collection.counts.indices]
        sampled = (rng.random(len(words)) * whole.counts.nnz < MOST_WORD_ROWS) & (words >= 0)
        targets.append(values_at(table, documents[rows_of(collection.counts)[sampled]], words[sampled]))
        for batch in word_features(collection):
            own, sampled = np.split(sampled, [len(batch["tf"])])
            features.append({name: values[own] for name, values in batch.items()})
    return _fit("words", features, targets, WORD_LAYERS, progress)


def lead_sentences(collection: Collection) -> Flags:
    prose = is_prose(collection)
    return np.asarray(prose & (ranks_within(collection.document_of, prose.astype(int)) == 0))


def lead_words(collection: Collection) -> Flags:
    """For each entry of `counts`, whether the document's lead sentence holds the word."""
    leading = lead_sentences(collection)[collection.sentence_at]
    found = np.zeros(collection.counts.nnz, bool)
    found[collection.entries(collection.document_at[leading], collection.words[leading])] = True
    return found


def category_marks(collection: Collection, labels: Sequence[str]) -> Floats:
    """For each entry of `counts`: the share of the category's other documents that hold the word, less the rest's."""
    _, category, sizes = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
    own = category[rows_of(collection.counts)]
    words = collection.counts.indices
    inside = values_at(counts_by(own, words, (len(sizes), len(collection.stems))), own, words)
    outside = collection.spread[words] - inside
    return np.asarray((inside - 1) / (sizes[own] - 1).clip(1) - outside / (len(collection) - sizes[own]).clip(1))


def joined(batches: Iterable[Features]) -> dict[str, Floats]:
    parts = list(batches)
    return {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}


def _collections(texts: Sequence[str], language: str, progress: Progress) -> Iterator[tuple[Collection, Ints]]:
    """The whole collection and then small ones, each with its documents' places in the whole."""
    rng = np.random.default_rng(0)
    cuts = np.geomspace(*CUT_CHARACTERS).astype(int)
    texts = [text[: rng.choice(cuts)] if place % 2 else text for place, text in enumerate(texts)]
    yield Collection.of(texts, language, progress), np.arange(len(texts))
    small = [
        documents
        for size, most in SMALL_COLLECTIONS.items()
        for documents in rng.permutation(len(texts))[: min(most, len(texts) // 2) // size * size].reshape(-1, size)
    ]
    for done, documents in enumerate(small, 1):
        progress("Measuring features", done, len(small))
        yield Collection.of([texts[place] for place in documents], language), documents


def _fit(
    unit: str, features: Sequence[Features], targets: list[Floats], layers: tuple[int, ...], progress: Progress
) -> Network:
    progress("Training the network", 0, 0)
    return Network.fit(unit, joined(features), np.concatenate([np.zeros(0), *targets]), layers)
