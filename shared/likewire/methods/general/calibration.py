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
from likewire.model.ragged import Array

FILE = Path(__file__).with_name("calibration.json")
WEIGHT_GRID = 2**10  # weights are whole multiples of its inverse, so that every sum is exact


class Network(NamedTuple):
    """One hidden layer of rectifiers, beside a direct one. The last input is always 1."""

    hidden: Array
    output: Array
    direct: Array

    def __call__(self, inputs: Array) -> Array:
        inputs = np.append(inputs, 1)
        return snap(np.maximum(inputs @ self.hidden, 0) @ self.output + inputs @ self.direct, 256)


class Calibration(NamedTuple):
    mix: Network
    threshold: Network


@cache
def calibration() -> Calibration:
    stored = json.loads(FILE.read_text("utf-8"))
    return Calibration(
        *(Network(*(np.array(layer) / WEIGHT_GRID for layer in stored[name])) for name in Calibration._fields)
    )


def threshold_traits(clues: Clues, shares: Array, ranks: Array) -> Array:
    """`shares` are those of the clues, and `ranks` the places in the sample's rising scores that describe them."""
    own = np.sort(shares @ clues.own)
    scores = np.append(np.sort(shares @ clues.sampled)[ranks], own[[0, len(own) // 2]])
    return np.concatenate([clues.traits, snap(np.sign(scores) * np.sqrt(np.abs(scores)) / 2, 256)])
