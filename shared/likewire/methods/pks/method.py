"""The `pks` method, as published: at each cascade level, a topic and a bitmask of its keywords."""

from typing import TYPE_CHECKING

from likewire.methods.protocol import TrainedMethod, TrainingJob
from likewire.model_file.codec import Codec
from likewire.model_file.file import ModelFile

if TYPE_CHECKING:
    from likewire.methods.request import BuiltInterest, InterestRequest


class PksMethod(TrainedMethod):
    rarest_last = False
    counts_keywords = True

    def codec(self, model: ModelFile) -> Codec:
        from likewire.methods.pks.codec import PksCodec

        return model.derived(PksCodec)

    def build_interests(self, request: "InterestRequest") -> "list[BuiltInterest]":
        from likewire.methods.pks.interests import build_interests

        return build_interests(request.stream.model, request)

    def word_ranks(self, listed: int) -> None:
        return None

    def train(self, job: TrainingJob) -> ModelFile:
        from likewire.methods.pks.training.train import train_pks

        return train_pks(job)
