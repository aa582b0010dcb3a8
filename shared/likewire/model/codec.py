"""What a method provides so that a model can turn texts into codes, and codes into numbers to score."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

from likewire.model.ragged import Array
from likewire.model.resolved import Resolved
from likewire.model.stream import Features
from likewire.model.vocabulary import Denied

if TYPE_CHECKING:
    from likewire.model.model import Model

METHODS = ("general", "weighted", "pks")
EMPTY_CODE = b"\0"  # the code of a text with no known word, in every method; it matches nothing


class Codec(Protocol):
    """The class `Codec` in `likewire.methods.<method>.codec`. It reads each part only when it first needs it."""

    def check(self) -> None:
        """Raise `container.damaged` unless the model's settings and parts fit together."""

    def encode(self, texts: Sequence[str], denied: Denied) -> list[bytes]: ...

    def examples(self, texts: Sequence[str], denied: Denied) -> list[dict[str, Any]]:
        """Each text in the form that `likewire.model.examples` describes."""

    def faults(self, codes: Sequence[bytes]) -> dict[int, str]: ...

    def resolve(self, codes: Sequence[bytes]) -> Resolved:
        """A trained method's is called only with codes that have no fault. The general one checks them as it reads."""


class TrainedCodec(Codec, Protocol):
    """That of a method whose topics and keyword lists are trained."""

    dimensions: int

    def features(self, resolved: Resolved) -> Features: ...

    def keywords(self, topic: int) -> Array:
        """The words of a topic's first-level keyword list, those most its own first."""


def codec_of(model: "Model") -> Codec:
    codec: Codec = import_module(f"likewire.methods.{model.method}.codec").Codec(model)
    return codec
