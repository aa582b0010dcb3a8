"""From a classifier's whole-number sums to confidences in topics.

A topic's confidence is its chance among the model's topics, times the text's likeness to the training documents. The
chances add up to 1 whatever the text, so without the likeness a model would trust text on subjects it never saw.
Likeness is a mean over the text's words, so a short text has as much of it as a long one.
"""

import math
from typing import NamedTuple

import numpy as np

from likewire.model_file.ragged import Array
from likewire.model_file.resolved import FULL_CONFIDENCE

# exp(-step / 16) in 65,536ths. A table, because exp() differs in its last bit from one maths library to the next.
ODDS = np.array([round(65536 * math.exp(-step / 16)) for step in range(256)])


class Scales(NamedTuple):
    sharpness: float  # turns a topic's sum, over the text's length, into sixteenths of a log odds
    foreign: float  # a likeness sum, over the text's total weight, at or below which no topic is trusted
    familiar: float  # and that from which topics are trusted in full


def chances(sums: Array, lengths: Array, scales: Scales) -> Array:
    behind = (sums.max(1, keepdims=True) - sums) * scales.sharpness / lengths[:, None]
    odds = ODDS[np.minimum(behind + 0.5, len(ODDS) - 1).astype(np.int64)]
    shares: Array = odds / odds.sum(1, keepdims=True)
    return shares


def likeness(sums: Array, totals: Array, scales: Scales) -> Array:
    share: Array = np.clip((sums / totals - scales.foreign) / (scales.familiar - scales.foreign), 0, 1)
    return share


def best_two(topic_chances: Array, text_likeness: Array) -> tuple[Array, Array]:
    """Each text's two likeliest topics, the lower number first on a tie, and the confidence in each."""
    rows = np.arange(len(topic_chances))
    others = topic_chances.copy()
    first = others.argmax(1)
    others[rows, first] = -1
    topics = np.stack([first, others.argmax(1)], 1)
    trusted = topic_chances[rows[:, None], topics] * text_likeness[:, None]
    return topics, (trusted * FULL_CONFIDENCE + 0.5).astype(np.uint8)
