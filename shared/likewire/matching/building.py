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
from likewire.matching.options import Options
from likewire.model import Model, checked_texts
from likewire.model_file.bags import EMPHASIS
from likewire.model_file.examples import MOST_KEYWORDS, Example, read_example
from likewire.model_file.stream import Stream
from likewire.model_file.vocabulary import Denied
from likewire.profile import Profile

MOST_SAMPLED = 32
MOST_UNLIKE = 48
_SAMPLE_BYTES = limits.PROFILE_BYTES.most // 2  # the weights of the most interests fit in the other half

Stored = Mapping[str, Any]


class Request(NamedTuple):
    """Every example has a known word, and none has a disabled one."""

    stream: Stream
    given: bool  # else the one example stands for the added keywords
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
    stream: Stream, texts: Iterable[str | Stored], unlike: Iterable[str | Stored], options: Options, deny: Iterable[str]
) -> Profile:
    model = stream.model
    vocabulary = stream.model.vocabulary
    if not model.trained and ((options.levels or 1) > 1 or options.extend):
        message = "`levels` and `extend` need a trained model: this one has one level, and relates words itself"
        raise InputError(message, code="needs_trained_model")
    if unknown := [keyword for keyword in options.keywords if not vocabulary.words_of(keyword)]:
        raise InputError(f"the model does not know the keyword {unknown[0]!r}", code="no_known_words")
    secret = checked_texts(deny)
    denied = vocabulary.denied([*options.disabled, *secret])
    unrecorded = vocabulary.denied(secret)
    options = options._replace(
        keywords=tuple(word for word in dict.fromkeys(options.keywords) if not vocabulary.denies(denied, word)),
        disabled=tuple(word for word in dict.fromkeys(options.disabled) if not vocabulary.denies(unrecorded, word)),
    )
    examples = _read(model, texts, denied)
    against = _read(model, unlike, denied)[-MOST_UNLIKE:]
    request = _request(
        stream, examples, against, options, denied if model.trained else vocabulary.denied(options.disabled)
    )
    built = _build(model, request)

    stored_unlike = tuple(example.to_dict(model.vocabulary) for example in against)
    samples = _samples(model, examples, [one.members for one in built], _SAMPLE_BYTES - len(json.dumps(stored_unlike)))
    names = distinct_names([interest.keywords for interest, _ in built])
    interests = [
        replace(interest, name=name, size=len(members) if examples else 0, sample=sample)
        for (interest, members), name, sample in zip(built, names, samples, strict=True)
    ]
    if not model.trained and any(len(interest.sample) < interest.size for interest in interests):
        # Only the sample is stored, and the profile must match the same wherever it is bound to this stream.
        return rebind(stream, [(one.name, one.size, one.sample) for one in interests], stored_unlike, options)
    return Profile(model, tuple(interests), options, stored_unlike, stream)


def rebind(
    stream: Stream, stored: Sequence[tuple[str, int, tuple[Stored, ...]]], unlike: Sequence[Stored], options: Options
) -> Profile:
    """Make each interest again from its sample. Names and samples are kept, so losses do not add up over models."""
    model = stream.model
    denied = model.vocabulary.denied(options.disabled)
    examples: list[Example] = []
    groups = []
    kept = []
    for name, size, sample in stored:
        if known := _read(model, sample if model.trained else sample[:MOST_SAMPLED], denied):
            groups.append(list(range(len(examples), len(examples) + len(known))))
            kept.append({"name": name, "size": size, "sample": sample})
            examples += known
    request = _request(stream, examples, _read(model, unlike[-MOST_UNLIKE:], denied), options, denied)
    interests = [interest for interest, _ in _build(model, request._replace(groups=groups or None))]
    names = distinct_names([interest.keywords for interest in interests]) if len(interests) > len(kept) else []
    described: list[dict[str, Any]] = [*kept, *({"name": name} for name in names[len(kept) :])]
    renamed = tuple(replace(interest, **fields) for interest, fields in zip(interests, described, strict=False))
    return Profile(model, renamed, options, tuple(unlike), stream)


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


def _request(
    stream: Stream, examples: list[Example], unlike: list[Example], options: Options, denied: Denied
) -> Request:
    model = stream.model
    added = list(dict.fromkeys(word for keyword in options.keywords for word in model.vocabulary.words_of(keyword)))
    if not examples and not added:
        message = f"the model knows no word of the examples (its language is {model.language!r})"
        raise InputError(message, code="no_known_words")
    return Request(stream, bool(examples), examples or [keywords_example(added)], unlike, options, added, denied.words)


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
