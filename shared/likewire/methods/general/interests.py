"""The `general` method's interests. Each is made anew from its examples for every stream."""

from statistics import median
from typing import cast

import numpy as np

from likewire import limits
from likewire.errors import InputError
from likewire.matching.correction import corrected
from likewire.matching.interest import MOST_SHOWN, Interest, rounded, strongest, widened
from likewire.methods.general import grouping, layout
from likewire.methods.general.calibration import calibration, threshold_traits
from likewire.methods.general.clues import TYPED_WORDS, VECTOR_CLUES, Clues, gather_clues
from likewire.methods.general.codec import EXAMPLE_KEYWORDS, OTHER_TOPIC
from likewire.methods.general.exact import snap
from likewire.methods.general.statistics import StreamStatistics
from likewire.methods.general.stream import GeneralStream
from likewire.methods.general.views import PaddedBags, StreamSample
from likewire.methods.request import BuiltInterest, InterestRequest
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.bags import EMPHASIS
from likewire.model_file.examples import Example
from likewire.model_file.ragged import Array
from likewire.model_file.stream import STRENGTH_SCALE

STRICTNESS = {"many": -1.5, "balanced": 0.0, "strict": 1.9}  # added to the threshold
SLACK = 0.25  # taken off the fitted threshold, since pruning by topic then drops a few matches
YOUNG_CAUTION = 1.0  # added to it on a young stream, for several examples
# Taken off on a new server, where few sampled codes show what goes with the examples; more for a typed phrase.
NEW_SLACK = 0.6
TYPED_SLACK = 1.3
TRANSLATED_SLACK = 1.2  # translated examples share few exact words with the documents that they should find
MOST_WORDS = 192
SLIGHT = 0.1  # a word that adds less to a score is not worth the matcher's time
USUAL_STRENGTH = 0.27  # of one keyword in a full code
ADDED_KEYWORD = 2.0  # what a keyword that the subscriber added is worth in such a code
NEAR_KEYWORD = 0.2  # an added keyword that is less like every interest than this is one of its own
OWN_SHARE = 0.85  # the threshold is at most this share of what its examples score
# Scores are 0 on average over the sample, and a code that has nothing in common scores about that.
LEAST_THRESHOLD = 1.0
SHOWN_KEYWORDS = 30
FEWEST_PRUNED = 400  # with fewer sampled codes, topics are too coarse to prune by
# An interest allows its examples' topics, and those of the sampled codes that it matches. Every further topic costs the
# matcher time, so one is left out if it has a slight share of the matches, and they a slight share of it.
SLIGHT_OF_MATCHES = 0.05
SLIGHT_OF_TOPIC = 0.125
# It also allows the topics nearest to its examples: more if one example, or a few matches, hardly show where codes lie.
NEAREST_TOPICS = 1
NEAREST_FOR_ONE = 2
NEAREST_IF_RARE = 8
RARE_MATCHES = 3


def build_interests(model: AbstractModel, request: InterestRequest) -> list[BuiltInterest]:
    stream = cast(GeneralStream, request.stream)
    examples = [_shortened(model, example) for example in request.examples] if request.given else []
    typed = [_typed(model, phrase) for phrase in request.options.keywords]
    typed = [example for example in typed if example.counts]
    if examples and not typed and all(min(example.counts) >= model.vocabulary.listed for example in examples):
        message = f"the model knows no word of the examples (its language is {model.language!r})"
        raise InputError(f"{message}: to follow a rare word, give it as a keyword", code="no_known_words")

    groups = request.groups or _grouped(model, examples, limits.INTERESTS.most - bool(typed))
    nearest = _nearest_groups(model, [[examples[place] for place in members] for members in groups], typed)
    built = []
    for number, members in enumerate(groups):
        added = [example for example, group in zip(typed, nearest, strict=True) if group == number]
        built.append(BuiltInterest(_interest(stream, [examples[place] for place in members], added, request), members))
    unassigned = [example for example, group in zip(typed, nearest, strict=True) if group is None]
    for members in _grouped(model, unassigned, limits.INTERESTS.most - len(built)):
        own = [unassigned[place] for place in members]
        built.append(BuiltInterest(_interest(stream, own[:EXAMPLE_KEYWORDS], own, request, by_keyword=True), ()))
    if request.unlike:
        unlike = stream.resolve(_codes(model, request.unlike))
        interests = corrected([one.interest for one in built], stream, unlike, None, "strict")
        built = [BuiltInterest(interest, one.members) for interest, one in zip(interests, built, strict=True)]
    return built


def _shortened(model: AbstractModel, example: Example) -> Example:
    """The most telling words first. An example that another method made has more than this one uses."""
    if len(example.counts) <= EXAMPLE_KEYWORDS:
        return example
    appeal = GeneralStream.empty(model).codec.vocabulary.appeal
    ranked = sorted(example.counts.items(), key=lambda pair: (-pair[1] * int(appeal[pair[0]]), pair[0]))
    return example._replace(counts=dict(ranked[:EXAMPLE_KEYWORDS]))


def _typed(model: AbstractModel, phrase: str) -> Example:
    spelled = dict(model.vocabulary.spelled(phrase)[:EXAMPLE_KEYWORDS])
    hashed = {word: spelling for word, spelling in spelled.items() if word >= model.vocabulary.listed}
    return Example(dict.fromkeys(spelled, EMPHASIS[0]), spellings=hashed)


def _codes(model: AbstractModel, examples: list[Example]) -> list[bytes]:
    bags = PaddedBags.of_examples([_shortened(model, example) for example in examples])
    return layout.write(np.where(bags.stress > 0, bags.words, -1), model.budget)


def _general_meaning(model: AbstractModel, examples: list[Example]) -> Array:
    """As on a new server, so that a profile has the same interests under every stream."""
    return GeneralStream.empty(model).learn().sample.meaning(PaddedBags.of_examples(examples))


def _grouped(model: AbstractModel, examples: list[Example], most: int) -> list[list[int]]:
    if len(examples) < 2 or most < 1:
        return [[0]] if examples and most > 0 else []
    return grouping.group(_general_meaning(model, examples), most)


def _nearest_groups(model: AbstractModel, groups: list[list[Example]], typed: list[Example]) -> list[int | None]:
    """For each added keyword, the group that it belongs with, if any."""
    if not groups or not typed:
        return [None] * len(typed)
    words = _general_meaning(model, typed)
    likeness = np.stack([(words @ _general_meaning(model, group).T).max(1) for group in groups], 1)
    held = [{word for example in group for word in example.counts} for group in groups]
    likeness += [[example.counts.keys() <= some for some in held] for example in typed]
    return [int(row.argmax()) if row.max() >= NEAR_KEYWORD else None for row in likeness]


def _interest(
    stream: GeneralStream,
    examples: list[Example],
    added: list[Example],
    request: InterestRequest,
    by_keyword: bool = False,
) -> Interest:
    """With `by_keyword`, a code that has one of the added words as a keyword matches, as a rule."""
    statistics = stream.learn()
    fitted = calibration()
    bags = PaddedBags.of_examples(examples)
    clues = gather_clues(statistics, bags)
    shares = fitted.mix(clues.traits)
    threshold = float(fitted.threshold(threshold_traits(clues, shares, statistics.ranks))[0])
    threshold = min(threshold, OWN_SHARE * median((shares @ clues.own).tolist()))
    threshold += request.options.shift(STRICTNESS) + _caution(statistics.sample, examples)
    if request.translated:
        threshold -= TRANSLATED_SLACK
    threshold = max(threshold, LEAST_THRESHOLD)

    factors = snap(shares / clues.spreads, 256)
    least_worth = threshold if by_keyword else 0.0
    words, weights = _with_added(clues.words, factors[VECTOR_CLUES:] @ clues.word_weights, added, least_worth)
    kept = strongest(weights, MOST_WORDS + len(added))
    kept = kept[np.abs(weights[kept]) * USUAL_STRENGTH >= SLIGHT]
    spellings = {word: spelling for example in (*examples, *added) for word, spelling in example.spellings.items()}

    blank = Interest(
        words=np.zeros(0, np.uint32),
        word_weights=np.zeros(0, np.int16),
        thresholds=(),
        allowed=_allowed(statistics, clues, shares @ clues.sampled - threshold),
        gated=statistics.sample.real >= FEWEST_PRUNED and not by_keyword,
        keywords=_shown(stream, bags, added, spellings),
        spellings=spellings | dict.fromkeys(request.disabled, ""),
    )
    return rounded(
        blank,
        words=words[kept],
        word_weights=weights[kept] / STRENGTH_SCALE,
        vector=factors[:VECTOR_CLUES] @ clues.vectors / STRENGTH_SCALE,
        thresholds=[threshold + float(factors @ snap(clues.means))],
    )


def _with_added(words: Array, weights: Array, added: list[Example], least_worth: float) -> tuple[Array, Array]:
    """The rising words and their weights, once the added keywords have their worth."""
    if not added:
        return words, weights
    every, raised = widened(words, weights, [word for example in added for word in example.counts])
    for example in added:
        own = every.searchsorted(list(example.counts))
        raised[own] = raised[own].clip(0) + max(ADDED_KEYWORD, least_worth) / len(example.counts) / USUAL_STRENGTH
    return every, raised


def _caution(sample: StreamSample, examples: list[Example]) -> float:
    typed = sum(len(example.counts) <= TYPED_WORDS for example in examples) / len(examples)
    caution = YOUNG_CAUTION * (1 - sample.maturity) * (1 - 1 / len(examples)) - SLACK
    slack = NEW_SLACK + TYPED_SLACK * typed
    real = sample.real / sample.size
    return caution * real - slack * (1 - real)


def _allowed(statistics: StreamStatistics, clues: Clues, margins: Array) -> Array:
    topics = statistics.topics
    examples = clues.examples
    matched = np.bincount(topics.of_sample[margins[: statistics.sample.real] >= 0], minlength=topics.count)
    allowed = (matched > SLIGHT_OF_MATCHES * matched.sum()) | (matched > SLIGHT_OF_TOPIC * topics.sizes)
    allowed[OTHER_TOPIC] = True
    nearest = NEAREST_TOPICS if len(examples.place) > 1 else NEAREST_FOR_ONE
    if matched.sum() < RARE_MATCHES:
        nearest = NEAREST_IF_RARE
    if len(topics.centres):
        likeness = examples.place @ topics.centres.T
        allowed[likeness.argmax(1) + 1] = True
        allowed[np.argsort(-likeness.sum(0, dtype=np.float64), kind="stable")[:nearest] + 1] = True
    return np.flatnonzero(allowed).astype(np.int16)


def _shown(stream: GeneralStream, bags: PaddedBags, added: list[Example], spellings: dict[int, str]) -> tuple[str, ...]:
    """The words that the examples stress and share most. They do not depend on the stream."""
    vocabulary = stream.codec.vocabulary
    words, columns = np.unique(bags.words, return_inverse=True)
    stress = np.bincount(columns.ravel(), bags.stress.ravel())
    holders = np.bincount(columns.ravel(), bags.stress.ravel() > 0)
    merits = stress * holders * vocabulary.appeal[words]
    best = np.argsort(-merits, kind="stable")[: min(SHOWN_KEYWORDS, np.count_nonzero(merits))]
    shown = dict.fromkeys([*words[best].tolist(), *(word for example in added for word in example.counts)])
    return tuple(spellings.get(word) or vocabulary.readable[word] for word in shown)[:MOST_SHOWN]
