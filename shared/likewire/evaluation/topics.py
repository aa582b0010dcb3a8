"""How often a code's first topic is the document's label."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from likewire.model import Model


class TopicFigures(NamedTuple):
    precision: float
    recall: float
    f_measure: float

    @staticmethod
    def mean(several: Iterable["TopicFigures"]) -> "TopicFigures":
        """Each topic counts the same, and F is the mean of the topics' own."""
        return TopicFigures(*np.mean(list(several), axis=0).tolist())


def first_topics(model: Model, codes: Sequence[bytes]) -> list[str | None]:
    """The first that `Model.explain` would give for each code."""
    resolved = model.resolve(codes)
    held = (resolved.topics >= 0) & (resolved.confidences > 0)
    firsts = np.where(held, resolved.topics, -1)[np.arange(len(resolved)), held.argmax(1)]
    return [model.topics[topic] if topic >= 0 else None for topic in firsts.tolist()]


def topic_figures(labels: Sequence[str], given: Sequence[str | None]) -> dict[str, TopicFigures]:
    """For each label. One that is never given has a precision of 0."""
    actual = Counter(labels)
    claimed = Counter(given)
    right = Counter(label for label, topic in zip(labels, given, strict=True) if label == topic)
    return {
        topic: TopicFigures(
            right[topic] / max(claimed[topic], 1), right[topic] / size, 2 * right[topic] / (size + claimed[topic])
        )
        for topic, size in sorted(actual.items())
    }
