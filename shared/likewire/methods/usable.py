"""Examples that could only alert wrongly are left out, and a profile of nothing else is refused."""

from collections.abc import Mapping
from typing import Any

from likewire.errors import InputError
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.examples import check_example
from likewire.text.language import foreign_language
from likewire.text.stems import primary_language
from likewire.text.stop_words import STOP_WORDS
from likewire.text.tokens import tokens

_CHARACTERS = 1000


def usable_examples(model: AbstractModel, examples: list[str | Mapping[str, Any]]) -> list[str | Mapping[str, Any]]:
    faults = [_fault(model, example) for example in examples]
    if faults and all(faults):
        raise InputError(f"the examples {faults[0]}", code="no_known_words")
    return [example for example, fault in zip(examples, faults, strict=True) if not fault]


def _fault(model: AbstractModel, example: str | Mapping[str, Any]) -> str | None:
    text = example if isinstance(example, str) else " ".join(check_example(example)["keywords"])
    if language := foreign_language(model, text):
        return (
            f"are in the language {language!r}, and the model's is {model.language!r}: "
            "it takes a model of their language, a starter or a trained one"
        )
    if _only_stop_words(model, text[:_CHARACTERS]) and _only_stop_words(model, text):
        return "hold nothing but stop words, such as 'the' and 'which', so they have no subject"
    return None


def _only_stop_words(model: AbstractModel, text: str) -> bool:
    words = tokens(text)
    return bool(words) and primary_language(model.language) == "en" and STOP_WORDS.issuperset(words)
