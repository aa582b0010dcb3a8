"""What a method provides and declares. Its folder's `method.py` does so, and `table.py` names it.

Those modules import the rest of their folders only when asked for it, so that a device that only encodes starts fast.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from likewire.model_file.abstract import AbstractModel
from likewire.model_file.codec import Codec
from likewire.model_file.file import ModelFile
from likewire.model_file.stream import Stream, TrainedStream
from likewire.model_file.vocabulary import Vocabulary
from likewire.progress import Progress

if TYPE_CHECKING:
    from likewire.methods.learning.wordnet import WordNet
    from likewire.methods.request import BuiltInterest, InterestRequest


class Method(Protocol):
    trained: bool  # its topics are the model's own. Else it learns them from streams
    stores_weights: bool  # in a stored profile. Else only the recipe is, and the weights are made for each stream
    has_cascade: bool  # so that a profile may choose `levels` and `extend`
    rarest_last: bool = True  # among a code's keywords
    counts_keywords: bool = False  # a threshold is a number of keywords in common
    names_runner_up: bool = False  # a code's second topic is the next best for the whole text
    recalls_labels: bool = False  # a model nearly always gives its training documents their own labels

    def codec(self, model: ModelFile) -> Codec:
        """The same one at every call."""

    def vocabulary(self, model: ModelFile) -> Vocabulary: ...

    def word_ranks(self, listed: int) -> Iterable[int] | None:
        """About where each listed word stands among the commonest, if its number tells."""

    def stream(self, model: AbstractModel, codes: Iterable[bytes] = ()) -> Stream: ...

    def build_interests(self, request: "InterestRequest") -> "list[BuiltInterest]": ...


class TrainingJob(NamedTuple):
    texts: Sequence[str]
    labels: Sequence[str]
    unlabelled: Sequence[str]
    budget: int
    language: str
    levels: int | None
    wordnet: "WordNet | None"
    progress: Progress
    min_mp: float = 0
    topics_per_code: int = 1


class TrainedMethod(Method, Protocol):
    """One that learns from an operator's corpus, and nothing from codes."""

    trained: bool = True
    stores_weights: bool = True
    has_cascade: bool = True
    learns_from_unlabelled: bool = False

    def vocabulary(self, model: ModelFile) -> Vocabulary:
        return Vocabulary(model.part("vocabulary"))

    def stream(self, model: AbstractModel, codes: Iterable[bytes] = ()) -> Stream:
        return model.derived(TrainedStream)

    def train(self, job: TrainingJob) -> ModelFile: ...
