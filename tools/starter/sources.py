"""The openly licensed text that the starter model is made from."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import wordfreq

from likewire.text.corpus import read_corpus
from likewire.text.tokens import tokens

CANDIDATES = 170_000  # plurals are folded into their singulars, so more words are read than are listed
PASSAGES = 40_000
_SPELLING = re.compile("[a-zß-ÿ][a-zß-ÿ0-9]*|[0-9][a-z]")
_NEW_WORDS = Path(__file__).with_name("new_words.txt")


class Definition(NamedTuple):
    words: list[str]
    text: str


def frequencies() -> dict[str, float]:
    """The commonest words, in that order."""
    known = wordfreq.get_frequency_dict("en", "large")
    words = [word for word in wordfreq.iter_wordlist("en", "large") if _SPELLING.fullmatch(word)]
    return {word: known[word] for word in [word for word in words if tokens(word) == [word]][:CANDIDATES]}


def new_words() -> list[Definition]:
    lines = [line.split(": ", 1) for line in _NEW_WORDS.read_text("utf-8").splitlines() if not line.startswith("#")]
    return [Definition([word], text) for word, text in lines]


def definitions(wordnet: Path) -> list[Definition]:
    found = []
    for part in ("noun", "adj", "verb"):
        for line in (wordnet / f"data.{part}").read_text("utf-8").splitlines():
            if not line.startswith(" "):
                head, gloss = line.split("|", 1)
                fields = head.split()
                names = [
                    name.partition("(")[0].replace("_", " ") for name in fields[4 : 4 + 2 * int(fields[3], 16) : 2]
                ]
                meaning = gloss.partition('; "')[0].strip()[:140]
                found.append(Definition([name.lower() for name in names], f"{', '.join(names[:3])}: {meaning}"))
    return found


def irregular_forms(wordnet: Path, listed: set[str]) -> list[str]:
    """A line for each: the form, and then its listed bases."""
    forms: dict[str, set[str]] = {}
    for part in ("noun", "verb", "adj"):
        for form, *bases in map(str.split, (wordnet / f"{part}.exc").read_text("utf-8").splitlines()):
            forms.setdefault(form, set()).update(listed.intersection(bases))
    return [
        " ".join([form, *sorted(bases)]) for form, bases in sorted(forms.items()) if bases and tokens(form) == [form]
    ]


def articles(corpora: Path) -> list[str]:
    return [document.text for document in read_corpus(corpora / "wikipedia-schools" / "train.jsonl.gz")]


def passages(texts: list[str]) -> list[str]:
    rng = np.random.default_rng(0)
    split = [text.split() for text in texts]
    found = []
    for article in rng.integers(len(split), size=PASSAGES):
        start = rng.integers(max(len(split[article]) - 50, 1))
        found.append(" ".join(split[article][start : start + rng.integers(8, 50)]))
    return found
