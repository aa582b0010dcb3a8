"""A stream's topics: groups of sampled codes with near places, each named by its words.

Topic 0 takes the codes that lie near no sampled one. Every interest allows it, so a subject that is new to the stream
is not pruned away.
"""

import numpy as np

from likewire.matching.naming import distinct_names
from likewire.methods.general import exact
from likewire.methods.general.codec import OTHER_TOPIC
from likewire.methods.general.views import StreamSample
from likewire.model_file.ragged import Array
from likewire.model_file.stream import StreamTopic
from likewire.model_file.vocabulary import Vocabulary

OTHER_NAME = "other"
MOST_TOPICS = 63  # with topic 0, one for each bit of the matcher's gates
_FEWEST_CODES = 6  # for each topic, on average
_STRAY_SHARE = 1 / 64
_SMALLEST = 3
_STEPS = 10
_SHOWN_KEYWORDS = 12


class Topics:
    def __init__(self, sample: StreamSample) -> None:
        self._sample = sample
        places = sample.views.place[: sample.real]
        closeness = sample.views.closeness[: sample.real]
        count = min(MOST_TOPICS, sample.real // _FEWEST_CODES, round(1.45 * sample.real**0.5))
        self._least_closeness = np.sort(closeness)[int(_STRAY_SHARE * sample.real)] if sample.real else 0
        self.centres = _chained(_clustered(places[self._near(closeness)], count))
        self.count = len(self.centres) + 1
        self.of_sample = self.assign(places, closeness)
        self.sizes = np.bincount(self.of_sample, minlength=self.count)

    def _near(self, closeness: Array) -> Array:
        near: Array = (closeness >= self._least_closeness) & (closeness > 0)
        return near

    def assign(self, places: Array, closeness: Array) -> Array:
        if not len(self.centres):
            return np.full(len(places), OTHER_TOPIC)
        nearest = (places @ self.centres.T).argmax(1) + 1
        return np.where(self._near(closeness), nearest, OTHER_TOPIC)

    def describe(self, vocabulary: Vocabulary) -> list[StreamTopic]:
        """By number."""
        sample = self._sample
        keywords = []
        for topic in range(1, self.count):
            rows = np.flatnonzero(self.of_sample == topic)
            present = (sample.bags.stress[rows] > 0) & (sample.bags.words[rows] < vocabulary.listed)
            words, holders = np.unique(sample.bags.words[rows][present], return_counts=True)
            best = np.argsort(-(holders - 0.5) * sample.rarity_of(words), kind="stable")[:_SHOWN_KEYWORDS]
            keywords.append([vocabulary.readable[word] for word in words[best].tolist()])
        shares = self.sizes / max(sample.real, 1)
        return list(map(StreamTopic, [OTHER_NAME, *distinct_names(keywords)], shares.tolist(), [[], *keywords]))


def _clustered(places: Array, count: int) -> Array:
    """Spherical k-means, less the groups too small to be a topic."""
    centres = places[np.arange(count) * len(places) // count] if len(places) >= count > 1 else places[:0]
    for step in range(_STEPS + 1):
        if not len(centres):
            break
        members = (places @ centres.T).argmax(1) == np.arange(len(centres))[:, None]
        large = members.sum(1) >= _SMALLEST
        # The last step moves none, so each that is left has its members.
        centres = exact.unit(members[large].astype(np.float32) @ places) if step < _STEPS else centres[large]
    return centres


def _chained(centres: Array) -> Array:
    """Each is followed by its nearest, since the matcher puts small topics with near numbers into one group."""
    likeness = centres @ centres.T
    order = [0] if len(centres) else []
    while len(order) < len(centres):
        likeness[:, order[-1]] = -2
        order.append(int(likeness[order[-1]].argmax()))
    ordered: Array = centres[np.array(order, int)]
    return ordered
