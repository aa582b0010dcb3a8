"""How titles are spelled, and how titles and texts are reduced to comparable words."""

import re
from urllib.parse import unquote

from likewire.text.stems import primary_language, stemmer
from likewire.text.tokens import tokens

_QUALIFIER = re.compile(r" \([^()]*\)$")


def page_title(name: str) -> str:
    """A title as MediaWiki stores it, from a link or a URL: `%C3%A9mile_Zola#Life` is `Émile Zola`."""
    title = " ".join(unquote(name.partition("#")[0]).replace("_", " ").split())
    capital = title[:1].upper()
    return capital + title[1:] if len(capital) == 1 else title


def _stop_words(language: str) -> frozenset[str]:
    from likewire.extracts.collection import ENGLISH_STOPS  # slow to import, and an index brings its own

    return ENGLISH_STOPS if primary_language(language) == "en" else frozenset()


class Stems:
    """Stems, less stop words."""

    def __init__(self, language: str, stop_words: frozenset[str] | None = None) -> None:
        self.of_words = stemmer(language)
        self.stop_words = _stop_words(language) if stop_words is None else stop_words

    def words(self, text: str) -> list[str]:
        return [word for word in tokens(text) if word not in self.stop_words]

    def of_text(self, text: str) -> list[str]:
        return self.of_words(self.words(text))

    def of_title(self, title: str) -> list[str]:
        """`Mercury (planet)` is found in a text as plain `mercury`."""
        return self.of_text(_QUALIFIER.sub("", title))
