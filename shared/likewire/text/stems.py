"""Snowball stems. Only training uses them: a model's table of word forms spares devices a stemmer."""

import re
from collections.abc import Callable

_OTHER_TAGS = {"no": "nb", "tl": "fil", "bs": "sh", "hr": "sh", "sr": "sh"}


def primary_language(language: str) -> str:
    """A language tag without its region or script: `pt` for `pt-BR`."""
    return re.split("[-_]", language.strip().lower())[0]


def usual_tag(language: str) -> str:
    """The primary language, under the tag that its starter model has."""
    primary = primary_language(language)
    return _OTHER_TAGS.get(primary, primary)


def stemmer(language: str) -> Callable[[list[str]], list[str]]:
    """A function from tokens to their stems. Where Snowball lacks the language, each token is its own stem."""
    import Stemmer

    name = primary_language(language)
    try:
        snowball = Stemmer.Stemmer({"nb": "no", "nn": "no"}.get(name, name), 0)
    except (KeyError, UnicodeError):
        return list
    return lambda words: [stem or word for word, stem in zip(words, snowball.stemWords(words), strict=True)]
