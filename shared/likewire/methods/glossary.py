"""A profile's recipe in another language. It goes by way of English, whose general model every install has.

So a recipe in any other language carries a glossary: the nearest English word to each of its own.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

from likewire.errors import InputError
from likewire.matching.interest import malformed
from likewire.matching.options import Options
from likewire.methods import starter
from likewire.methods.general.nearest import NearestWords
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.bags import MOST_COUNT
from likewire.model_file.examples import MOST_KEYWORD_CHARACTERS, is_name
from likewire.text.stems import primary_language

Stored = Mapping[str, Any]


class RecipeLanguage(NamedTuple):
    language: str
    english: Mapping[str, str] | None

    @staticmethod
    def from_dict(data: Stored) -> "RecipeLanguage":
        english = data.get("english")
        words = [*english, *english.values()] if isinstance(english, dict) else [english] if english is not None else []
        if not isinstance(english, dict | None) or not all(is_name(word, MOST_KEYWORD_CHARACTERS) for word in words):
            raise malformed("english")
        return RecipeLanguage(data["language"], english)

    @staticmethod
    def of(model: AbstractModel, examples: Iterable[Stored], options: Options) -> "RecipeLanguage":
        if model.trained or primary_language(model.language) == "en":
            return RecipeLanguage(model.language, None)
        english = starter.english().derived(NearestWords).to(model, _phrases(examples, options))
        changed = {phrase: text[:MOST_KEYWORD_CHARACTERS] for phrase, text in english.items() if text != phrase}
        return RecipeLanguage(model.language, changed)

    def to_dict(self) -> dict[str, Any]:
        return {"language": self.language} | ({} if self.english is None else {"english": dict(self.english)})


class Translation:
    def __init__(
        self, source: RecipeLanguage, model: AbstractModel, examples: Iterable[Stored], options: Options
    ) -> None:
        to_english = primary_language(model.language) == "en"
        if (source.english is None and primary_language(source.language) != "en") or (model.trained and not to_english):
            message = f"the profile is in the language {source.language[:35]!r}, and the model in {model.language!r}"
            raise InputError(message, code="wrong_language")
        english = {phrase: (source.english or {}).get(phrase, phrase) for phrase in _phrases(examples, options)}
        nearest = {} if to_english else model.derived(NearestWords).to(starter.english(), english.values())
        self.phrases = {phrase: nearest.get(text, text)[:MOST_KEYWORD_CHARACTERS] for phrase, text in english.items()}
        self._vocabulary = model.vocabulary

    def example(self, example: Stored) -> Stored:
        keywords: Counter[str] = Counter()
        for phrase, count in example["keywords"].items():
            keywords[self.phrases[phrase]] += count
        return {"keywords": {phrase: min(count, MOST_COUNT) for phrase, count in keywords.items()}}

    def options(self, options: Options) -> Options:
        keywords = tuple(filter(self._vocabulary.words_of, (self.phrases[phrase] for phrase in options.keywords)))
        return options._replace(keywords=keywords, disabled=tuple(self.phrases[phrase] for phrase in options.disabled))


def translated_example(example: Stored, source: AbstractModel, target: AbstractModel) -> Stored:
    language = RecipeLanguage.of(source, [example], Options())
    return Translation(language, target, [example], Options()).example(example)


def translated_rules(source: RecipeLanguage | None, model: AbstractModel, options: Options) -> Mapping[str, str]:
    if source is None or not (options.require or options.forbid):
        return {}
    return Translation(source, model, (), Options(require=options.require, forbid=options.forbid)).phrases


def translated_recipe(stored: Stored, model: AbstractModel) -> Stored:
    """A stored profile, or its options, for building on under this model. What cannot be translated stays."""
    if primary_language(stored.get("language", model.language)) == primary_language(model.language):
        return stored
    options = Options(keywords=tuple(stored.get("keywords", ())), disabled=tuple(stored.get("disabled", ())))
    interests = stored.get("interests", [])
    examples = chain(stored.get("unlike", ()), *(interest["sample"] for interest in interests))
    try:
        translation = Translation(RecipeLanguage.from_dict(stored), model, examples, options)
    except InputError:
        return stored
    chosen = translation.options(options)
    return {
        **stored,
        "language": model.language,
        "keywords": list(chosen.keywords),
        "disabled": [*dict.fromkeys([*options.disabled, *chosen.disabled])],
        "unlike": list(map(translation.example, stored.get("unlike", ()))),
        "interests": [one | {"sample": list(map(translation.example, one["sample"]))} for one in interests],
    }


def _phrases(examples: Iterable[Stored], options: Options) -> list[str]:
    chosen = chain(options.keywords, options.disabled, options.require, options.forbid)
    return [*(phrase for example in examples for phrase in example["keywords"]), *chosen]
