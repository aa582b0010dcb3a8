"""The `weighted` method's interests: a calibrated mix of clues for each group of examples, rounded to whole numbers."""

import math

import numpy as np

from likewire import limits
from likewire.matching import interest as bounds
from likewire.matching.interest import Interest
from likewire.methods.request import BuiltInterest, InterestRequest, keywords_example
from likewire.methods.weighted.background import TOPIC_SCALE, VECTOR_SCALE, WORD_SCALE, Background
from likewire.methods.weighted.calibration import calibration
from likewire.methods.weighted.codec import WeightedCodec
from likewire.methods.weighted.contrast import steer_away
from likewire.methods.weighted.evidence import Evidence, Weights, gather_evidence, strongest
from likewire.methods.weighted.examples import ExampleFeatures, example_features
from likewire.methods.weighted.grouping import group
from likewire.model_file.file import ModelFile
from likewire.model_file.ragged import Array

ADDED_KEYWORD = 2.0  # what a keyword that the subscriber added is worth in a code
MINORITY = 0.9  # a group far smaller than the largest may be chance, so its threshold rises with the log of the ratio
# The share of its expected matches that an interest's allowed topics may miss. The less its examples agree on a topic,
# the less the first topic says, and the less may be missed. Where they agree, the matches expected in other topics are
# near misses that hardly ever come true, so far more may be.
GATE_LOSS = 0.015
AGREED_GATE_LOSS = 0.15
SLIGHT = 0.1  # a word that adds less to a score is not worth the matcher's time
SHOWN_KEYWORDS = 30
COMMON = 10  # the rarity of a word that a little over half of all documents have


def build_interests(model: ModelFile, request: InterestRequest) -> list[BuiltInterest]:
    examples = example_features(model, request.examples)
    unliked = example_features(model, request.unlike) if request.unlike else None
    prior = model.derived(Background).prior
    groups = request.groups or group(examples, prior, limits.INTERESTS.most - bool(request.added))
    largest = max(map(len, groups))
    built = []
    for members in groups:
        doubt = MINORITY * math.log(largest / len(members))
        built.append(BuiltInterest(_interest(model, examples.take(members), unliked, request, doubt), members))
    if uncovered := _uncovered(model, request.added, built):
        built.append(
            BuiltInterest(
                _interest(model, example_features(model, [keywords_example(uncovered)]), unliked, request), ()
            )
        )
    return built[: limits.INTERESTS.most]


def _uncovered(model: ModelFile, added: list[int], built: list[BuiltInterest]) -> list[int]:
    """The added keywords of topics that no interest allows. They make an interest of their own."""
    if not added:
        return []
    allowed = np.concatenate([interest.allowed for interest, _ in built])
    topics = example_features(model, [keywords_example([word]) for word in added]).codes.first_topics
    return [word for word, covered in zip(added, np.isin(topics, allowed), strict=True) if not covered]


def _interest(
    model: ModelFile,
    examples: ExampleFeatures,
    unliked: ExampleFeatures | None,
    request: InterestRequest,
    doubt: float = 0,
) -> Interest:
    baseline = model.derived(Background).codes
    evidence = gather_evidence(model, examples)
    options = request.options
    fitted = calibration()
    own = evidence.clues(examples.codes)
    shares = fitted.shares(evidence.traits)
    weights = evidence.mixed(shares, len(model.vocabulary))
    threshold = fitted.threshold_of(evidence.traits, evidence.baseline, own, evidence.topic_overlap, doubt)
    threshold += options.shift(fitted.strictness)
    if unliked is not None:
        weights, threshold = steer_away(model, weights, threshold, examples, unliked)
    weights.words[request.added] = weights.words[request.added].clip(0) + ADDED_KEYWORD
    weights.words[list(request.disabled)] = 0
    weights.words[np.abs(weights.words) < SLIGHT] = 0

    keywords = list(dict.fromkeys([*_shown(model, evidence), *request.added]))[: bounds.MOST_SHOWN]
    levels = min(options.levels or 1, model.levels)
    return _rounded(
        weights,
        [threshold] * levels,
        allowed=_allowed(model, examples, weights.scores(baseline) - threshold),
        extend=bool(options.extend),
        keywords={word: model.vocabulary.readable[word] for word in keywords},
    )


def _shown(model: ModelFile, evidence: Evidence) -> list[int]:
    """The weightiest words, less those that most documents have, unless there are no others."""
    words = evidence.support[np.argsort(-evidence.words[0], kind="stable")]
    telling = words[model.derived(WeightedCodec).rarity[words] >= COMMON]
    shown: list[int] = (telling if len(telling) else words)[:SHOWN_KEYWORDS].tolist()
    return shown


def _allowed(model: ModelFile, examples: ExampleFeatures, background_margins: Array) -> Array:
    """The few first topics that hold nearly all of the interest's matches, so that the matcher can skip the rest."""
    closeness = 1 / (1 + np.exp(np.clip(-2 * background_margins, -30, 30)))
    expected = np.bincount(model.derived(Background).codes.first_topics, closeness, len(model.topics))
    own = (examples.chances**2).sum(0)
    shares = (expected / expected.sum() + own / own.sum()) / 2
    order = np.argsort(-shares, kind="stable")
    agreement = examples.chances.mean(0).max()
    covered = 1 - GATE_LOSS * agreement - AGREED_GATE_LOSS * agreement**4
    count = min(int(np.searchsorted(np.cumsum(shares[order]), covered)) + 1, bounds.MOST_TOPICS)
    return np.sort(order[:count]).astype(np.int16)


def _rounded(
    weights: Weights, thresholds: list[float], *, allowed: Array, extend: bool, keywords: dict[int, str]
) -> Interest:
    words = strongest(weights.words, bounds.MOST_WORDS) / WORD_SCALE
    vector = weights.vector / VECTOR_SCALE
    topics = weights.topics / TOPIC_SCALE
    unit = bounds.finest_unit(words, vector, topics)
    words = np.rint(words / unit)
    topics = np.rint(topics / unit)
    # An interest in a whole topic may need no word at all, but its notifications must still say what they share.
    if np.count_nonzero(words > 0) < len(keywords):
        words[[word for word in keywords if words[word] == 0]] = 1
    usual_topic = int(np.median(topics))
    listed_words = np.flatnonzero(words)
    listed_topics = np.flatnonzero(strongest(topics - usual_topic, bounds.MOST_TOPICS))
    return Interest(
        words=listed_words.astype(np.uint16),
        word_weights=words[listed_words].astype(np.int16),
        vector=np.rint(vector / unit).astype(np.int8),
        topics=listed_topics.astype(np.int16),
        topic_weights=topics[listed_topics].astype(np.int16),
        other_topics_weight=usual_topic,
        thresholds=bounds.in_points(thresholds, unit),
        allowed=allowed,
        gated=True,
        extend=extend,
        unit=unit,
        keywords=tuple(keywords.values()),
    )
