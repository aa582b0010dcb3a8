"""What a method provides so that a model can turn texts into codes, and codes into numbers to score."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from likewire.errors import InputError
from likewire.model_file.ragged import Array, gather
from likewire.model_file.resolved import Resolved
from likewire.model_file.vocabulary import Denied

EMPTY_CODE = b"\0"  # the code of a text with no known word, in every method; it matches nothing


def refuse_faults(faults: dict[int, str]) -> None:
    if faults:
        place, reason = next(iter(faults.items()))
        raise InputError(f"code {place} is malformed: {reason}", code="malformed_code", items=faults)


class Features(NamedTuple):
    """The whole numbers that an interest's weights multiply, besides the confidences."""

    strengths: Array  # uint8, one for each keyword of the resolved codes
    vectors: Array  # int8, codes by dimensions

    def take(self, resolved: Resolved, rows: Array) -> "Features":
        return Features(self.strengths[gather(resolved.starts, rows)[1]], self.vectors[rows])


class Codec(Protocol):
    """It reads each part of its model only when it first needs it."""

    def check(self) -> None:
        """Raise `container.damaged` unless the model's settings and parts fit together."""

    def encode(self, texts: Sequence[str], denied: Denied) -> list[bytes]: ...

    def examples(self, texts: Sequence[str], denied: Denied) -> list[dict[str, Any]]:
        """Each text in the form that `likewire.model_file.examples` describes."""

    def faults(self, codes: Sequence[bytes]) -> dict[int, str]: ...

    def resolve(self, codes: Sequence[bytes]) -> Resolved:
        """It passes their faults to `refuse_faults`."""


class TrainedCodec(Codec, Protocol):
    """That of a method whose topics and keyword lists are trained."""

    dimensions: int
    log_odds: float  # that a unit of score stands for

    def features(self, resolved: Resolved) -> Features: ...

    def keywords(self, topic: int) -> Array:
        """The words of a topic's first-level keyword list, those most its own first."""
