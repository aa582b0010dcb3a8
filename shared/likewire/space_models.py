"""A space's models, one for each of its languages, and which of them a text is for."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from likewire.errors import InputError
from likewire.methods.glossary import translated_example
from likewire.model import Model
from likewire.text.language import detected_languages
from likewire.text.stems import usual_tag

_ADDING_A_LANGUAGE = "its operator adds one with `likewire model push starter --language TAG`"

Example = str | Mapping[str, Any]


def set_aside_note(count: int) -> str:
    return f"set aside {count:,} for being in a language that the space lacks; {_ADDING_A_LANGUAGE}"


@dataclass(frozen=True)
class SpaceModels:
    ids: Mapping[str, str]  # by language, the active model first; a client may not know a lone one's language
    load: Callable[[str], Awaitable[Model]]

    @property
    def active(self) -> str:
        return next(iter(self.ids.values()))

    async def only(self, language: str | None) -> "SpaceModels":
        """For someone who says what language the texts are in."""
        if language is None:
            return self
        tag = usual_tag(language)
        model = await self.of_language(tag)
        if usual_tag(model.language) != tag:
            message = f"the space lacks the language {language[:35]!r}; {_ADDING_A_LANGUAGE}"
            raise InputError(message, code="wrong_language")
        return SpaceModels({tag: model.id}, self.load)

    async def of_language(self, language: object) -> Model:
        """The active model, if the space has none of that language."""
        return await self.load(self.ids.get(usual_tag(str(language)), self.active))

    async def ids_for(self, texts: Sequence[str], hints: Sequence[str] = ()) -> list[str | None]:
        """None for a text that is surely in a language that the space lacks. `hints` are what their sources declare."""
        if len(self.ids) == 1:
            return [self.active] * len(texts)
        languages = await asyncio.to_thread(detected_languages, texts, list(self.ids), hints)
        return [language and self.ids[language] for language in languages]

    async def examples(
        self, given: Sequence[Example], model: Model | None = None, deny: Collection[str] = ()
    ) -> tuple[Model, list[Example]]:
        """The model for a profile, by default that of most of the texts, and all the examples in its language."""
        texts = list(dict.fromkeys(each for each in given if isinstance(each, str)))
        ids = dict(zip(texts, await self.ids_for(texts), strict=True))
        counts = Counter(filter(None, ids.values()))
        target = model or await self.load(max(self.ids.values(), key=counts.__getitem__))
        others = {id: await self.load(id) for id in counts.keys() - {target.id}}

        def translated(example: Example) -> Example:
            if isinstance(example, str) and (source := others.get(ids[example] or "")):
                return translated_example(source.example(example, deny), source, target)
            return example

        return target, await asyncio.to_thread(list, map(translated, given)) if others else list(given)
