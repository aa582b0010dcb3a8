"""A stream: what a space's recent codes teach. Profiles are bound to one, and codes are read through the same one."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, cast

import numpy as np

from likewire.model_file.abstract import AbstractModel
from likewire.model_file.codec import Features, TrainedCodec
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import Resolved

STRENGTH_SCALE = 127  # the length of a code's strengths under the general method, and of its meaning


class StreamTopic(NamedTuple):
    name: str
    share: float  # of the sampled codes
    keywords: list[str]


class Stream(Protocol):
    """Immutable. What it learns is worked out on first use, which may take a second, and any thread may use it."""

    model: AbstractModel
    id: str
    """Names its content. It is empty for a trained model, which learns nothing from codes."""
    dimensions: int
    place_dimensions: int
    log_odds: float
    """What a unit of score stands for."""
    relates_words: bool
    """Whether words have vectors, so that one which an interest does not list may count for it."""

    @property
    def topic_names(self) -> Sequence[str]:
        """By the numbers that resolved codes hold."""

    def resolve(self, codes: Sequence[bytes], extend: bool = True, remember: bool = True) -> Resolved:
        """All that matching needs of the codes. Without `extend`, no generalisations are added.

        With `remember`, resolving the same codes again is quicker.
        """

    def features(self, resolved: Resolved) -> Features: ...

    def keyword_vectors(self, words: Array) -> Array:
        """What each word alone adds to a code's leading dimensions, in int8. Reasons name words by them.

        There are no columns unless it `relates_words`.
        """


class TrainedStream:
    """Stands in for a stream under a model whose topics were trained."""

    id = ""
    place_dimensions = 0
    relates_words = False

    def __init__(self, model: AbstractModel) -> None:
        codec = cast(TrainedCodec, model.codec)
        self.model = model
        self.topic_names = model.topics
        self.dimensions = codec.dimensions
        self.log_odds = codec.log_odds
        self.features = codec.features

    def resolve(self, codes: Sequence[bytes], extend: bool = True, remember: bool = True) -> Resolved:
        resolved = self.model.resolve(codes)
        return self.model.extend(resolved) if extend else resolved

    def keyword_vectors(self, words: Array) -> Array:
        return np.zeros((len(words), 0), np.int8)

    def __reduce__(self) -> tuple[object, ...]:
        return self.model.derived, (TrainedStream,)
