"""How an interest's traits decide its mix of clues and its threshold.

The constants are in calibration.json, which `python -m benchmarks.calibrate` writes.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from likewire.methods.weighted.evidence import CLUES, TOPIC_CLUES, TRAITS, WORD_CLUES
from likewire.model_file.ragged import Array

FILE = Path(__file__).with_name("calibration.json")
HEADROOM = 1.5  # the least by which the middle example scores above the threshold
LANDMARKS = (
    *TRAITS,
    "top of background",
    "spread of background",
    "mean of kin",
    "spread of kin",
    "examples by topic",
    "examples by vector",
)


class Calibration(NamedTuple):
    least: Array  # the range of each trait that the fit saw
    most: Array
    mix: Array  # clues by traits
    threshold: Array  # a weight for each landmark
    strictness: dict[str, float]  # what each adds to the threshold

    def bounded(self, traits: Array) -> Array:
        return traits.clip(self.least, self.most)

    def shares(self, traits: Array) -> Array:
        """The weight of each clue."""
        shares: Array = (self.mix @ self.bounded(traits)).astype(np.float32)
        return shares

    def threshold_of(self, traits: Array, crowd: Array, own: Array, kin: Array, doubt: float = 0) -> float:
        """However doubtful an interest is, documents just like its examples must match."""
        shares = self.shares(traits)
        fitted = self.threshold @ landmarks(self.bounded(traits), shares, crowd, own, kin)
        return float(min(fitted + doubt, np.median(own @ shares) - HEADROOM))

    def to_json(self) -> str:
        def by_name(names: tuple[str, ...], values: Array) -> dict[str, Any]:
            return dict(zip(names, values.round(3).tolist(), strict=True))

        stored = {
            "traits": by_name(TRAITS, np.stack([self.least, self.most], 1)),
            "mix": by_name(CLUES, self.mix),
            "threshold": by_name(LANDMARKS, self.threshold),
            "strictness": {name: round(shift, 2) for name, shift in self.strictness.items()},
        }
        tables = (
            f' "{table}": {{\n' + ",\n".join(f'  "{name}": {json.dumps(row)}' for name, row in rows.items()) + "\n }"
            for table, rows in stored.items()
        )
        return "{\n" + ",\n".join(tables) + "\n}\n"


@cache
def calibration() -> Calibration:
    stored = json.loads(FILE.read_bytes())
    least, most = np.array([stored["traits"][trait] for trait in TRAITS]).T
    mix = np.array([stored["mix"][clue] for clue in CLUES])
    threshold = np.array([stored["threshold"][landmark] for landmark in LANDMARKS])
    return Calibration(least, most, mix, threshold, stored["strictness"])


def landmarks(traits: Array, shares: Array, crowd: Array, own: Array, kin: Array) -> Array:
    """What the threshold is a weighted sum of. `crowd` and `own` are the clues of the background and of the examples.

    The examples' scores by words are left out, since each would find all of its own.
    """
    scores = crowd @ shares
    place = int(0.997 * (len(scores) - 1))
    among_kin = kin @ scores
    _, by_vector, by_topic = map(np.sum, np.split(own.mean(0) * shares, [len(WORD_CLUES), -len(TOPIC_CLUES)]))
    top = np.partition(scores, place)[place]
    kin_spread = np.sqrt(kin @ (scores - among_kin) ** 2)
    return np.array([*traits, top, scores.std(), among_kin, kin_spread, by_topic, by_vector])
