"""The `weighted` method: two trained topics, and the keywords that best stand for the text."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from likewire.methods.protocol import TrainedMethod, TrainingJob
from likewire.model_file.codec import Codec
from likewire.model_file.file import ModelFile

if TYPE_CHECKING:
    from likewire.methods.request import BuiltInterest, InterestRequest


class WeightedMethod(TrainedMethod):
    names_runner_up = True
    recalls_labels = True
    learns_from_unlabelled = True

    def codec(self, model: ModelFile) -> Codec:
        from likewire.methods.weighted.codec import WeightedCodec

        return model.derived(WeightedCodec)

    def build_interests(self, request: "InterestRequest") -> "list[BuiltInterest]":
        from likewire.methods.weighted.interests import build_interests

        return build_interests(request.stream.model, request)

    def word_ranks(self, listed: int) -> Iterable[int]:
        return range(listed)

    def train(self, job: TrainingJob) -> ModelFile:
        from likewire.methods.weighted.training.train import train_weighted

        return train_weighted(job)
