"""Words of one general model in those of another. Their vectors share one space, whatever their languages."""

from collections.abc import Iterable
from threading import Lock

import numpy as np
from cachetools import LRUCache

from likewire.methods.general.codec import GeneralCodec
from likewire.model_file.file import ModelFile

CANDIDATES = 32_768  # the words that codes hold most often
LEAST_LIKENESS = 0.4  # with no word this near, it is taken for a name, which is spelled alike in both
_ROWS_AT_ONCE = 256
_MOST_REMEMBERED = 100_000


class NearestWords:
    def __init__(self, model: ModelFile) -> None:
        self._codec = codec = model.derived(GeneralCodec)
        self._words = np.flatnonzero(codec.vocabulary.appeal[: min(CANDIDATES, codec.vocabulary.listed)])
        self._vectors = codec.vectors(self._words)
        self._lengths = np.linalg.norm(self._vectors, axis=1).clip(1)
        self._found: LRUCache[tuple[str, int], str] = LRUCache(_MOST_REMEMBERED)
        self._lock = Lock()

    def to(self, source: ModelFile, phrases: Iterable[str]) -> dict[str, str]:
        """Each phrase of the source's language, word for word in this model's."""
        codec = source.derived(GeneralCodec)
        spelled = {phrase: codec.vocabulary.spelled(phrase) for phrase in phrases}
        listed = {word for pairs in spelled.values() for word, _ in pairs if word < codec.vocabulary.listed}
        with self._lock:
            found = {word: self._found[source.id, word] for word in listed if (source.id, word) in self._found}
        found |= self._search(codec, sorted(listed - found.keys()))
        with self._lock:
            self._found.update(((source.id, word), nearest) for word, nearest in found.items())
        return {phrase: " ".join(found.get(word) or own for word, own in pairs) for phrase, pairs in spelled.items()}

    def _search(self, source: GeneralCodec, words: list[int]) -> dict[int, str]:
        """The products are of small whole numbers, so every machine finds the same."""
        readable = self._codec.vocabulary.readable
        found = {}
        for start in range(0, len(words), _ROWS_AT_ONCE):
            some = words[start : start + _ROWS_AT_ONCE]
            vectors = source.vectors(np.array(some))
            likeness = vectors @ self._vectors.T / self._lengths / np.linalg.norm(vectors, axis=1).clip(1)[:, None]
            for word, row in zip(some, likeness, strict=True):
                best = row.argmax()
                found[word] = readable[self._words[best]] if row[best] >= LEAST_LIKENESS else ""
        return found
