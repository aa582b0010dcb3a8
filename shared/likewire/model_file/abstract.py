"""A model as streams, profiles and the matcher see it: a file and a codec, of whichever method."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from likewire import limits
from likewire.errors import InputError
from likewire.model_file.codec import Codec, refuse_faults
from likewire.model_file.file import ModelFile
from likewire.model_file.resolved import Resolved
from likewire.text.tokens import tokens


class AbstractModel(ModelFile, ABC):
    trained: bool  # else it has no topics of its own, and learns from streams

    @cached_property
    @abstractmethod
    def codec(self) -> Codec: ...

    def encode(self, text: str, deny: Iterable[str] = ()) -> bytes:
        """The text's code. Words in `deny`, in any of their forms, have no part in it."""
        return self.encode_many([text], deny)[0]

    def encode_many(self, texts: Iterable[str], deny: Iterable[str] = ()) -> list[bytes]:
        return self.codec.encode(checked_texts(texts), self.vocabulary.denied(deny))

    def example(self, text: str, deny: Iterable[str] = ()) -> dict[str, Any]:
        """What a profile needs of a text: its keywords and its topics' names, fit for JSON."""
        return self.codec.examples(checked_texts([text]), self.vocabulary.denied(deny))[0]

    def coverage(self, text: str) -> float:
        """The share of the text's words that the model knows."""
        found = tokens(checked_texts([text])[0])
        return sum(map(self.vocabulary.knows, found)) / max(len(found), 1)

    def faults(self, codes: Sequence[bytes]) -> dict[int, str]:
        """The places of the malformed codes, each with its reason."""
        return self.codec.faults(codes)

    def resolve(self, codes: Sequence[bytes]) -> Resolved:
        """What the codes hold. For matching, resolve them through a stream."""
        with _as_byte_strings():
            return self.codec.resolve(codes)

    def check_codes(self, codes: Sequence[bytes]) -> None:
        with _as_byte_strings():
            refuse_faults(self.faults(codes))

    def extend(self, resolved: Resolved) -> Resolved:
        return self.generalisations.extend(resolved)


@contextmanager
def _as_byte_strings() -> Iterator[None]:
    try:
        yield
    except TypeError:
        raise InputError("codes must be a list of byte strings", code="malformed_code") from None


def checked_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes):
        raise InputError("texts must be a list of strings, not one string")
    listed = list(texts)
    for place, text in enumerate(listed):
        if not isinstance(text, str):
            raise InputError(f"text {place} is {type(text).__name__}, not a string")
    limits.TEXT_CHARACTERS.check(max(map(len, listed), default=0))
    return listed
