"""How an interest's traits decide its mix of clues and its threshold.

The constants are in calibration.json, which `python -m benchmarks.calibrate` writes.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from likewire.methods.weighted.evidence import CLUES, TOPIC_CLUES, TRAITS, WORD_CLUES
from likewire.model_file.ragged import Array

FILE = Path(__file__).with_name("calibration.json")
HEADROOM = 1.5  # the least by which the middle example scores above the threshold
PREDICTORS = (
    *TRAITS,
    "top of background",
    "spread of background",
    "mean of on-topic codes",
    "spread of on-topic codes",
    "examples by topic",
    "examples by vector",
)


class WeightedCalibration(NamedTuple):
    least: Array  # the range of each trait that the fit saw
    most: Array
    mix: Array  # clues by traits
    threshold: Array  # a weight for each predictor
    strictness: dict[str, float]  # what each adds to the threshold

    def bounded(self, traits: Array) -> Array:
        return traits.clip(self.least, self.most)

    def shares(self, traits: Array) -> Array:
        """The weight of each clue."""
        shares: Array = (self.mix @ self.bounded(traits)).astype(np.float32)
        return shares

    def threshold_of(self, traits: Array, baseline: Array, own: Array, topic_overlap: Array, doubt: float = 0) -> float:
        """However doubtful an interest is, documents just like its examples must match."""
        shares = self.shares(traits)
        fitted = self.threshold @ predictors(self.bounded(traits), shares, baseline, own, topic_overlap)
        return float(min(fitted + doubt, np.median(own @ shares) - HEADROOM))


@cache
def calibration() -> WeightedCalibration:
    stored = json.loads(FILE.read_bytes())
    least, most = np.array([stored["traits"][trait] for trait in TRAITS]).T
    mix = np.array([stored["mix"][clue] for clue in CLUES])
    threshold = np.array([stored["threshold"][predictor] for predictor in PREDICTORS])
    return WeightedCalibration(least, most, mix, threshold, stored["strictness"])


def predictors(traits: Array, shares: Array, baseline: Array, own: Array, topic_overlap: Array) -> Array:
    """What the threshold is a weighted sum of. `baseline` and `own` are the background's clues and the examples'.

    The examples' scores by words are left out, since each would find all of its own.
    """
    scores = baseline @ shares
    place = int(0.997 * (len(scores) - 1))
    on_topic_mean = topic_overlap @ scores
    _, by_vector, by_topic = map(np.sum, np.split(own.mean(0) * shares, [len(WORD_CLUES), -len(TOPIC_CLUES)]))
    top = np.partition(scores, place)[place]
    on_topic_spread = np.sqrt(topic_overlap @ (scores - on_topic_mean) ** 2)
    return np.array([*traits, top, scores.std(), on_topic_mean, on_topic_spread, by_topic, by_vector])
