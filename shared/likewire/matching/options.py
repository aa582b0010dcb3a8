"""What a subscriber may choose about a profile. The choices are stored, so that they hold under a later model too."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from likewire import limits
from likewire.errors import InputError
from likewire.model_file.examples import MOST_KEYWORD_CHARACTERS, is_name
from likewire.model_file.resolved import MOST_LEVELS
from likewire.text.stems import usual_tag
from likewire.text.tokens import tokens

STRICTNESS = ("many", "balanced", "strict")
RULES = ("require", "forbid", "languages")
MOST_STRICTNESS = 100  # either way from 0, when it is given as a number


class Options(NamedTuple):
    strictness: str | float = "balanced"
    levels: int | None = None  # None leaves it to the method; more than the model has means all that it has
    extend: bool | None = None
    keywords: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()
    require: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()  # with none, every language is wanted

    @staticmethod
    def checked(
        strictness: object,
        levels: object,
        extend: object,
        keywords: object,
        disabled: object,
        require: object,
        forbid: object,
        languages: object,
    ) -> "Options":
        strictness = checked_strictness(strictness)
        if levels is not None and (type(levels) is not int or not 1 <= levels <= MOST_LEVELS):
            raise InputError(f"levels must be a whole number from 1 to {MOST_LEVELS}")
        if extend is not None and not isinstance(extend, bool):
            raise InputError("extend must be true or false")
        required = _checked_rule("require", require)
        forbidden = _checked_rule("forbid", forbid)
        forbidden_tokens = list(map(tokens, forbidden))
        if both := [phrase for phrase in required if tokens(phrase) in forbidden_tokens]:
            raise InputError(f"{both[0]!r} cannot be both required and forbidden")
        chosen = checked_keywords(keywords), checked_keywords(disabled)
        return Options(strictness, levels, extend, *chosen, required, forbidden, _checked_languages(languages))

    def shift(self, named: Mapping[str, float]) -> float:
        """What the strictness adds to a fitted threshold, given what each name does."""
        return named[self.strictness] if isinstance(self.strictness, str) else self.strictness


def checked_strictness(strictness: object) -> str | float:
    if isinstance(strictness, str) and strictness in STRICTNESS:
        return strictness
    if isinstance(strictness, int | float) and not isinstance(strictness, bool) and abs(strictness) <= MOST_STRICTNESS:
        return strictness
    numbers = f"a threshold from -{MOST_STRICTNESS} to {MOST_STRICTNESS}"
    raise InputError(f"strictness must be one of {', '.join(STRICTNESS)}, or {numbers}")


def checked_keywords(keywords: object) -> tuple[str, ...]:
    if isinstance(keywords, str | bytes) or not isinstance(keywords, Iterable):
        raise InputError("keywords must be a list of words")
    listed = tuple(keywords)
    limits.CHOSEN_KEYWORDS.check(len(listed))
    if not all(is_name(keyword, MOST_KEYWORD_CHARACTERS) for keyword in listed):
        raise InputError(f"a keyword must be a string of up to {MOST_KEYWORD_CHARACTERS} characters")
    return listed


def _checked_rule(name: str, phrases: object) -> tuple[str, ...]:
    if isinstance(phrases, str | bytes) or not isinstance(phrases, Iterable):
        raise InputError(f"{name} must be a list of words")
    listed = tuple(phrases)
    limits.RULES.check(len(listed))
    for phrase in listed:
        if not is_name(phrase, MOST_KEYWORD_CHARACTERS):
            raise InputError(f"each entry of {name} must be a string of up to {MOST_KEYWORD_CHARACTERS} characters")
        if not tokens(phrase):
            raise InputError(f"cannot {name} {phrase!r}: a word has from 2 to 40 letters or digits")
    return tuple(dict.fromkeys(listed))


def _checked_languages(languages: object) -> tuple[str, ...]:
    if isinstance(languages, str | bytes) or not isinstance(languages, Iterable):
        raise InputError("languages must be a list of tags, such as ['de', 'en']")
    listed = tuple(languages)
    limits.RULES.check(len(listed))
    for tag in listed:
        if not isinstance(tag, str) or not re.fullmatch("[a-z]{2,3}", usual_tag(tag)):
            raise InputError(f"{str(tag)[:35]!r} is no language tag, such as 'de'")
    return tuple(dict.fromkeys(map(usual_tag, listed)))


def is_wanted(language: str, languages: Collection[str]) -> bool:
    return not languages or usual_tag(language) in languages
