"""Gradient ascent with Adam's step sizes."""

import numpy as np

_MOMENTUM = 0.85
_MEMORY = 0.99


class Adam:
    """Changes the arrays in place."""

    def __init__(self, values: list[np.ndarray]) -> None:
        self._values = values
        self._means = [np.zeros_like(value) for value in values]
        self._squares = [np.zeros_like(value) for value in values]
        self._steps = 0

    def climb(self, slopes: list[np.ndarray], rate: float) -> None:
        self._steps += 1
        for value, mean, square, slope in zip(self._values, self._means, self._squares, slopes, strict=True):
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _MEMORY) * (slope**2 - square)
            spread = np.sqrt(square / (1 - _MEMORY**self._steps)) + 1e-8
            value += rate * mean / (1 - _MOMENTUM**self._steps) / spread
