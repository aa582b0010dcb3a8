"""A stream: what a space's recent codes teach. Profiles are bound to one, and codes are read through the same one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from likewire.model_file.ragged import Array, gather
from likewire.model_file.resolved import Resolved

if TYPE_CHECKING:
    from likewire.model import Model
    from likewire.model_file.codec import TrainedCodec

STRENGTH_SCALE = 127  # the length of a code's strengths under the general method, and of its meaning


class Features(NamedTuple):
    """The whole numbers that an interest's weights multiply, besides the confidences."""

    strengths: Array  # uint8, one for each keyword of the resolved codes
    vectors: Array  # int8, codes by dimensions

    def take(self, resolved: Resolved, rows: Array) -> "Features":
        return Features(self.strengths[gather(resolved.starts, rows)[1]], self.vectors[rows])


class Topic(NamedTuple):
    name: str
    share: float  # of the sampled codes
    keywords: list[str]


class Stream(Protocol):
    """Immutable. What it learns is worked out on first use, which may take a second, and any thread may use it."""

    model: "Model"
    id: str
    """Names its content. It is empty for a trained model, which learns nothing from codes."""
    dimensions: int
    place_dimensions: int

    @property
    def topic_names(self) -> Sequence[str]:
        """By the numbers that resolved codes hold."""

    def resolve(self, codes: Sequence[bytes], extend: bool = True) -> Resolved:
        """All that matching needs of the codes. Without `extend`, no generalisations are added."""

    def features(self, resolved: Resolved) -> Features: ...

    def keyword_vectors(self, words: Array) -> Array:
        """What each word alone adds to a code's leading dimensions, in int8. Reasons name words by them.

        There are no columns if reasons name only the words that an interest lists.
        """


class TrainedStream:
    """Stands in for a stream under a model whose topics were trained."""

    id = ""
    place_dimensions = 0

    def __init__(self, model: "Model", codec: "TrainedCodec") -> None:
        self.model = model
        self.topic_names = model.topics
        self.dimensions = codec.dimensions
        self.features = codec.features

    def resolve(self, codes: Sequence[bytes], extend: bool = True) -> Resolved:
        resolved = self.model.resolve(codes)
        return self.model.extend(resolved) if extend else resolved

    def keyword_vectors(self, words: Array) -> Array:
        return np.zeros((len(words), 0), np.int8)

    def __reduce__(self) -> tuple[object, ...]:
        return self.model.stream, ((),)
