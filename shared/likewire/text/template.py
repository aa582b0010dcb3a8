"""What several documents share word for word, such as a note's template or a mail's signature, is not their subject."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import TypeVar

from likewire.text.tokens import tokens

_PHRASE_END = re.compile(r"([\n:|。]|[.!?](?=\s))")
_CHARACTERS = 20_000  # a code's keywords come from no further
_FEWEST_HOLDERS = 3
_FEWEST_PHRASES = 3  # one or two, such as a tag before each title, may well be the subject
_LONG_PHRASE = 8
_FEWEST_OWN_WORDS = 4

Example = TypeVar("Example")


def _words(phrase: str) -> list[str]:
    """Dates, counts and ticks are filled in anew each time."""
    return [token for token in tokens(phrase) if not token[0].isdigit()]


def _key(words: list[str]) -> int:
    return zlib.crc32(" ".join(words).encode())


def phrase_keys(text: str) -> frozenset[int]:
    """A number for each line, sentence and field name."""
    return frozenset(map(_key, filter(None, map(_words, _PHRASE_END.split(text[:_CHARACTERS])[::2]))))


def shared_keys(documents: Iterable[frozenset[int]]) -> frozenset[int]:
    """The phrases that three different documents hold, or both of two."""
    distinct = set(documents)
    holders = Counter(key for keys in distinct for key in keys)
    fewest = max(2, min(len(distinct), _FEWEST_HOLDERS))
    return frozenset(key for key, count in holders.items() if count >= fewest)


def shared_phrases(texts: list[str]) -> frozenset[int]:
    return shared_keys(map(phrase_keys, texts)) if len(texts) > 1 else frozenset()


def without_template(text: str, template: Set[int]) -> str:
    """Nothing, if the template was hardly filled in."""
    pieces = _PHRASE_END.split(text[:_CHARACTERS])
    removed = []
    own_words = 0
    for place in range(0, len(pieces), 2):
        words = _words(pieces[place])
        if words and _key(words) in template:
            pieces[place] = ""
            removed.append(len(words))
        else:
            own_words += len(words)
    if len(removed) < _FEWEST_PHRASES and max(removed, default=0) < _LONG_PHRASE:
        return text
    return "".join(pieces) + text[_CHARACTERS:] if own_words >= _FEWEST_OWN_WORDS else ""


def written_or_whole(own: Sequence[Example], whole: Sequence[Example]) -> list[Example]:
    """An example that is the template alone is left out, unless most are: then they are copies of one document."""
    written = [example for example in own if example]
    return written if 2 * len(written) > len(whole) else list(whole)


def own_examples(examples: Sequence[str | Example], template: Set[int]) -> list[str | Example]:
    """Only texts can lose the template. Keywords stay as they are."""
    if not template:
        return list(examples)
    own = [without_template(example, template) if isinstance(example, str) else example for example in examples]
    return written_or_whole(own, examples)
