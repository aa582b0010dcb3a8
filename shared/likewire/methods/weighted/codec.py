"""The `weighted` method's codec: two topics with confidences, and the keywords that best stand for the text.

Parts, with a row for each word of the vocabulary: `rarity` (uint8), `classifier` (int8, a column for each topic),
`likeness` (int8) and `vectors` (int8). `list-N` is the keyword list of topic N: a bit for each word, lowest bit first.
Only profiles need `usual` (float16, each word's mean weight in a text) and `background` (codes, end to end).
"""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from likewire.methods.weighted import confidence, keyword_choice
from likewire.methods.weighted.layout import MOST_SLOTS, WeightedLayout
from likewire.methods.weighted.weighing import WeightedBags, weigh
from likewire.model_file.bags import batches, count_words
from likewire.model_file.codec import EMPTY_CODE, Features, refuse_faults
from likewire.model_file.container import damaged
from likewire.model_file.examples import MOST_KEYWORDS
from likewire.model_file.file import ModelFile
from likewire.model_file.ragged import Array, owners, starts_of
from likewire.model_file.resolved import ADDED, NO_TOPIC, Resolved
from likewire.model_file.vocabulary import Denied

MOST_DIMENSIONS = 128
USUAL_STRENGTH = 48  # of a keyword of the greatest rarity, in a code whose vector is of the usual length
SHORT_VECTOR = 0.03  # of the usual squared length, added to every code's, so that a few weak words stay weak


class Prediction(NamedTuple):
    """What the model makes of some texts."""

    chances: Array
    likeness: Array
    directions: Array


class WeightedCodec:
    log_odds = 1.5

    def __init__(self, model: ModelFile) -> None:
        self._model = model
        self._lists: dict[int, Array] = {}
        self.dimensions = model.setting("dimensions", int, 1, MOST_DIMENSIONS)
        self.layout = WeightedLayout(
            len(model.topics),
            model.setting("list_size", int, 1, 0xFFFF),
            model.setting("slots", int, 1, MOST_SLOTS),
            model.setting("low_bits", int, 0, 16),
        )
        self.scales = confidence.Scales(
            model.setting("sharpness", float, 0, 1e9),
            model.setting("foreign", float, -1e9, 1e9),
            model.setting("familiar", float, -1e9, 1e9),
        )
        self._usual_length = model.setting("usual_length", float, 1, 1e9)

    def check(self) -> None:
        model = self._model
        if not self.layout.fits(model.budget) or self.scales.familiar <= self.scales.foreign or model.levels > 2:
            raise damaged("its settings contradict each other")
        if not len(self._table) or not self.rarity.all() or not np.isfinite(self.usual).all():
            raise damaged("its words have no weights")
        for topic in range(len(model.topics)):
            self._list_bits(topic)
        if len(self.background_codes()) < 2 or self.faults(self.background_codes()):
            raise damaged("its background codes are malformed")

    @cached_property
    def rarity(self) -> Array:
        return self._model.array("rarity", "u1", len(self._model.vocabulary)).astype(np.int64)

    @cached_property
    def vectors(self) -> Array:
        return self._model.array("vectors", "i1", len(self.rarity), self.dimensions)

    @cached_property
    def classifier(self) -> Array:
        return self._model.array("classifier", "i1", len(self.rarity), self.layout.topics)

    @cached_property
    def usual(self) -> Array:
        return self._model.array("usual", "<f2", len(self.rarity)).astype(np.float32)

    def background_codes(self) -> list[bytes]:
        part = self._model.part("background")
        size = self.layout.size
        return [part[start : start + size] for start in range(0, len(part), size)]

    def keyword_list(self, topic: int) -> Array:
        """The topic's words, in the order that a code's places refer to."""
        if topic not in self._lists:
            self._lists[topic] = np.flatnonzero(self._list_bits(topic)).astype(np.uint16)
        return self._lists[topic]

    def keywords(self, topic: int) -> Array:
        words = self.keyword_list(topic)
        return words[np.argsort(-self.classifier[words, topic].astype(int), kind="stable")]

    def encode(self, texts: Sequence[str], denied: Denied) -> list[bytes]:
        codes = []
        for batch in batches(texts):
            weighed = weigh(count_words(self._model.vocabulary, batch, denied), self.rarity)
            codes += self.write(weighed, self.read(weighed))
        return codes

    def read(self, texts: WeightedBags) -> Prediction:
        table = self._table
        weights = texts.weights.astype(np.float64)
        topics = self.layout.topics
        sums = np.empty((len(texts.lengths), table.shape[1]))
        for row, (start, end) in enumerate(pairwise(texts.starts.tolist())):
            sums[row] = weights[start:end].dot(table.take(texts.words[start:end], 0).astype(np.float64))
        return Prediction(
            confidence.chances(sums[:, :topics], texts.lengths, self.scales),
            confidence.likeness(sums[:, topics], texts.totals, self.scales),
            sums[:, topics + 1 :],
        )

    def write(self, texts: WeightedBags, reading: Prediction) -> list[bytes]:
        topics, confidences = confidence.best_two(reading.chances, reading.likeness)
        places = self._places(texts, topics[:, 0])
        chosen = keyword_choice.choose(texts, places, reading.directions, self.vectors, self.rarity, self.layout.slots)
        codes = self.layout.write(topics, confidences, chosen)
        return [code if size else EMPTY_CODE for code, size in zip(codes, np.diff(texts.starts).tolist(), strict=True)]

    def examples(self, texts: Sequence[str], denied: Denied) -> list[dict[str, Any]]:
        model = self._model
        found = []
        for batch in batches(texts):
            bags = count_words(model.vocabulary, batch, denied)
            weighed = weigh(bags, self.rarity)
            counts = bags.counts[bags.words < len(self.rarity)]
            topics, confidences = confidence.best_two(*self.read(weighed)[:2])
            for row, (start, end) in enumerate(pairwise(weighed.starts.tolist())):
                kept = start + np.argsort(-weighed.weights[start:end], kind="stable")[:MOST_KEYWORDS]
                keywords = [model.vocabulary.readable[word] for word in weighed.words[kept].tolist()]
                share = math.sqrt(weighed.weights[kept] @ weighed.weights[kept]) / weighed.lengths[row]
                found.append(
                    {
                        "keywords": dict(zip(keywords, counts[kept].tolist(), strict=True)),
                        "topics": [model.topics[topic] for topic in topics[row][confidences[row] > 0] if len(kept)],
                        "share": max(1, int(100 * share + 0.5)),
                    }
                )
        return found

    def faults(self, codes: Sequence[bytes]) -> dict[int, str]:
        return self.layout.faults(codes)

    def resolve(self, codes: Sequence[bytes]) -> Resolved:
        refuse_faults(self.faults(codes))
        rows, found_topics, found_confidences, places = self.layout.read(codes)
        topics = np.full((len(codes), 2), NO_TOPIC, np.int16)
        confidences = np.zeros((len(codes), 2), np.uint8)
        used = places >= 0
        sizes = np.zeros(len(codes), np.int64)
        topics[rows] = found_topics
        confidences[rows] = found_confidences
        sizes[rows] = used.sum(1)
        words = self._all_lists.take((found_topics[:, :1] * self.layout.list_size + places)[used])
        return Resolved(topics, confidences, starts_of(sizes), words, np.zeros(len(words), np.uint8))

    def summed_vectors(self, resolved: Resolved) -> Array:
        """Each code's sum of keyword vectors times rarities. Added keywords have no part in it."""
        from scipy.sparse import csr_array

        rarities = np.where(resolved.marks & ADDED, 0, self.rarity[resolved.words]).astype(np.float32)
        presence = csr_array((rarities, resolved.words, resolved.starts), (len(resolved), len(self.rarity)))
        sums: Array = presence @ self._float_vectors  # under 2**24, so exact
        return sums

    def features(self, resolved: Resolved) -> Features:
        sums = self.summed_vectors(resolved)
        squares = np.einsum("cd,cd->c", sums, sums, dtype=np.float64)
        lengths = np.sqrt(squares + SHORT_VECTOR * self._usual_length**2)
        scales = (USUAL_STRENGTH * self._usual_length / self.rarity[-1] / lengths)[owners(resolved.starts)]
        strengths = np.minimum(self.rarity[resolved.words] * scales + 0.5, 255).astype(np.uint8)
        return Features(strengths, np.rint(sums * (127 / lengths).astype(np.float32)[:, None]).astype(np.int8))

    @cached_property
    def _table(self) -> Array:
        """All that a text's words add up to, side by side, so that one look-up fetches it."""
        return np.hstack([self.classifier, self._model.array("likeness", "i1", len(self.rarity), 1), self.vectors])

    @cached_property
    def _float_vectors(self) -> Array:
        return self.vectors.astype(np.float32)

    @cached_property
    def _all_lists(self) -> Array:
        lists = [np.flatnonzero(self._list_bits(topic)).astype(np.uint16) for topic in range(self.layout.topics)]
        return np.concatenate(lists)

    def _list_bits(self, topic: int) -> Array:
        words = len(self.rarity)
        bits = np.unpackbits(self._model.array(f"list-{topic}", "u1", -(-words // 8)), count=words, bitorder="little")
        if np.count_nonzero(bits) != self.layout.list_size:
            raise damaged(f"its keyword list {topic} has the wrong length")
        return bits.view(bool)

    def _places(self, texts: WeightedBags, topics: Array) -> Array:
        """Each word's place in the list of its text's topic, or -1."""
        places = np.empty(len(texts.words), np.int64)
        words = texts.words.astype(np.uint16)
        listed = np.empty_like(words)
        for topic, (start, end) in zip(topics.tolist(), pairwise(texts.starts.tolist()), strict=True):
            keywords = self.keyword_list(topic)
            places[start:end] = found = keywords.searchsorted(words[start:end])
            listed[start:end] = keywords.take(found, mode="clip")
        return np.where(listed == words, places, -1)
