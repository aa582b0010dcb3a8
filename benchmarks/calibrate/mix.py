"""Fits the mix of clues, so that simulated subscribers get the best average precision."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.calibrate.threshold import standardiser

# Codes kept of each subscriber's stream.
WANTED = 20
UNWANTED = 140
SHRINKAGE = 6e-5  # without it the weights would grow for ever, since only the order of the scores counts


class Ranking(NamedTuple):
    """A sample of one subscriber's stream: wanted codes, then unwanted, and how many of the stream each stands for."""

    clues: np.ndarray
    counts: np.ndarray
    traits: np.ndarray


def sample_ranking(clues, wanted, traits, rough_scores, rng) -> Ranking:
    """Unwanted codes are drawn the more densely the better they roughly score, since those are the ones that matter."""
    hits = np.flatnonzero(wanted)
    misses = np.flatnonzero(~wanted)
    misses = misses[np.argsort(-rough_scores[misses])]
    edges = (np.geomspace(20, len(misses) + 20, UNWANTED + 1) - 20 + 0.5).astype(int)
    sizes = np.diff(edges)
    drawn = misses[np.minimum(edges[:-1] + (rng.random(UNWANTED) * sizes).astype(int), len(misses) - 1)]
    rows = np.concatenate([np.resize(rng.permutation(hits), WANTED), drawn])
    counts = np.concatenate([np.full(WANTED, len(hits) / WANTED), sizes])
    return Ranking(clues[rows].astype(np.float32), counts.astype(np.float32), traits)


def fit_mix(rankings: list[Ranking], importance: np.ndarray, start: np.ndarray, steps: int = 80) -> np.ndarray:
    """Clues by traits."""
    clues, counts, traits = map(np.array, zip(*rankings, strict=True))
    shares = importance / importance.sum()
    # Fitted on traits of mean 0 and spread 1, where the loss is round and shrinking is fair.
    standard = standardiser(traits)
    traits = traits @ standard

    def loss(flat):
        mixes = (traits @ flat.reshape(start.shape).T).astype(np.float32)
        precisions = np.empty(len(mixes))
        slopes = np.empty(mixes.shape)
        for first in range(0, len(mixes), 32):
            some = slice(first, first + 32)
            precisions[some], by_score = _smooth_precision((clues[some] @ mixes[some, :, None])[:, :, 0], counts[some])
            slopes[some] = (by_score[:, None, :] @ clues[some])[:, 0]
        gradient = (slopes * shares[:, None]).T @ traits
        return SHRINKAGE * flat @ flat - shares @ precisions, 2 * SHRINKAGE * flat - gradient.ravel()

    begin = (start @ np.linalg.inv(standard).T).ravel()
    fitted = minimize(loss, begin, jac=True, method="L-BFGS-B", options={"maxiter": steps, "ftol": 1e-6}).x
    return fitted.reshape(start.shape) @ standard.T


def _smooth_precision(scores, counts):
    """Average precision with "scores above" softened to a sigmoid, and its slope by each score."""
    above = expit(scores[:, None, :] - scores[:, :WANTED, None])
    counted = above * counts[:, None, :]
    hits = counted[:, :, :WANTED].sum(2, keepdims=True)
    everything = counted.sum(2, keepdims=True)
    pulls = counted * (1 - above) / everything
    pulls[:, :, :WANTED] *= 1 - hits / everything
    pulls[:, :, WANTED:] *= -hits / everything
    slopes = pulls.sum(1)
    slopes[:, :WANTED] -= pulls.sum(2)
    return (hits / everything).mean((1, 2)), slopes / WANTED
