"""Interests for the `pks` method: every weight is 1, so a code's points are its keywords in common with the examples.

The examples are grouped by their topic. An interest has those keywords of its topic's lists, at every level, that any
example holds: its share of the paper's merged base vector. Its topic is allowed and the others are excluded.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol, Self, TypeVar

import numpy as np

from likewire import limits
from likewire.errors import InputError
from likewire.matching.interest import MOST_SHOWN, MOST_TOPICS, MOST_WORDS, Interest
from likewire.methods.pks.codec import PksCodec
from likewire.methods.request import BuiltInterest, InterestRequest
from likewire.model_file.examples import Example
from likewire.model_file.file import ModelFile
from likewire.model_file.resolved import MOST_LEVELS

# Keywords in common that a match needs: for most interests, and for a stray one.
THRESHOLDS = {"many": (1, 1), "balanced": (1, 2), "strict": (2, 3)}
EXCLUSION = 1  # the paper found that a higher one only lets more off-topic documents reach the later levels
USUAL_LEVELS = 2  # a third level costs more in precision than it gains in recall
STRAY = 0.3  # of the leading topic's examples; a topic with fewer may well be a misreading of them


class _Adjustable(Protocol):
    def map_interests(self, change: Callable[[Interest], Interest]) -> Self: ...


AnyProfile = TypeVar("AnyProfile", bound=_Adjustable)


def build_interests(model: ModelFile, request: InterestRequest) -> list[BuiltInterest]:
    codec = model.derived(PksCodec)
    levels = min(request.options.levels or max(USUAL_LEVELS, codec.topics_per_code), model.levels)
    if request.options.levels is None:  # but examples or added words that only a later level knows must count
        levels = max(levels, _levels_needed(codec, request))
    topics = [_topic(codec, example, levels) for example in request.examples]
    held = {word: count for word, count in _wanted_words(request).items() if _level(codec, word) < levels}
    if request.groups:
        groups = [(_main_topics([topics[at] for at in members]), members) for members in request.groups]
    else:
        _check_added(model, request)
        groups = _group(topics, held, codec)
    leading = max((len(members) for _, members in groups), default=0)
    built = []
    for own, members in groups:
        words = sorted(_listed(codec, own) & held.keys(), key=lambda word: (-held[word], word))
        stray = len(members) < STRAY * leading
        built.append(BuiltInterest(_interest(model, request, words, levels, stray), members))
    added = [word for word in request.added if word in held]
    if uncovered := [word for word in added if not any(word in one.interest.words for one in built)]:
        built = [
            *built[: limits.INTERESTS.most - 1],
            BuiltInterest(_interest(model, request, uncovered, levels, stray=False), []),
        ]
    if not built:
        message = "the examples hold none of this pks model's keywords: give more examples, or use a weighted model"
        raise InputError(message, code="no_known_words")
    return built


def with_thresholds(profile: AnyProfile, threshold: int, exclusion: int | None = None) -> AnyProfile:
    """The profile with the paper's two settings given outright, for every interest and level."""

    def changed(interest: Interest) -> Interest:
        own = interest.exclusion if exclusion is None else exclusion
        return replace(interest, thresholds=(threshold,) * len(interest.thresholds), exclusion=own)

    return profile.map_interests(changed)


def _threshold(strictness: str | float, stray: bool) -> int:
    """A number that was chosen under another method may be no count of keywords."""
    return THRESHOLDS[strictness][stray] if isinstance(strictness, str) else max(1, math.ceil(strictness))


def _level(codec: PksCodec, word: int) -> int:
    """From 0, and past the last for a word that is no keyword."""
    return codec.places[word][0][0] if word in codec.places else MOST_LEVELS


def _levels_needed(codec: PksCodec, request: InterestRequest) -> int:
    earliest = min(_level(codec, word) for example in request.examples for word in example.counts)
    needed = [earliest, *(_level(codec, word) for word in request.added)]
    return max((level + 1 for level in needed if level < MOST_LEVELS), default=1)


def _topic(codec: PksCodec, example: Example, levels: int) -> int | None:
    """Read from the words and not the example's topic names, which may be another model's."""
    winners = codec.most_keywords(place for word in example.counts for place in codec.places.get(word, ()))
    return winners[0].topic if winners and winners[0].level < levels else None


def _wanted_words(request: InterestRequest) -> dict[int, int]:
    """How many examples hold each word, without the words that are at least as common in the unlike ones."""
    held = Counter(word for example in request.examples for word in example.counts)
    against = Counter(word for example in request.unlike for word in example.counts)
    wanted = {
        word: count
        for word, count in held.items()
        if not against[word] or count * len(request.unlike) > against[word] * len(request.examples)
    }
    return wanted | dict.fromkeys(request.added, len(request.examples) + 1)


def _check_added(model: ModelFile, request: InterestRequest) -> None:
    for phrase in request.options.keywords:
        if not model.derived(PksCodec).places.keys() & model.vocabulary.words_of(phrase):
            raise InputError(f"{phrase!r} is in none of this pks model's keyword lists", code="no_known_words")


def _group(topics: list[int | None], held: dict[int, int], codec: PksCodec) -> list[tuple[list[int], list[int]]]:
    """Each topic that has a wanted keyword, with the places of its examples. The largest come first."""
    members: dict[int, list[int]] = defaultdict(list)
    for place, topic in enumerate(topics):
        if topic is not None:
            members[topic].append(place)
    groups = [([topic], members[topic]) for topic in sorted(members) if _listed(codec, [topic]) & held.keys()]
    return sorted(groups, key=lambda group: -len(group[1]))[: limits.INTERESTS.most]


def _main_topics(topics: list[int | None]) -> list[int]:
    """Under another model, one interest's examples may fall in several topics, as when its topic was split."""
    found = Counter(topic for topic in topics if topic is not None)
    return [topic for topic, count in found.items() if count >= STRAY * max(found.values())]


def _listed(codec: PksCodec, topics: list[int]) -> set[int]:
    return set(codec.words[:, topics].ravel().tolist()) - {-1}


def _interest(model: ModelFile, request: InterestRequest, own: Sequence[int], levels: int, stray: bool) -> Interest:
    codec = model.derived(PksCodec)
    options = request.options
    extend = bool(options.extend) and len(model.generalisations) > 0
    starts = model.generalisations.starts
    general = model.generalisations.general
    added = [more for word in own for more in general[starts[word] : starts[word + 1]].tolist()] if extend else []
    chosen = [word for word in dict.fromkeys([*own, *added]) if word not in request.disabled][:MOST_WORDS]
    allowed = dict.fromkeys(topic for word in own for _, topic, _ in codec.places[word])
    several = codec.topics_per_code > 1
    # One keyword of a text's lesser topic is as weak a sign as one of a stray interest.
    thresholds = [_threshold(options.strictness, stray or (several and level > 0)) for level in range(levels)]
    return Interest(
        words=np.array(sorted(chosen), np.uint16),
        word_weights=np.ones(len(chosen), np.int16),
        thresholds=tuple(thresholds),
        allowed=np.array(sorted(list(allowed)[:MOST_TOPICS]), np.int16),
        gated=not extend,  # without added keywords, a code of any other topic has none in common
        exclusion=0 if several else EXCLUSION,
        extend=extend,
        offset=1.0,
        keywords=tuple(model.vocabulary.readable[word] for word in chosen[:MOST_SHOWN]),
    )
