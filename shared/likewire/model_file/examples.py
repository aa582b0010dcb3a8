"""An example as a profile keeps it: words and names, so that it means something to any model of its language.

    {"keywords": {"orbit": 6, "lunar": 1}, "topics": ["science/space"], "share": 93}

`keywords` are a text's weightiest words, each with its count as `model_file.bags` counts. `topics` are those of its
code. `share` is the length of the keywords' weights as a percentage of the whole text's; an example made from a code
has none.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from likewire.errors import InputError
from likewire.model_file.bags import MOST_COUNT
from likewire.model_file.resolved import MOST_LEVELS
from likewire.model_file.vocabulary import NOTHING, Denied, Vocabulary

MOST_KEYWORDS = 256
MOST_NAME_CHARACTERS = 1000
MOST_KEYWORD_CHARACTERS = 100


class Example(NamedTuple):
    counts: dict[int, int]  # by word of one model
    topics: tuple[str, ...] = ()
    share: int | None = None
    spellings: Mapping[int, str] = MappingProxyType({})  # of the words that the model only hashes

    def to_dict(self, vocabulary: Vocabulary) -> dict[str, Any]:
        keywords = {self.spellings.get(word) or vocabulary.readable[word]: count for word, count in self.counts.items()}
        return {"keywords": keywords, "topics": list(self.topics)} | ({"share": self.share} if self.share else {})


def is_sendable(text: str) -> bool:
    """Lone surrogates get through JSON, but could not be stored or sent on as UTF-8."""
    return text.isascii() or text.encode(errors="ignore").decode() == text


def is_name(value: object, most: int = MOST_NAME_CHARACTERS) -> bool:
    return isinstance(value, str) and len(value) <= most and is_sendable(value)


def check_example(data: object) -> Mapping[str, Any]:
    """The example less any keys of other names, once it is found to have the right form."""
    if not isinstance(data, Mapping) or not isinstance(keywords := data.get("keywords"), dict):
        raise _malformed("must be a text, or an object with `keywords` that maps words to counts")
    if len(keywords) > MOST_KEYWORDS:
        raise InputError(f"over the limit of {MOST_KEYWORDS} keywords for an example", code="limit_exceeded")
    strings = set(map(type, keywords)) <= {str} and is_sendable("".join(keywords))
    if not strings or max(map(len, keywords), default=0) > MOST_KEYWORD_CHARACTERS:
        raise _malformed(f"has a keyword that is no word of up to {MOST_KEYWORD_CHARACTERS} characters")
    counts = keywords.values()
    if not set(map(type, counts)) <= {int} or (counts and not 1 <= min(counts) <= max(counts) <= MOST_COUNT):
        raise _malformed(f"has a count that is no whole number from 1 to {MOST_COUNT}")
    topics = data.get("topics", [])
    share = data.get("share", 100)
    if not isinstance(topics, list) or len(topics) > MOST_LEVELS:
        raise _malformed(f"has `topics` that are no list of up to {MOST_LEVELS} names")
    if not all(map(is_name, topics)):
        raise _malformed("has a topic that is no name")
    if type(share) is not int or not 1 <= share <= 100:
        raise _malformed("has a `share` that is no whole number from 1 to 100")
    return {key: data[key] for key in ("keywords", "topics", "share") if key in data}


def read_example(data: object, vocabulary: Vocabulary, denied: Denied = NOTHING) -> Example:
    """An example in one model's words, less those that the model lacks and those denied."""
    checked = check_example(data)
    counts: dict[int, int] = {}
    spellings: dict[int, str] = {}
    for keyword, count in checked["keywords"].items():
        for word, spelling in vocabulary.spelled(keyword):
            if word not in denied.words and not (denied.tokens and vocabulary.denies(denied, spelling)):
                counts[word] = min(counts[word] + count, MOST_COUNT) if word in counts else count
                if word >= vocabulary.listed:
                    spellings.setdefault(word, spelling)
    kept = counts if len(counts) <= MOST_KEYWORDS else dict(list(counts.items())[:MOST_KEYWORDS])
    return Example(kept, tuple(checked.get("topics", ())), checked.get("share"), spellings)


def _malformed(fault: str) -> InputError:
    return InputError(f"an example {fault}", code="malformed_profile")
