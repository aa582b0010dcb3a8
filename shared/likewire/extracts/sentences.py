"""Key sentences, picked by a network that has learnt what a lead sentence is like but not where it stands."""

from collections.abc import Callable, Iterable

import numpy as np

from likewire import limits
from likewire.extracts.arrays import Flags, Floats, ranks_within
from likewire.extracts.collection import Collection
from likewire.extracts.network import Network, shipped
from likewire.extracts.sentence_features import sentence_features
from likewire.text.stems import stemmer
from likewire.text.tokens import tokens

FEWEST_WORDS = 4
MOST_CHARACTERS = 500
PREVIEW_READS = 100_000  # characters from the start of the text
_STOPS = tuple(".!?。！？।؟")
_CLOSERS = "\"'”’»)]」』）"
_ELLIPSIS = "…"


def is_prose(collection: Collection) -> Flags:
    """Which sentences read as such, unlike headings, captions and tables."""
    whole = [len(own) <= MOST_CHARACTERS and own.rstrip(_CLOSERS).endswith(_STOPS) for own in collection.sentences]
    return np.asarray(np.logical_and(whole, np.diff(collection.sentence_starts) >= FEWEST_WORDS))


def sentence_scores(collection: Collection, network: Network | None = None) -> Floats:
    network = network or shipped("sentences", "lead")
    return network.scores(sentence_features(collection)) if collection.sentences else np.zeros(0)


def sentence_extracts(collection: Collection, size: int = 1, network: Network | None = None) -> list[list[str]]:
    """At most `size` sentences for each document, best first. Prose goes before whatever else the text holds."""
    ranks = ranks_within(collection.document_of, is_prose(collection).astype(int), sentence_scores(collection, network))
    extracts: list[list[str]] = [[] for _ in range(len(collection))]
    for sentence in np.argsort(ranks, kind="stable")[: (ranks < size).sum()]:
        extracts[collection.document_of[sentence]].append(collection.sentences[sentence])
    return extracts


def key_sentence(
    text: str, language: str = "en", deny: Iterable[str] = (), unfit: Callable[[str], bool] = lambda sentence: False
) -> str:
    """One text's best sentence with no form of a denied word, and not `unfit`, cut to fit a preview. Or else empty."""
    stems = stemmer(language)
    denied = set(stems([token for word in deny for token in tokens(word)]))
    collection = Collection.of([text[:PREVIEW_READS]], language)
    for sentence in sentence_extracts(collection, len(collection.sentences))[0]:
        if denied.isdisjoint(stems(tokens(sentence))) and not unfit(sentence):
            return _fitted(sentence)
    return ""


def _fitted(sentence: str) -> str:
    data = sentence.encode(errors="replace")
    if len(data) <= limits.PREVIEW_BYTES.most:
        return data.decode()
    return limits.clip(sentence, limits.PREVIEW_BYTES.most - len(_ELLIPSIS.encode())) + _ELLIPSIS
