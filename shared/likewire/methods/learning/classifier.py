"""Topics by ridge regression on tf-idf, with confidences fitted on documents held out of the fit."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from likewire.model_file.ragged import Array
from likewire.progress import Progress

PENALTY = 0.5
STEPS = 12
FOLDS = 5
MOST_HELD_OUT = 6000
CAUTION = 0.85  # real streams are less like the training documents than those are like each other
_COLUMNS = 64  # targets solved together, which bounds memory


class Classifier(NamedTuple):
    weights: Array  # words by topics
    sharpness: float  # turns margins into log odds
    held_out: Array  # the rows that have the two below, each from a fit that did not see it
    margins: Array
    likenesses: Array  # not yet divided by the text's total weight


def likeness_of_words(weights: Array) -> Array:
    """The most that each word says for any topic. Text on other subjects has few words that say much."""
    most: Array = weights.max(1)
    return most


def fit_classifier(
    documents: csr_array, topics: Array, count: int, rng: np.random.Generator, progress: Progress
) -> Classifier:
    rows = np.arange(len(topics))
    # Dealt out by topic, so that every fold has its share of the rare ones.
    dealt = np.lexsort((rng.random(len(rows)), topics))
    folds = [np.sort(dealt[fold::FOLDS]) for fold in range(min(FOLDS, len(rows)))]
    folds = folds[: -(-MOST_HELD_OUT // len(folds[0]))]
    held = []
    for done, fold in enumerate(folds):
        progress("Learning topics", done, len(folds) + 1)
        rest = np.setdiff1d(rows, fold)
        weights = _fit(documents[rest], topics[rest], count)
        held.append(documents[fold] @ np.column_stack([weights, likeness_of_words(weights)]))
    fitted = _fit(documents, topics, count)
    held_out = np.concatenate(folds)
    scores = np.concatenate(held)
    progress("Learning topics", len(folds) + 1, len(folds) + 1)
    sharpness = CAUTION * _best_sharpness(scores[:, :-1], topics[held_out])
    return Classifier(fitted, sharpness, held_out, scores[:, :-1], scores[:, -1])


def _fit(documents: csr_array, topics: Array, count: int) -> Array:
    shares = (np.bincount(topics, minlength=count) / len(topics)).astype(np.float32)
    transposed = documents.T.tocsr()
    blocks = []
    for start in range(0, count, _COLUMNS):
        columns = np.arange(start, min(start + _COLUMNS, count))
        blocks.append(ridge(documents, transposed, (topics[:, None] == columns) - shares[columns]))
    return np.hstack(blocks)


def ridge(documents: csr_array, transposed: csr_array, targets: Array) -> Array:
    """Penalised least squares with no intercept: conjugate gradients on the dual, all targets at once."""
    dual = np.zeros_like(targets)
    residual = targets.copy()
    direction = targets.copy()
    error = np.einsum("dt,dt->t", residual, residual)
    for _ in range(STEPS):
        image = documents @ (transposed @ direction) + np.float32(PENALTY) * direction
        step = error / (np.einsum("dt,dt->t", direction, image) + 1e-20)
        dual += step * direction
        residual -= step * image
        error, earlier = np.einsum("dt,dt->t", residual, residual), error
        direction = residual + error / (earlier + 1e-20) * direction
    weights: Array = transposed @ dual
    return weights


def _best_sharpness(margins: Array, topics: Array) -> float:
    def likelihood(sharpness: float) -> float:
        chances = softmax(np.float32(sharpness) * margins, axis=1)
        return float(np.log(chances[np.arange(len(topics)), topics] + 1e-4).mean())

    return float(max(np.geomspace(4, 60, 32), key=likelihood))
