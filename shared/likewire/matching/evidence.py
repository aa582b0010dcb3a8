"""What a group of examples says about an interest: several ways to score a code, and traits that say which to trust."""

import math
from typing import NamedTuple

import numpy as np

from likewire.matching.background import Codes, background_of, weighted_codec
from likewire.matching.study import Study
from likewire.model.model import Model
from likewire.model.ragged import Array

OWN_WORDS = 300
NEAREST = 30

CLUES = ("own words", "related words", "nearest codes", "kindred codes", "mean topics", "agreed topic", "any topic")
TRAITS = ("always", "narrow by vector", "narrow by words", "sure of topic")


class Weights(NamedTuple):
    """A linear scorer of codes."""

    words: Array  # one for each word of the vocabulary
    vector: Array
    topics: Array

    def scores(self, codes: Codes) -> Array:
        scores: Array = codes.words @ self.words + codes.vectors @ self.vector + codes.topics @ self.topics
        return scores


class Evidence(NamedTuple):
    """The scorers named in CLUES, in that order: one over words, then those over vectors, then those over topics."""

    words: Array
    vectors: Array
    topics: Array
    traits: Array
    kin: Array  # how far each background code shares the examples' topics; adds up to 1

    def mixed(self, mix: Array) -> Weights:
        by_words, by_vectors, by_topics = np.split(mix.astype(np.float32), [1, 1 + len(self.vectors)])
        return Weights(by_words * self.words, by_vectors @ self.vectors, by_topics @ self.topics)

    def clues(self, codes: Codes) -> Array:
        """Each code's score by each scorer."""
        return np.column_stack([codes.words @ self.words, codes.vectors @ self.vectors.T, codes.topics @ self.topics.T])


def own_words(model: Model, examples: Study) -> Array:
    """How much more each word weighs in the examples than in texts at large, rare words counting more."""
    mean = np.bincount(examples.words.indices, examples.words.data, examples.words.shape[1]) / len(examples.vectors)
    excess: Array = (mean.astype(np.float32) - weighted_codec(model).usual) * background_of(model).emphasis
    return excess


def strongest(weights: Array, count: int) -> Array:
    """The weights with all but the `count` furthest from zero set to zero."""
    if len(weights) <= count:
        return weights
    sizes = np.abs(weights)
    return np.where(sizes > np.partition(sizes, -count - 1)[-count - 1], weights, np.float32(0))


def gather_evidence(model: Model, examples: Study) -> Evidence:
    background, count = background_of(model), len(examples.vectors)
    crowd, mean_topics, mean_vector = background.codes, examples.chances.mean(0), examples.vectors.mean(0)
    by_topics = crowd.topics @ mean_topics
    kin = (by_topics**2 + 1e-9).astype(np.float32)
    kin /= kin.sum()

    words = own_words(model, examples)
    by_words, related = crowd.words @ words, mean_vector @ background.whitening
    closeness = _standard(by_words) + _standard(crowd.vectors @ related) + 2 * by_topics
    neighbours = max(1, min(NEAREST, len(kin) // 30))
    nearest = np.argpartition(-closeness, neighbours - 1)[:neighbours]
    vectors = np.array(
        [related, *(np.array([crowd.vectors[nearest].mean(0), kin @ crowd.vectors]) - background.centre)]
    )
    vectors /= (vectors @ crowd.vectors.T).std(1, keepdims=True) + 1e-6

    # Each example has a say, so a topic that all find possible beats one that a few find certain.
    votes = math.sqrt(count) * np.log(examples.chances + 0.1 * background.prior).mean(0)
    agreed = np.exp(votes - votes.max())
    topics = 4 * np.array([mean_topics, agreed / agreed.sum(), np.ones_like(agreed)], np.float32)

    own, usual = examples.codes, weighted_codec(model).usual * background.emphasis
    own_by_words = (own.words * examples.words) @ background.emphasis - own.words @ usual
    traits = [
        1.0,
        _narrowness(
            own.vectors @ mean_vector, (own.vectors * examples.vectors).sum(1), crowd.vectors @ mean_vector, kin
        ),
        _narrowness(own.words @ words, own_by_words, by_words, kin),
        examples.chances.max(1).mean(),
    ]
    words = strongest(words / (by_words.std() + 1e-6), OWN_WORDS)
    return Evidence(words, vectors, topics, np.array(traits), kin)


def _standard(scores: Array) -> Array:
    scaled: Array = scores / (scores.std() + 1e-9)
    return scaled


def _narrowness(by_all: Array, by_self: Array, crowd: Array, kin: Array) -> float:
    """How far the examples score each other above the background codes of their topics, in those codes' spread."""
    count = len(by_all)
    if count == 1:
        return 0.0
    mutual, usual = (count * by_all - by_self).mean() / (count - 1), kin @ crowd
    spread = math.sqrt(kin @ (crowd - usual) ** 2) + 0.1 * crowd.std() + 1e-9
    return (1 - 1 / count) * math.asinh((mutual - usual) / spread)
