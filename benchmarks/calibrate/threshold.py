"""Fits the threshold, so that simulated subscribers get precise alerts, enough of them, and few from foreign text."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

# A subscriber's content is precision times recall to this power, less a cost for each false alert in 10,000 documents.
RECALL_POWER = {"many": 1.0, "balanced": 0.2, "strict": 0.04}
FALSE_COST = 2e-4
FOREIGN_COST = 8e-4
GRID = np.linspace(-24, 40, 257)
SOFTNESS = 0.25
SHRINKAGE = 2e-4


class Outcome(NamedTuple):
    """What a subscriber would get at each threshold of GRID."""

    precision: np.ndarray
    recall: np.ndarray
    cost: np.ndarray
    predictors: np.ndarray

    @staticmethod
    def of(scores, wanted, foreign_scores, predictors, eagerness) -> "Outcome":
        """`eagerness` multiplies the power of recall."""

        def alerts(some):
            return len(some) - np.searchsorted(np.sort(some), GRID)

        def rate(some, most):
            return np.minimum(10_000 * alerts(some) / max(len(some), 1), most)

        hits = alerts(scores[wanted])
        cost = FALSE_COST * rate(scores[~wanted], 2000) + FOREIGN_COST * rate(foreign_scores, 300)
        return Outcome(hits / np.maximum(alerts(scores), 1), (hits / wanted.sum()) ** eagerness, cost, predictors)


def fit_threshold(outcomes: list[Outcome], importance: np.ndarray) -> tuple[np.ndarray, dict[str, float]]:
    """A weight for each predictor, the first of which is always 1, and what each strictness adds."""
    precision, recall, cost, predictors = map(np.array, zip(*outcomes, strict=True))
    shares = importance / importance.sum()
    subscribers = np.arange(len(outcomes))
    standard = standardiser(predictors)
    points = predictors @ standard
    content = {name: precision * recall**power - cost for name, power in RECALL_POWER.items()}

    def mean_content(curves, thresholds):
        """The mean of the curves at these thresholds, and its slope by each."""
        places = np.interp(thresholds, GRID, np.arange(len(GRID))).clip(0, len(GRID) - 1.001)
        below = places.astype(int)
        low = curves[subscribers, below]
        high = curves[subscribers, below + 1]
        return shares @ (low + (high - low) * (places - below)), shares * (high - low) / (GRID[1] - GRID[0])

    def loss(weights, curves):
        value, slopes = mean_content(curves, points @ weights)
        shrunk = np.concatenate([[0], weights[1:]])
        return SHRINKAGE * shrunk @ shrunk - value, 2 * SHRINKAGE * shrunk - slopes @ points

    # The curves are flat far from their peaks, so start near those, and blur less and less.
    weights = np.linalg.lstsq(points, GRID[_blurred(content["balanced"], 4 * SOFTNESS).argmax(1)])[0]
    for softness in (3 * SOFTNESS, SOFTNESS):
        weights = minimize(loss, weights, (_blurred(content["balanced"], softness),), jac=True, method="L-BFGS-B").x
    shifts = {}
    for name, curves in content.items():
        blurred = _blurred(curves, SOFTNESS)
        shifts[name] = max(
            np.linspace(-5, 5, 101), key=lambda shift: mean_content(blurred, points @ weights + shift)[0]
        )
    return standard @ weights, {name: float(shift - shifts["balanced"]) for name, shift in shifts.items()}


def standardiser(columns: np.ndarray) -> np.ndarray:
    """The matrix that gives each column mean 0 and spread 1, but for the first, which is all ones."""
    matrix = np.diag(1 / np.maximum(columns.std(0), 1e-6))
    matrix[0] = -columns.mean(0) * matrix.diagonal()
    matrix[0, 0] = 1
    return matrix


def _blurred(curves: np.ndarray, softness: float) -> np.ndarray:
    near = expit((GRID[:, None] - GRID) / softness)
    kernel = near * (1 - near)
    return curves @ (kernel / kernel.sum(0))
