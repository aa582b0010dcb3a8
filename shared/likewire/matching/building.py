"""From examples to a profile, in the steps that all methods share.

A method's own step is the function `build_interests(model, request)` in `likewire.methods.<method>.interests`.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any, NamedTuple

from likewire import limits
from likewire.errors import InputError
from likewire.matching.interest import Interest
from likewire.matching.naming import distinct_names
from likewire.matching.options import Options, checked_keywords
from likewire.matching.profile import Profile
from likewire.model.bags import EMPHASIS
from likewire.model.examples import MOST_KEYWORDS, Example, read_example
from likewire.model.model import Model, checked_texts
from likewire.model.vocabulary import NOTHING, Denied

MOST_SAMPLED, MOST_UNLIKE = 32, 48
_SAMPLE_BYTES = limits.PROFILE_BYTES.most // 2  # the weights of the most interests fit in the other half

Stored = Mapping[str, Any]


class Request(NamedTuple):
    """Every example has a known word, and none has a disabled one."""

    examples: list[Example]
    unlike: list[Example]
    options: Options
    added: list[int]  # the words of `options.keywords`
    disabled: frozenset[int]
    groups: list[list[int]] | None = None  # when rebinding: the examples of each interest, to be kept as they are


class Built(NamedTuple):
    """An interest, without its name, size and sample, and the places of the examples that it was made from."""

    interest: Interest
    members: Sequence[int]


def build_profile(
    model: Model,
    texts: Iterable[str | Stored],
    unlike: Iterable[str | Stored],
    options: Options,
    disabled: object,
    deny: Iterable[str] = (),
) -> Profile:
    denied = model.vocabulary.denied([*checked_keywords(disabled), *checked_texts(deny)])
    known = {keyword: set(model.vocabulary.words_of(keyword)) for keyword in options.keywords}
    if unknown := [keyword for keyword, words in known.items() if not words]:
        raise InputError(f"the model does not know the keyword {unknown[0]!r}", code="no_known_words")
    options = options._replace(keywords=tuple(keyword for keyword in known if not known[keyword] & denied.words))
    examples, against = _read(model, texts, denied), _read(model, unlike, denied)[-MOST_UNLIKE:]
    request = _request(model, examples, against, options, denied)
    built = _build(model, request)

    stored_unlike = tuple(example.to_dict(model.vocabulary) for example in against)
    samples = _samples(model, examples, [one.members for one in built], _SAMPLE_BYTES - len(json.dumps(stored_unlike)))
    names = distinct_names([interest.keywords for interest, _ in built])
    interests = [
        replace(interest, name=name, size=len(members) if examples else 0, sample=sample)
        for (interest, members), name, sample in zip(built, names, samples, strict=True)
    ]
    return Profile(model, tuple(interests), options, stored_unlike)


def rebind(
    model: Model, stored: Sequence[tuple[str, int, tuple[Stored, ...]]], unlike: Sequence[Stored], options: Options
) -> Profile:
    """Make each interest again from its sample. Names and samples are kept, so losses do not add up over models."""
    limits.EXAMPLES.check(sum(len(sample) for _, _, sample in stored))
    examples: list[Example] = []
    groups, kept = [], []
    for name, size, sample in stored:
        if known := _read(model, sample, NOTHING):
            groups.append(list(range(len(examples), len(examples) + len(known))))
            kept.append({"name": name, "size": size, "sample": sample})
            examples += known
    request = _request(model, examples, _read(model, unlike[-MOST_UNLIKE:], NOTHING), options, NOTHING)
    interests = [interest for interest, _ in _build(model, request._replace(groups=groups or None))]
    names = distinct_names([interest.keywords for interest in interests])
    described: list[dict[str, Any]] = [*kept, *({"name": name} for name in names[len(kept) :])]
    renamed = tuple(replace(interest, **fields) for interest, fields in zip(interests, described, strict=False))
    return Profile(model, renamed, options, tuple(unlike))


def keywords_example(words: Sequence[int]) -> Example:
    """Added keywords, as if they were a document's title."""
    return Example(dict.fromkeys(words[:MOST_KEYWORDS], EMPHASIS[0]))


def _read(model: Model, given: Iterable[str | Stored], denied: Denied) -> list[Example]:
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError("examples must be a list of texts")
    items = list(given)
    limits.EXAMPLES.check(len(items))
    made = iter(model.codec.examples(checked_texts(item for item in items if isinstance(item, str)), denied))
    read = (read_example(next(made) if isinstance(item, str) else item, model.vocabulary, denied) for item in items)
    return [example for example in read if example.counts]


def _request(model: Model, examples: list[Example], unlike: list[Example], options: Options, denied: Denied) -> Request:
    added = list(dict.fromkeys(word for keyword in options.keywords for word in model.vocabulary.words_of(keyword)))
    if not examples and not added:
        message = f"the model knows no word of the examples (its language is {model.language!r})"
        raise InputError(message, code="no_known_words")
    return Request(examples or [keywords_example(added)], unlike, options, added, denied.words)


def _build(model: Model, request: Request) -> list[Built]:
    built: list[Built] = import_module(f"likewire.methods.{model.method}.interests").build_interests(model, request)
    return built


def _samples(model: Model, examples: list[Example], groups: list[Sequence[int]], room: int) -> list[tuple[Stored, ...]]:
    """Examples spread evenly over each group: as many as fit the group's share of the room, and at least one."""
    samples: list[tuple[Stored, ...]] = []
    for members in groups:
        count = min(len(members), MOST_SAMPLED) if examples else 0
        sample = [examples[members[i * len(members) // count]].to_dict(model.vocabulary) for i in range(count)]
        while len(sample) > 1 and len(json.dumps(sample)) > room // len(groups):
            del sample[1::4]
        samples.append(tuple(sample))
    return samples
