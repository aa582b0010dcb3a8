"""From examples to a profile, in the steps that all methods share."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from likewire import limits
from likewire.errors import InputError
from likewire.matching.interest import Interest
from likewire.matching.naming import distinct_names
from likewire.matching.options import Options
from likewire.methods.glossary import Translation
from likewire.methods.request import InterestRequest, keywords_example
from likewire.methods.table import method_of
from likewire.methods.usable import usable_examples
from likewire.model_file.abstract import AbstractModel, checked_texts
from likewire.model_file.examples import Example, read_example
from likewire.model_file.stream import Stream
from likewire.model_file.vocabulary import Denied
from likewire.text.template import own_examples, shared_phrases

MOST_SAMPLED = 32
MOST_UNLIKE = 48
_SAMPLE_BYTES = (
    limits.PROFILE_BYTES.most // 2
)  # the weights of the most interests, or a glossary, fit in the other half

Stored = Mapping[str, Any]


class BoundProfile(NamedTuple):
    interests: tuple[Interest, ...]
    options: Options
    unlike: tuple[Stored, ...]


def build_profile(
    stream: Stream, texts: Iterable[str | Stored], unlike: Iterable[str | Stored], options: Options, deny: Iterable[str]
) -> BoundProfile:
    model = stream.model
    method = method_of(model)
    vocabulary = model.vocabulary
    if not method.has_cascade and ((options.levels or 1) > 1 or options.extend):
        message = "`levels` and `extend` need a trained model: this one has one level, and relates words itself"
        raise InputError(message, code="needs_trained_model")
    if unknown := [keyword for keyword in options.keywords if not vocabulary.words_of(keyword)]:
        raise InputError(f"the model does not know the keyword {unknown[0]!r}", code="no_known_words")
    secret = checked_texts(deny)
    denied = vocabulary.denied([*options.disabled, *secret])
    unrecorded = vocabulary.denied(secret)
    if told := [phrase for phrase in (*options.require, *options.forbid) if vocabulary.denies(unrecorded, phrase)]:
        raise InputError(f"{told[0]!r} is denied, and a rule would disclose it")
    options = options._replace(
        keywords=tuple(word for word in dict.fromkeys(options.keywords) if not vocabulary.denies(denied, word)),
        disabled=tuple(word for word in dict.fromkeys(options.disabled) if not vocabulary.denies(unrecorded, word)),
    )
    liked = _listed(texts)
    unliked = _listed(unlike)
    template = shared_phrases(_texts([*liked, *unliked]))
    examples = _read(model, own_examples(usable_examples(model, liked), template), denied)
    against = _read(model, own_examples(unliked, template), denied)[-MOST_UNLIKE:]
    request = _request(
        stream, examples, against, options, denied if method.stores_weights else vocabulary.denied(options.disabled)
    )
    built = method.build_interests(request)

    stored_unlike = tuple(example.to_dict(model.vocabulary) for example in against)
    samples = _samples(model, examples, [one.members for one in built], _SAMPLE_BYTES - len(json.dumps(stored_unlike)))
    names = distinct_names([interest.keywords for interest, _ in built])
    interests = [
        replace(interest, name=name, size=len(members) if examples else 0, sample=sample)
        for (interest, members), name, sample in zip(built, names, samples, strict=True)
    ]
    if not method.stores_weights and any(len(interest.sample) < interest.size for interest in interests):
        # Only the sample is stored, and the profile must match the same wherever it is bound to this stream.
        return rebind(stream, [(one.name, one.size, one.sample) for one in interests], stored_unlike, options)
    return BoundProfile(tuple(interests), options, stored_unlike)


def rebind(
    stream: Stream,
    stored: Sequence[tuple[str, int, tuple[Stored, ...]]],
    unlike: Sequence[Stored],
    options: Options,
    translation: Translation | None = None,
) -> BoundProfile:
    """Make each interest again from its sample. Names and samples are kept, so losses do not add up over models."""
    model = stream.model
    method = method_of(model)
    chosen = translation.options(options) if translation else options
    denied = model.vocabulary.denied(chosen.disabled)

    def read(sample: Sequence[Stored]) -> list[Example]:
        return _read(model, list(map(translation.example, sample)) if translation else sample, denied)

    examples: list[Example] = []
    groups = []
    kept = []
    for name, size, sample in stored:
        if known := read(sample if method.stores_weights else sample[:MOST_SAMPLED]):
            groups.append(list(range(len(examples), len(examples) + len(known))))
            kept.append({"name": name, "size": size, "sample": sample})
            examples += known
    request = _request(stream, examples, read(unlike[-MOST_UNLIKE:]), chosen, denied)
    request = request._replace(groups=groups or None, translated=translation is not None)
    interests = [interest for interest, _ in method.build_interests(request)]
    names = distinct_names([interest.keywords for interest in interests]) if len(interests) > len(kept) else []
    described: list[dict[str, Any]] = [*kept, *({"name": name} for name in names[len(kept) :])]
    renamed = tuple(replace(interest, **fields) for interest, fields in zip(interests, described, strict=False))
    return BoundProfile(renamed, options, tuple(unlike))


def _listed(given: Iterable[str | Stored]) -> list[str | Stored]:
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError("examples must be a list of texts")
    items = list(given)
    limits.EXAMPLES.check(len(items))
    checked_texts(_texts(items))
    return items


def _texts(items: Iterable[str | Stored]) -> list[str]:
    return [item for item in items if isinstance(item, str)]


def _read(model: AbstractModel, items: Sequence[str | Stored], denied: Denied) -> list[Example]:
    made = iter(model.codec.examples(_texts(items), denied))
    read = (read_example(next(made) if isinstance(item, str) else item, model.vocabulary, denied) for item in items)
    return [example for example in read if example.counts]


def _request(
    stream: Stream, examples: list[Example], unlike: list[Example], options: Options, denied: Denied
) -> InterestRequest:
    model = stream.model
    added = list(dict.fromkeys(word for keyword in options.keywords for word in model.vocabulary.words_of(keyword)))
    if not examples and not added:
        message = f"the model knows no word of the examples (its language is {model.language!r})"
        raise InputError(message, code="no_known_words")
    return InterestRequest(
        stream, bool(examples), examples or [keywords_example(added)], unlike, options, added, denied.words
    )


def _samples(
    model: AbstractModel, examples: list[Example], groups: list[Sequence[int]], room: int
) -> list[tuple[Stored, ...]]:
    """Examples spread evenly over each group: as many as fit the group's share of the room, and at least one."""
    samples: list[tuple[Stored, ...]] = []
    for members in groups:
        count = min(len(members), MOST_SAMPLED) if examples else 0
        sample = [examples[members[i * len(members) // count]].to_dict(model.vocabulary) for i in range(count)]
        while len(sample) > 1 and len(json.dumps(sample)) > room // len(groups):
            del sample[1::4]
        samples.append(tuple(sample))
    return samples
