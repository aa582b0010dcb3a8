"""What a method is given to build a profile's interests, and what it gives back."""

from collections.abc import Sequence
from typing import NamedTuple

from likewire.matching.interest import Interest
from likewire.matching.options import Options
from likewire.model_file.bags import EMPHASIS
from likewire.model_file.examples import MOST_KEYWORDS, Example
from likewire.model_file.stream import Stream


class InterestRequest(NamedTuple):
    """Every example has a known word, and none has a disabled one."""

    stream: Stream
    given: bool  # else the one example stands for the added keywords
    examples: list[Example]
    unlike: list[Example]
    options: Options
    added: list[int]  # the words of `options.keywords`
    disabled: frozenset[int]
    groups: list[list[int]] | None = None  # when rebinding: the examples of each interest, to be kept as they are
    translated: bool = False


class BuiltInterest(NamedTuple):
    """An interest, without its name, size and sample, and the places of the examples that it was made from."""

    interest: Interest
    members: Sequence[int]


def keywords_example(words: Sequence[int]) -> Example:
    """Added keywords, as if they were a document's title."""
    return Example(dict.fromkeys(words[:MOST_KEYWORDS], EMPHASIS[0]))
