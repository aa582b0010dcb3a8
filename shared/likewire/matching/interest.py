"""An interest: small whole-number weights, so that every way of scoring it gives the same result.

A code's points at cascade level L are the sum of
- each of its topics' confidence times the interest's weight for that topic,
- the product of its vector and the interest's, and
- each keyword's strength times the interest's weight for that word, over the keywords of levels up to L. Added
  keywords count only if `extend` is set.

Levels are tried in order, one for each threshold. The code matches at the first level where its points reach the
threshold, and, if the interest is `gated`, that level's topic is one of `allowed`. The search stops early, with no
match, after a level whose topic is not allowed and that has `exclusion` or more keywords of its own (0 never stops it).
A code with no topic at all matches nothing.

The bounds below keep every sum within 32 bits, and an interest within 4 KB.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from likewire import limits
from likewire.errors import InputError
from likewire.model_file.examples import check_example, is_name
from likewire.model_file.ragged import Array
from likewire.model_file.stream import Stream

MOST_WORDS = 768
MOST_TOPICS = 128
MOST_WORD_WEIGHT = 2047
MOST_TOPIC_WEIGHT = 16_383
MOST_VECTOR_WEIGHT = 127
MOST_THRESHOLD = 1 << 30
MOST_SHOWN = 50


@dataclass(frozen=True, slots=True, eq=False)
class Interest:
    words: Array  # rising
    word_weights: Array  # int16
    thresholds: tuple[int, ...]
    allowed: Array  # int16 topics, rising
    gated: bool = False
    exclusion: int = 0
    extend: bool = False
    vector: Array = field(default_factory=lambda: np.zeros(0, np.int8))
    topics: Array = field(default_factory=lambda: np.zeros(0, np.int16))  # rising
    topic_weights: Array = field(default_factory=lambda: np.zeros(0, np.int16))
    other_topics_weight: int = 0  # of each topic that is not in `topics`
    unit: float = 1.0  # a score is (points - threshold) * unit + offset
    offset: float = 0.0
    name: str = ""
    keywords: tuple[str, ...] = ()  # readable, weightiest first; at most MOST_SHOWN
    size: int = 0  # how many examples it was made from
    sample: tuple[Mapping[str, Any], ...] = ()  # some of them, from which it is made again for another model
    # Not stored. How reasons spell the hashed words that its examples have; a word spelled "" is never shown.
    spellings: Mapping[int, str] = field(default_factory=dict)

    def description(self) -> dict[str, Any]:
        """What is stored of it where it is made anew for each stream."""
        return {"name": self.name, "keywords": list(self.keywords), "size": self.size, "sample": list(self.sample)}

    def to_dict(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.__slots__ if name != "spellings"}
        return {
            name: value.tolist() if isinstance(value, np.ndarray) else list(value) if type(value) is tuple else value
            for name, value in values.items()
        }

    @staticmethod
    def from_dict(data: Mapping[str, Any], stream: Stream) -> "Interest":
        """An interest that was made with the model of this stream. Nothing in `data` is trusted."""
        model = stream.model
        last_word = len(model.vocabulary) - 1
        last_topic = len(model.topics) - 1
        words = _rising(data, "words", last_word, MOST_WORDS).astype(np.uint16)
        topics = _rising(data, "topics", last_topic, MOST_TOPICS).astype(np.int16)
        thresholds = _numbers(data, "thresholds", -MOST_THRESHOLD, MOST_THRESHOLD, range(1, model.levels + 1))
        keywords = data.get("keywords")
        if not isinstance(keywords, list) or len(keywords) > MOST_SHOWN or not all(map(is_name, keywords)):
            raise malformed("keywords")
        if not isinstance(data.get("gated"), bool) or not isinstance(data.get("extend"), bool):
            raise malformed("gated or extend")
        name, size, sample = described(data)
        return Interest(
            words=words,
            word_weights=_weights(data, "word_weights", MOST_WORD_WEIGHT, len(words)).astype(np.int16),
            thresholds=tuple(thresholds.tolist()),
            allowed=_rising(data, "allowed", last_topic, MOST_TOPICS).astype(np.int16),
            gated=data["gated"],
            exclusion=_whole(data, "exclusion", 0, 255),
            extend=data["extend"],
            vector=_weights(data, "vector", MOST_VECTOR_WEIGHT, stream.dimensions).astype(np.int8),
            topics=topics,
            topic_weights=_weights(data, "topic_weights", MOST_TOPIC_WEIGHT, len(topics)).astype(np.int16),
            other_topics_weight=_whole(data, "other_topics_weight", -MOST_TOPIC_WEIGHT, MOST_TOPIC_WEIGHT),
            unit=_real(data, "unit", 1e-9, 1e3),
            offset=_real(data, "offset", -1e3, 1e3),
            name=name,
            keywords=tuple(keywords),
            size=size,
            sample=sample,
        )


def widened(words: Array, weights: Array, more: ArrayLike) -> tuple[Array, Array]:
    """The rising words and their weights, with those of `more` that they lack at a weight of 0."""
    every = np.union1d(words, more)
    spread = np.zeros(len(every))
    spread[every.searchsorted(words)] = weights
    return every, spread


def strongest(weights: Array, most: int) -> Array:
    """The rising places of the weights that are furthest from 0. The earlier wins a tie."""
    if len(weights) <= most:
        return np.arange(len(weights))
    return np.sort(np.argsort(-np.abs(weights), kind="stable")[:most])


def finest_unit(word_weights: Array, vector: Array, topic_weights: Array) -> float:
    """The least score that a point can stand for, with every weight within its bound."""
    bounded = (word_weights, MOST_WORD_WEIGHT), (vector, MOST_VECTOR_WEIGHT), (topic_weights, MOST_TOPIC_WEIGHT)
    return max(*(float(np.abs(weights).max(initial=0)) / most for weights, most in bounded), 1e-6)


def in_points(thresholds: Sequence[float], unit: float) -> tuple[int, ...]:
    return tuple(max(-MOST_THRESHOLD, min(MOST_THRESHOLD, round(threshold / unit))) for threshold in thresholds)


def rounded(base: Interest, words: Array, word_weights: Array, vector: Array, thresholds: Sequence[float]) -> Interest:
    """`base` with these weights, which are in units of score. The words rise. Its topics keep their worth."""
    kept = strongest(word_weights, MOST_WORDS)
    word_weights = word_weights[kept]
    topic_weights = np.append(base.topic_weights, base.other_topics_weight) * base.unit
    unit = finest_unit(word_weights, vector, topic_weights)
    topic_weights = np.rint(topic_weights / unit).astype(np.int16)
    word_weights = np.where(word_weights > 0, np.maximum(word_weights, unit), word_weights)  # so that reasons name it
    return replace(
        base,
        words=words[kept].astype(np.uint32),
        word_weights=np.rint(word_weights / unit).astype(np.int16),
        vector=np.rint(vector / unit).astype(np.int8),
        topic_weights=topic_weights[:-1],
        other_topics_weight=int(topic_weights[-1]),
        thresholds=in_points(thresholds, unit),
        unit=unit,
    )


def described(data: Mapping[str, Any]) -> tuple[str, int, tuple[Mapping[str, Any], ...]]:
    """The name, size and sample of a stored interest: the part of it that holds under any model."""
    if not is_name(data.get("name")):
        raise malformed("name")
    return data["name"], _whole(data, "size", 0, limits.EXAMPLES.most), checked_sample(data, "sample")


def checked_sample(data: Mapping[str, Any], key: str) -> tuple[Mapping[str, Any], ...]:
    if not isinstance(sample := data.get(key), list):
        raise malformed(key)
    limits.EXAMPLES.check(len(sample))
    return tuple(map(check_example, sample))


def malformed(key: str) -> InputError:
    return InputError(f"the profile is malformed: {key} is missing or wrong", code="malformed_profile")


def _whole(data: Mapping[str, Any], key: str, least: int, most: int) -> int:
    if type(value := data.get(key)) is not int or not least <= value <= most:
        raise malformed(key)
    return value


def _real(data: Mapping[str, Any], key: str, least: float, most: float) -> float:
    if not isinstance(value := data.get(key), int | float) or not least <= value <= most:
        raise malformed(key)
    return float(value)


def _numbers(data: Mapping[str, Any], key: str, least: int, most: int, sizes: range) -> Array:
    values = data.get(key)
    if not isinstance(values, list) or len(values) not in sizes or not set(map(type, values)) <= {int}:
        raise malformed(key)
    if values and not least <= min(values) <= max(values) <= most:
        raise malformed(key)
    return np.array(values, np.int64)


def _weights(data: Mapping[str, Any], key: str, most: int, size: int) -> Array:
    return _numbers(data, key, -most, most, range(size, size + 1))


def _rising(data: Mapping[str, Any], key: str, last: int, most_size: int) -> Array:
    values = _numbers(data, key, 0, last, range(most_size + 1))
    if (values[1:] <= values[:-1]).any():
        raise malformed(key)
    return values
