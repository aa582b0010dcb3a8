"""A weighted model's background codes as real numbers: what a stream looks like, for measuring interests against."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from likewire.methods.weighted.codec import USUAL_STRENGTH, WeightedCodec
from likewire.methods.weighted.weighing import WeightedBags
from likewire.model_file.file import ModelFile
from likewire.model_file.ragged import Array, owners
from likewire.model_file.resolved import FULL_CONFIDENCE, Resolved

# The whole number that stands for 1 in each kind of feature.
WORD_SCALE = USUAL_STRENGTH
VECTOR_SCALE = 127
TOPIC_SCALE = FULL_CONFIDENCE
DAMPING = 0.25


class CodeFeatures(NamedTuple):
    """A row for each code."""

    words: csr_array
    vectors: Array
    topics: csr_array
    first_topics: Array

    @staticmethod
    def of(model: ModelFile, resolved: Resolved) -> "CodeFeatures":
        strengths, vectors = model.derived(WeightedCodec).features(resolved)
        count = len(resolved)
        confidences = resolved.confidences.ravel() / np.float32(TOPIC_SCALE)
        return CodeFeatures(
            csr_array(
                (strengths / np.float32(WORD_SCALE), resolved.words, resolved.starts), (count, len(model.vocabulary))
            ),
            vectors / np.float32(VECTOR_SCALE),
            csr_array(
                (confidences, resolved.topics.ravel().clip(0), 2 * np.arange(count + 1)), (count, len(model.topics))
            ),
            resolved.topics[:, 0],
        )


class Background:
    def __init__(self, model: ModelFile) -> None:
        codec = model.derived(WeightedCodec)
        resolved = codec.resolve(codec.background_codes())
        self.codes = CodeFeatures.of(model, resolved)
        self.sureness = resolved.confidences[:, 0] / np.float32(TOPIC_SCALE)
        self.centre = self.codes.vectors.mean(0)
        self.spread = np.atleast_2d(np.cov(self.codes.vectors.T))
        # Added to a spread before it is inverted: directions in which codes rarely differ count more, within bounds.
        self.damping = np.eye(len(self.spread)) * (DAMPING * self.spread.diagonal().mean() + 1e-6)
        volumes = self.codes.topics.sum(0) + 0.5
        self.prior = volumes / volumes.sum()
        self.emphasis = np.sqrt(codec.rarity / 16).astype(np.float32)


def as_matrix(texts: WeightedBags, words: int) -> csr_array:
    """Each text's weights over its length."""
    shares = (texts.weights / texts.lengths[owners(texts.starts)]).astype(np.float32)
    return csr_array((shares, texts.words.astype(np.int32), texts.starts.astype(np.int32)), (len(texts.lengths), words))


def unit(rows: Array) -> Array:
    scaled: Array = rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
    return scaled
