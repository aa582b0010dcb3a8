"""A space's models, one for each of its languages, and which of them a text is for."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any, NamedTuple

from likewire.errors import InputError
from likewire.methods.glossary import translated_example
from likewire.model import Model
from likewire.model_file.examples import check_example
from likewire.text.language import detected_languages
from likewire.text.stems import usual_tag

_ADDING_A_LANGUAGE = "its operator adds one with `likewire model push starter --language TAG`"

Example = str | Mapping[str, Any]


def set_aside_note(count: int) -> str:
    return f"set aside {count:,} for being in a language that the space lacks; {_ADDING_A_LANGUAGE}"


class Recipe(NamedTuple):
    model: Model
    examples: list[Example]
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class SpaceModels:
    ids: Mapping[str, str]  # by language, the active model first; a client may not know a lone one's language
    load: Callable[[str], Awaitable[Model]]

    @staticmethod
    def of(*models: Model) -> "SpaceModels":
        async def load(id: str) -> Model:
            return next(model for model in models if model.id == id)

        ids: dict[str, str] = {}
        for model in models:
            ids.setdefault(usual_tag(model.language), model.id)
        return SpaceModels(ids, load)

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

    def check_wanted(self, languages: Collection[str]) -> None:
        if languages and self.ids.keys().isdisjoint(languages):
            message = f"the space has {', '.join(self.ids)}, and none of the languages wanted; {_ADDING_A_LANGUAGE}"
            raise InputError(message, code="wrong_language")

    async def recipe(
        self,
        examples: Sequence[Example],
        changes: Mapping[str, Any],
        *,
        language: str | None = None,
        deny: Collection[str] = (),
    ) -> Recipe:
        """What to build a profile from, all in one language: the one given, or else that of most of the examples."""
        liked = await self._with_ids(examples)
        votes = Counter(id for id, _ in liked or await self._with_ids(changes.get("keywords", ())))
        model = await (
            self.of_language(language) if language else self.load(max(self.ids.values(), key=votes.__getitem__))
        )
        if "unlike" in changes:
            changes = {**changes, "unlike": await self._under(model, await self._with_ids(changes["unlike"]), deny)}
        return Recipe(model, await self._under(model, liked, deny), changes)

    async def _with_ids(self, examples: Sequence[Example]) -> list[tuple[str | None, Example]]:
        """A text's language is detected. Keywords may name theirs."""
        detected = iter(await self.ids_for([example for example in examples if isinstance(example, str)]))

        def id_of(example: Example) -> str | None:
            if isinstance(example, Mapping):
                return self.ids.get(usual_tag(str(example.get("language"))))
            return next(detected) if isinstance(example, str) else None

        return [(id_of(example), example) for example in examples]

    async def _under(
        self, model: Model, given: list[tuple[str | None, Example]], deny: Collection[str]
    ) -> list[Example]:
        others = {id: await self.load(id) for id in {id for id, _ in given} if id and id != model.id}

        def translated(id: str | None, example: Example) -> Example:
            if (source := others.get(id or "")) is None:
                return example
            keywords = source.example(example, deny) if isinstance(example, str) else check_example(example)
            return translated_example(keywords, source, model)

        return (
            await asyncio.to_thread(list, starmap(translated, given)) if others else [example for _, example in given]
        )
