"""Finds a FreeDict dictionary, and reads the English phrases out of its entries."""

import math
import re
from functools import lru_cache
from pathlib import Path

from likewire.errors import InputError
from likewire.translation.dictd import Database

FOLDERS = [Path(prefix, "share/dictd") for prefix in ("/usr", "/usr/local", "/opt/homebrew")]

_ASIDE = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}|(?<!\S)/[^/\s][^/]*/(?!\w)|\b(?:sb|sth|so|sw|etc)\.(?:'s)?")
# An abbreviation follows its phrase, or the phrase's grammar tag, with no comma: "United StatesUS".
_SEPARATOR = re.compile(r"<[^<>]*>|[,;]|(?<=[a-z]{3})(?=[A-Z])")
_SENSE_NUMBER = re.compile(r"\d+\.(?: |$)")
_NO_TRANSLATION = ("  ", " see:")  # examples, notes and synonyms are indented
_LATER_PHRASE = 0.6


def installed(code: str) -> Path:
    """The system's dictionary from a language, given by its three-letter code, into English."""
    name = f"freedict-{code}-eng"
    for folder in FOLDERS:
        if (index := folder / f"{name}.index").is_file():
            return index
    raise InputError(
        f"the dictionary {name} is not installed. On Debian or Ubuntu run `apt install dict-{name}`; elsewhere, "
        "download its dictd form from freedict.org and give its .index file as --dictionary",
        code="no_dictionary",
    )


def parse_entry(entry: str) -> list[tuple[str, float]]:
    """An entry's English phrases, each with a weight.

    FreeDict has no frequencies. But its editors give common senses more examples and cross-references, and put the
    usual phrase of a sense first.
    """
    lines = entry.splitlines()[1:]
    attention = 1 + math.log1p(sum(line.lstrip().startswith('"') for line in lines) + entry.count("{") / 8)
    phrases = []
    for line in lines:
        if line.startswith(_NO_TRANSLATION):
            continue
        line = line[number.end() :] if (number := _SENSE_NUMBER.match(line)) else line
        parts = (" ".join(part.split()) for part in _SEPARATOR.split(_ASIDE.sub(" ", line)))
        for place, phrase in enumerate(filter(None, parts)):
            phrases.append((phrase, attention * (_LATER_PHRASE if place else 1)))
    return phrases


class Dictionary(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.translations = lru_cache(maxsize=50_000)(self._translations)

    def _translations(self, word: str) -> list[tuple[str, float]]:
        return [phrase for entry in self.entries(word) for phrase in parse_entry(entry)]
