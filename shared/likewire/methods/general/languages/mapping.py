"""From the multilingual encoder's view of a word to a vector and a weight in the English table's own terms.

The map is fitted on English words, for which both are known. So all languages' tables share one space of meaning.
"""

from typing import NamedTuple

import numpy as np

from likewire.methods.general.codec import GeneralCodec
from likewire.methods.general.packing import USUAL_WEIGHT, unit
from likewire.model_file.ragged import Array

ANCHORS = 32_768
RIDGE = 3.0
NEIGHBOURS = 8
SHARPNESS = 20.0
NEIGHBOUR_SHARE = 0.6  # of a vector; the rest is from the linear map
NEIGHBOUR_WEIGHT_SHARE = 0.4
# The encoder hardly knows a word that is like no English one, so its weight falls with this power of their likeness.
DOUBT = 3.5
USUAL_LIKENESS = 0.75
HALF_WEIGHT_FREQUENCY = 2e-4
_ROWS_AT_ONCE = 1024


class Mapped(NamedTuple):
    vectors: Array
    weights: Array


def centred(embedded: Array) -> Array:
    """The mean is mostly the mark of the language."""
    return unit(embedded - embedded[:ANCHORS].mean(0))


def mapped(
    english: GeneralCodec, anchors: Array, anchor_frequencies: Array, meanings: Array, frequencies: Array
) -> Mapped:
    """`anchors` are the meanings of the English table's first words."""
    vectors = unit(english.vectors(np.arange(len(anchors))))
    logs = 2 * np.log(english.weights[: len(anchors)] / USUAL_WEIGHT)
    linear = unit(meanings @ _fit(anchors, vectors))
    surplus = logs - _usual(anchor_frequencies)
    fitted = _usual(frequencies) + _traits(meanings, frequencies) @ _fit(_traits(anchors, anchor_frequencies), surplus)

    near = np.empty_like(linear)
    near_logs = np.empty_like(fitted)
    best = np.empty_like(fitted)
    for start in range(0, len(meanings), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        likeness = meanings[rows] @ anchors.T
        nearest = np.argpartition(likeness, -NEIGHBOURS)[:, -NEIGHBOURS:]
        likeness = np.take_along_axis(likeness, nearest, 1)
        best[rows] = likeness.max(1)
        shares = np.exp(SHARPNESS * likeness)
        shares /= shares.sum(1, keepdims=True)
        near[rows] = np.einsum("wn,wnd->wd", shares, vectors[nearest])
        near_logs[rows] = (shares * logs[nearest]).sum(1)
    blended = unit((1 - NEIGHBOUR_SHARE) * linear + NEIGHBOUR_SHARE * near)
    weights = np.exp((1 - NEIGHBOUR_WEIGHT_SHARE) * fitted + NEIGHBOUR_WEIGHT_SHARE * near_logs)
    weights *= (best.clip(0.1) / USUAL_LIKENESS) ** DOUBT

    # The map loses what the words of ordinary prose have in common, and alerts' thresholds are fitted to that.
    common = _mean_keyword(vectors, np.exp(logs), anchor_frequencies)
    return Mapped(unit(blended + common - _mean_keyword(blended, weights, frequencies)), weights)


def _mean_keyword(vectors: Array, weights: Array, frequencies: Array) -> Array:
    shares = frequencies * np.minimum(weights, 1) ** 2 * np.sqrt(weights)
    mean: Array = (shares / shares.sum()).astype(np.float32) @ vectors
    return mean


def _usual(frequencies: Array) -> Array:
    usual: Array = np.log(HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + frequencies))
    return usual


def _traits(meanings: Array, frequencies: Array) -> Array:
    return np.column_stack([meanings, np.ones(len(meanings)), np.log(frequencies.clip(1e-6)) / 8]).astype(np.float32)


def _fit(given: Array, wanted: Array) -> Array:
    return np.linalg.solve(given.T @ given + RIDGE * np.eye(given.shape[1]), given.T @ wanted).astype(np.float32)
