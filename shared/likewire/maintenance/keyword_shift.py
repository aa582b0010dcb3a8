"""Whether two sets of codes draw their keywords from the same source."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from likewire.model_file.ragged import Array

_LEAST_CODES = 15
_MOST_CODES = 2000
_SHUFFLES = 100
_RISING_WORDS = 8
_LEAST_USES = 3


class Shift(NamedTuple):
    size: float  # one less the cosine of the two mean keyword vectors, corrected for the windows' sizes
    surprise: float  # in standard deviations, against dealing the same codes to the two windows at random
    rising: list[int]  # the words that gained most


def keyword_shift(earlier: sparse.csr_array, recent: sparse.csr_array) -> Shift:
    """Rows are codes, columns words. Whole codes are shuffled, since a code's keywords do not come independently."""
    rng = np.random.default_rng(0)
    earlier = _sample(earlier, rng)
    recent = _sample(recent, rng)
    old = earlier.shape[0]
    new = recent.shape[0]
    if min(old, new) < _LEAST_CODES:
        return Shift(0.0, 0.0, [])
    both = sparse.vstack([earlier, recent], format="csr")
    words, columns = np.unique(both.indices, return_inverse=True)
    presence = sparse.csr_array((both.data, columns, both.indptr), (old + new, len(words)))
    is_recent = np.arange(old + new) >= old
    dealings = np.column_stack([is_recent, *(rng.permutation(is_recent) for _ in range(_SHUFFLES))])

    within_old, within_new, between = _mean_likeness(presence, dealings)
    distances = within_old + within_new - 2 * between
    if distances[0] <= 0 or (spread := distances[1:].std()) < 1e-9:
        return Shift(0.0, 0.0, [])
    size = float(np.clip(distances[0] / (within_old[0] + within_new[0]), 0, 1))
    skew = np.mean(((distances[1:] - distances[1:].mean()) / spread) ** 3)
    surprise = _as_normal(float(distances[0] / spread), float(skew))
    return Shift(size, surprise, words[_rising(presence[:old].sum(0), old, presence[old:].sum(0), new)].tolist())


def _sample(codes: sparse.csr_array, rng: np.random.Generator) -> sparse.csr_array:
    rows = np.flatnonzero(np.diff(codes.indptr))
    return codes[rng.choice(rows, _MOST_CODES, replace=False) if len(rows) > _MOST_CODES else rows]


def _mean_likeness(presence: sparse.csr_array, dealings: Array) -> tuple[Array, Array, Array]:
    """For each dealing, the mean cosine of two different codes: both earlier, both recent, and one of each."""
    units = sparse.diags_array(np.diff(presence.indptr) ** -0.5) @ presence
    new = int(dealings[:, 0].sum())
    old = len(dealings) - new
    recent = units.T @ dealings.astype(np.float64)
    earlier = units.sum(0)[:, None] - recent
    return (
        (np.square(earlier).sum(0) - old) / (old * (old - 1)),
        (np.square(recent).sum(0) - new) / (new * (new - 1)),
        (earlier * recent).sum(0) / (old * new),
    )


def _as_normal(deviations: float, skew: float) -> float:
    """Shuffled distances have a long right tail, like a gamma variable's. Its cube root is close to normal."""
    skew = max(skew, 0.3)
    return float(6 / skew * ((1 + skew * deviations / 2) ** (1 / 3) - 1) + skew / 6)


def _rising(earlier_uses: Array, old: int, recent_uses: Array, new: int) -> Array:
    gains = np.sqrt(recent_uses / new) - np.sqrt((earlier_uses + 0.5) / old)
    best = np.argsort(-gains, kind="stable")[:_RISING_WORDS]
    rising: Array = best[(gains[best] > 0) & (recent_uses[best] >= _LEAST_USES)]
    return rising
