"""Whether a title, preview or link would give a denied word away."""

from collections.abc import Callable, Collection, Iterable
from typing import Protocol
from urllib.parse import unquote

from likewire.model_file.codec import EMPTY_CODE
from likewire.model_file.vocabulary import Vocabulary
from likewire.text.stems import stemmer
from likewire.text.tokens import tokens


class Encoder(Protocol):
    """What publishing needs of a model, whole or thin."""

    @property
    def id(self) -> str: ...

    @property
    def language(self) -> str: ...
    @property
    def vocabulary(self) -> Vocabulary: ...

    def encode_many(self, texts: Iterable[str], deny: Iterable[str] = ...) -> list[bytes]: ...


class SettingAside:
    """For texts in a language that a space lacks: each gets the empty code, which matches nothing."""

    def __init__(self, model: Encoder) -> None:
        self.id = model.id
        self.language = model.language
        self.vocabulary = model.vocabulary

    def encode_many(self, texts: Iterable[str], deny: Iterable[str] = ()) -> list[bytes]:
        return [EMPTY_CODE for _ in texts]


def deny_filter(model: Encoder, deny: Collection[str]) -> Callable[[str], bool]:
    """A test for every form that the model keeps out of a code, and for every word with a denied one's stem."""
    if not deny:
        return lambda text: False
    vocabulary = model.vocabulary
    denied = vocabulary.denied(deny)
    stem = stemmer(model.language)
    stems = set(stem(tokens(" ".join(deny))))

    def denies(text: str) -> bool:
        readable = f"{text} {unquote(text)}"  # in a link, `%20` would hide the word that follows it
        return vocabulary.denies(denied, readable) or not stems.isdisjoint(stem(tokens(readable)))

    return denies
