"""A stream's sample, laid out for measuring an interest against it."""

import math

import numpy as np

from likewire.methods.general import exact
from likewire.methods.general.topics import Topics
from likewire.methods.general.views import StreamSample

_RANK_SHARES = np.array([0, 0.002, 0.005, 0.01, 0.02, 0.04, 0.07, 0.11, 0.16, 0.23, 0.32, 0.5])


class StreamStatistics:
    def __init__(self, sample: StreamSample, topics: Topics) -> None:
        self.sample = sample
        self.topics = topics
        views = sample.views
        self.ranks = -1 - (_RANK_SHARES * sample.size).astype(int)  # in rising scores, those that describe them all

        spreads = exact.lengths((views.place - exact.mean(views.place)).T) + 0.05 * math.sqrt(sample.size)
        self.equalising = exact.snap(spreads.min() / spreads).astype(np.float32)  # of the dimensions of a place
        self.closeness = float(np.sort(views.closeness)[sample.size // 2])
        likeness = exact.gram(views.place) / sample.size
        kept = exact.lengths(exact.snap(views.meaning @ sample.axes))
        self.traits = [
            math.log(sample.real + 8) / 4,
            sample.real / sample.size,
            3 * float(exact.lengths(sample.centre)),
            5 * self.closeness,
            float(sample.bags.stress.sum()) / sample.size / 8,
            4 * float(exact.lengths(exact.snap(likeness).ravel())),
            2 * float(np.sort(kept)[sample.size // 2]),
            len(sample.known) / float(sample.bags.stress.sum()),
        ]
