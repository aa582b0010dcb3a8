"""How an interest's traits decide its mix of clues and its threshold.

The constants are in calibration.json, which `python -m benchmarks.calibrate` writes.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from likewire.matching.evidence import CLUES, TRAITS, Evidence
from likewire.model.ragged import Array

FILE = Path(__file__).with_name("calibration.json")
LANDMARKS = (*TRAITS, "top of background", "mean of kin", "spread of background")


class Calibration(NamedTuple):
    mix: Array  # clues by traits
    threshold: Array  # one for each landmark

    def to_json(self) -> str:
        rows = {"mix": dict(zip(CLUES, self.mix.round(3).tolist(), strict=True))}
        threshold = dict(zip(LANDMARKS, self.threshold.round(3).tolist(), strict=True))
        return json.dumps({"traits": TRAITS, **rows, "threshold": threshold}, indent=1) + "\n"


@cache
def calibration() -> Calibration:
    stored = json.loads(FILE.read_bytes())
    mix = np.array([stored["mix"][clue] for clue in CLUES])
    return Calibration(mix, np.array([stored["threshold"][landmark] for landmark in LANDMARKS]))


def landmarks(evidence: Evidence, crowd_scores: Array) -> Array:
    """What the threshold is a weighted sum of, given the interest's scores for the background codes."""
    place = int(0.997 * (len(crowd_scores) - 1))
    top = np.partition(crowd_scores, place)[place]
    return np.array([*evidence.traits, top, evidence.kin @ crowd_scores, crowd_scores.std()])
