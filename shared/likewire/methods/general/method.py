"""The `general` method, the starter's: a code is a few words of a general list, and streams give the topics."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from likewire.methods.protocol import Method
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.codec import Codec
from likewire.model_file.file import ModelFile
from likewire.model_file.stream import Stream
from likewire.model_file.vocabulary import Vocabulary

if TYPE_CHECKING:
    from likewire.methods.request import BuiltInterest, InterestRequest

FIRST_SPAN = 1024


class GeneralMethod(Method):
    trained = False
    stores_weights = False
    has_cascade = False

    def codec(self, model: ModelFile) -> Codec:
        from likewire.methods.general.codec import GeneralCodec

        return model.derived(GeneralCodec)

    def build_interests(self, request: "InterestRequest") -> "list[BuiltInterest]":
        from likewire.methods.general.interests import build_interests

        return build_interests(request.stream.model, request)

    def vocabulary(self, model: ModelFile) -> Vocabulary:
        from likewire.methods.general.vocabulary import GeneralVocabulary

        return model.derived(GeneralVocabulary)

    def word_ranks(self, listed: int) -> Iterable[int]:
        return map(_rough_rank, range(listed))

    def stream(self, model: AbstractModel, codes: Iterable[bytes] = ()) -> Stream:
        from likewire.methods.general.stream import GeneralStream

        listed = list(codes)
        return GeneralStream(model, listed) if listed else GeneralStream.empty(model)


def _rough_rank(number: int) -> int:
    """The middle of a general word's span. The spans double in length, and each is in alphabetical order."""
    return FIRST_SPAN // 2 if number < FIRST_SPAN else 3 << number.bit_length() - 2
