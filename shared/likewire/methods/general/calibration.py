"""Two small networks: one gives each clue its share from the traits, and one the threshold from how the mix scores.

Their weights are in calibration.json, which `python -m tools.starter` fits on simulated subscribers.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from likewire.methods.general.clues import Clues
from likewire.methods.general.exact import snap
from likewire.model_file.ragged import Array

FILE = Path(__file__).with_name("calibration.json")
WEIGHT_GRID = 2**10  # weights are whole multiples of its inverse, so that every sum is exact
_LEFT_OUT_SHARES = np.array([0, 0.25, 0.5, 0.75, 1])
_LEFT_OUT_TRAITS = 1 + 2 * len(_LEFT_OUT_SHARES)


class Perceptron(NamedTuple):
    """One hidden layer of rectifiers, beside a direct one. The last input is always 1."""

    hidden: Array
    output: Array
    direct: Array

    def __call__(self, inputs: Array) -> Array:
        inputs = np.append(inputs, 1)
        return snap(np.maximum(inputs @ self.hidden, 0) @ self.output + inputs @ self.direct, 256)


class GeneralCalibration(NamedTuple):
    mix: Perceptron
    threshold: Perceptron


@cache
def calibration() -> GeneralCalibration:
    stored = json.loads(FILE.read_text("utf-8"))
    return GeneralCalibration(
        *(Perceptron(*(np.array(layer) / WEIGHT_GRID for layer in stored[name])) for name in GeneralCalibration._fields)
    )


def threshold_traits(clues: Clues, shares: Array, ranks: Array) -> Array:
    """`shares` are those of the clues, and `ranks` the places in the sample's rising scores that describe them."""
    sampled, own, left_out = (np.sort(shares @ values) for values in (clues.sampled, clues.own, clues.left_out))
    scores = np.append(sampled[ranks], own[len(own) // 2])
    # Where left-out examples rank in the sample tells how broad the interest is.
    spread = np.zeros(_LEFT_OUT_TRAITS)
    if len(left_out):
        chosen = left_out[np.rint(_LEFT_OUT_SHARES * (len(left_out) - 1)).astype(int)]
        above = (len(sampled) - sampled.searchsorted(chosen) + 0.5) / len(sampled)
        spread = np.concatenate([[1], _compressed(chosen), np.log(above) / 3])
    return np.concatenate([clues.traits, snap(np.concatenate([_compressed(scores), spread]), 256)])


def _compressed(scores: Array) -> Array:
    compressed: Array = np.sign(scores) * np.sqrt(np.abs(scores)) / 2
    return compressed
