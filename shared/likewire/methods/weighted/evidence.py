"""What a group of examples says about an interest: several ways to score a code, and traits that say which to trust."""

import math
from typing import NamedTuple

import numpy as np

from likewire.methods.weighted.background import Background, CodeFeatures
from likewire.methods.weighted.codec import WeightedCodec
from likewire.methods.weighted.examples import ExampleFeatures
from likewire.model_file.file import ModelFile
from likewire.model_file.ragged import Array

OWN_WORDS = 300
NEAREST = 30
_USUAL_SHARE = 0.3
_WORD_FLOOR = 0.004
_VECTOR_FLOOR = 0.02
_TOPIC_SCALE = 4  # brings the topic clues to about the size of the others

WORD_CLUES = ("shared words", "all words")
VECTOR_CLUES = ("mean vector", "related words", "apart from on-topic codes", "nearest codes", "on-topic codes")
TOPIC_CLUES = ("mean topics", "agreed topic", "any topic")
CLUES = (*WORD_CLUES, *VECTOR_CLUES, *TOPIC_CLUES)
TRAITS = (
    "always",
    "narrow by vector",
    "narrow by words",
    "sure of topic",
    "agreed on topic",
    "like the training documents",
    "few examples",
    "rare topic",
    "far from the centre",
    "sure of on-topic codes",
)


class Weights(NamedTuple):
    """A linear scorer of codes."""

    words: Array  # one for each word of the vocabulary
    vector: Array
    topics: Array

    def scores(self, codes: CodeFeatures) -> Array:
        scores: Array = codes.words @ self.words + codes.vectors @ self.vector + codes.topics @ self.topics
        return scores


class Evidence(NamedTuple):
    """The scorers named in CLUES, a row each. Those over words and vectors have a spread of 1 on the background."""

    support: Array  # the words that the columns of `words` stand for
    words: Array
    vectors: Array
    topics: Array
    traits: Array
    topic_overlap: Array  # how far each background code shares the examples' topics; adds up to 1
    baseline: Array  # `clues` of the background

    def mixed(self, shares: Array, vocabulary_size: int) -> Weights:
        by_words, by_vectors, by_topics = np.split(shares, [len(WORD_CLUES), -len(TOPIC_CLUES)])
        words = np.zeros(vocabulary_size, np.float32)
        words[self.support] = by_words @ self.words
        return Weights(words, by_vectors @ self.vectors, by_topics @ self.topics)

    def clues(self, codes: CodeFeatures) -> Array:
        """Each code's score by each scorer."""
        words = np.zeros((codes.words.shape[1], len(self.words)), np.float32)
        words[self.support] = self.words.T
        return np.hstack([codes.words @ words, codes.vectors @ self.vectors.T, codes.topics @ self.topics.T])


def own_words(model: ModelFile, examples: ExampleFeatures) -> Array:
    """How much more each word weighs in the examples than in texts at large, rare words counting more."""
    mean = _word_means(examples, examples.words.data)
    excess: Array = (mean - model.derived(WeightedCodec).usual) * model.derived(Background).emphasis
    return excess


def strongest(weights: Array, count: int) -> Array:
    """The weights with all but the `count` furthest from zero set to zero."""
    if np.count_nonzero(weights) <= count:
        return weights
    sizes = np.abs(weights)
    return np.where(sizes > np.partition(sizes, -count - 1)[-count - 1], weights, np.float32(0))


def gather_evidence(model: ModelFile, examples: ExampleFeatures) -> Evidence:
    background = model.derived(Background)
    count = len(examples.vectors)
    baseline = background.codes
    mean_topics = examples.chances.mean(0)
    mean_vector = examples.vectors.mean(0)
    by_topics = baseline.topics @ mean_topics
    topic_overlap = (by_topics**2 + 1e-9).astype(np.float32)
    topic_overlap /= topic_overlap.sum()

    excess = own_words(model, examples)
    by_words = baseline.words @ excess
    by_vector = baseline.vectors @ mean_vector
    own = examples.codes
    usual = model.derived(WeightedCodec).usual * background.emphasis
    own_by_words = (own.words * examples.words) @ background.emphasis - own.words @ usual
    traits = [
        1.0,
        _narrowness(own.vectors @ mean_vector, (own.vectors * examples.vectors).sum(1), by_vector, topic_overlap),
        _narrowness(own.words @ excess, own_by_words, by_words, topic_overlap),
        examples.chances.max(1).mean(),
        mean_topics.max(),
        examples.likeness.mean(),
        1 / count,
        math.log(len(topic_overlap) * (topic_overlap @ topic_overlap)),
        np.linalg.norm(mean_vector),
        topic_overlap @ background.sureness,
    ]

    support, words = _word_clues(model, examples, excess)
    vectors = _vector_clues(background, examples, topic_overlap, _standard(by_words) + 2 * by_topics)
    topics = _topic_clues(background, examples)
    clues = Evidence(support, words, vectors, topics, np.array(traits), topic_overlap, topic_overlap).clues(baseline)
    scaled = len(words) + len(vectors)
    # A small background may not vary along a clue at all, and then the clue's own size stands in.
    sizes = [_WORD_FLOOR * np.linalg.norm(words, axis=1), _VECTOR_FLOOR * np.linalg.norm(vectors, axis=1)]
    floors = np.concatenate(sizes) + 1e-3
    spreads = np.maximum(clues[:, :scaled].std(0), floors).astype(np.float32)
    clues[:, :scaled] /= spreads
    words, vectors = words / spreads[: len(words), None], vectors / spreads[len(words) :, None]
    return Evidence(support, words, vectors, topics, np.array(traits), topic_overlap, clues)


def _word_clues(model: ModelFile, examples: ExampleFeatures, excess: Array) -> tuple[Array, Array]:
    """One clue favours the words that many examples share; the other gives even a word of one example a say."""
    emphasis = model.derived(Background).emphasis
    usual = model.derived(WeightedCodec).usual
    seen = np.flatnonzero(roots := _word_means(examples, np.sqrt(examples.words.data)))
    shared = (roots[seen] ** 2 - _USUAL_SHARE * usual[seen]) * emphasis[seen]
    spread = np.sqrt(excess[seen].clip(0)) * emphasis[seen]
    clues = np.array([strongest(shared.clip(0), OWN_WORDS), strongest(spread, 2 * OWN_WORDS)])
    used = clues.any(0)
    return seen[used], clues[:, used]


def _vector_clues(background: Background, examples: ExampleFeatures, topic_overlap: Array, closeness: Array) -> Array:
    baseline = background.codes.vectors
    mean = examples.vectors.mean(0)
    # Directions in which the background varies, or the examples disagree, say less.
    scatter = examples.vectors - mean
    related = np.linalg.solve(background.spread + background.damping + scatter.T @ scatter / (2 * len(scatter)), mean)

    on_topic_centre = topic_overlap @ baseline
    on_topic = np.flatnonzero(topic_overlap > 0.1 / len(topic_overlap))
    on_topic_scatter = (baseline[on_topic] - on_topic_centre) * np.sqrt(topic_overlap[on_topic, None])
    apart = np.linalg.solve(
        on_topic_scatter.T @ on_topic_scatter + background.damping, mean + background.centre - on_topic_centre
    )

    neighbours = max(1, min(NEAREST, len(baseline) // 30))
    nearest = np.argpartition(-closeness - _standard(baseline @ related.astype(np.float32)), neighbours - 1)[
        :neighbours
    ]
    centres = np.array([baseline[nearest].mean(0), on_topic_centre]) - background.centre
    return np.array([mean, related, apart, *centres], np.float32)


def _topic_clues(background: Background, examples: ExampleFeatures) -> Array:
    trusted = (examples.chances * (examples.likeness[:, None] + 0.05)).mean(0)
    # Each example has a say, so a topic that all find possible beats one that a few find certain.
    votes = math.sqrt(len(examples.chances)) * np.log(examples.chances + 0.1 * background.prior).mean(0)
    agreed = np.exp(votes - votes.max())
    return _TOPIC_SCALE * np.array([trusted, agreed / agreed.sum(), np.ones_like(agreed)], np.float32)


def _word_means(examples: ExampleFeatures, values: Array) -> Array:
    sums = np.bincount(examples.words.indices, values, examples.words.shape[1])
    return sums.astype(np.float32) / len(examples.vectors)


def _standard(scores: Array) -> Array:
    scaled: Array = scores / (scores.std() + 1e-9)
    return scaled


def _narrowness(by_all: Array, by_self: Array, baseline: Array, topic_overlap: Array) -> float:
    """How far the examples score each other above the background codes of their topics, in those codes' spread."""
    count = len(by_all)
    if count == 1:
        return 0.0
    mutual = (count * by_all - by_self).mean() / (count - 1)
    usual = topic_overlap @ baseline
    spread = math.sqrt(topic_overlap @ (baseline - usual) ** 2) + 0.1 * baseline.std() + 1e-9
    return (1 - 1 / count) * math.asinh((mutual - usual) / spread)
