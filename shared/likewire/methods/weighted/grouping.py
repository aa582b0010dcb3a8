"""How alike examples are under the `weighted` method, for grouping them."""

import numpy as np

from likewire import limits
from likewire.matching import grouping
from likewire.methods.weighted.background import unit
from likewire.methods.weighted.study import Study
from likewire.model.ragged import Array

BOUNDS = grouping.Bounds(alike=(0.4, 0.6), kindred=(0.5, 0.85), apart=0.12, apart_by_vector=0.08)
SURE, LONG = 0.93, 150  # an example is telling if the model is this sure of its topic, or has this many of its words


def group(examples: Study, prior: Array, most: int = limits.INTERESTS.most) -> list[list[int]]:
    topics = unit(np.sqrt(examples.chances) - np.sqrt(prior))
    vectors = unit(examples.vectors)
    points = np.hstack([vectors, topics]).astype(np.float32) * np.float32(0.5**0.5)
    telling = (examples.chances.max(1) * examples.likeness >= SURE) | (np.diff(examples.words.indptr) >= LONG)
    return grouping.group(points, vectors, telling, BOUNDS, most)
