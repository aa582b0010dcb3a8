"""What encodes each text that is published."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Protocol

from likewire.model_file.codec import EMPTY_CODE
from likewire.model_file.vocabulary import Vocabulary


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


async def encoders_for(
    ids: Sequence[str | None], active: str, load: Callable[[str], Awaitable[Encoder]]
) -> list[Encoder]:
    """One for each of the ids that `SpaceModels.ids_for` gave."""
    encoders = {id: await load(id) if id else SettingAside(await load(active)) for id in set(ids)}
    return [encoders[id] for id in ids]
