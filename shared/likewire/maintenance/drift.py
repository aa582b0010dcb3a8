"""Drift: whether recent codes still look like earlier ones, told from the codes alone.

Two windows of one model's codes are compared on the share that the model is unsure of, on each topic's volume, on the
keywords within each topic, and on single keywords across topics. A change counts only if it is both beyond chance and
large enough to matter: size alone would raise alarms on small windows, and significance alone on large ones. A signal
is the lesser of those two measures, each over its threshold, so 1 is the line for every signal. A change of volume
alone is reported, but is no drift: the model still fits.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse, special  # scipy.stats takes so long to load that it delays a busy server's deliveries

from likewire.errors import InputError
from likewire.maintenance.keyword_shift import Shift, keyword_shift
from likewire.methods.table import method_of
from likewire.model import Model
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import ADDED, FULL_CONFIDENCE, Resolved

LEAST_CODES = 200  # in each window
FALSE_ALARMS = 1e-4  # the chance that a steady source passes one kind of test, over all the topics

_SURE = FULL_CONFIDENCE // 2
_UNSURE_RISE = 0.03
_VOLUME_FACTOR = 1.5
_SHIFT = 0.05
_CONFIDENCE_FALL = 0.01 * FULL_CONFIDENCE
# Of a keyword's expected use, and of all recent codes.
_SURGE_FACTOR = 2.0
_SURGE_SHARE = 0.005
_MOST_NAMED = 10
_CLOSE_SHARE = 0.25  # of two topics' codes that can't choose between them, for a merge
_LEAST_FOR_MERGE = 30

Advice = Literal["split", "merge", "retrain"]


@dataclass(frozen=True)
class TopicHealth:
    topic: str
    codes: int  # in the recent window
    share: float
    earlier_share: float
    volume: Literal["rose", "fell", "steady"]
    keyword_shift: float  # 0 for the same keywords, 1 for none in common
    rising: list[str]
    signal: float
    advice: Advice | None
    merge_with: str | None


@dataclass(frozen=True)
class Health:
    model: str
    status: Literal["healthy", "drifting", "too_few_codes"]
    signal: float  # drifting from 1
    codes: int
    earlier_codes: int
    unsure: float  # the share of codes with no topic, or low confidence in theirs
    earlier_unsure: float
    unsure_signal: float
    surge_signal: float
    rising: list[str]  # keywords that surge, or have grown common among the unsure codes
    topics: list[TopicHealth]


@dataclass(frozen=True)
class _Window:
    topics: Array  # each code's first; the number of topics stands for none
    confidences: Array
    unsure: Array
    keywords: sparse.csr_array

    @staticmethod
    def of(model: Model, codes: Resolved) -> "_Window":
        confidences = codes.confidences[:, 0]
        topics = np.where((codes.topics[:, 0] >= 0) & (confidences > 0), codes.topics[:, 0], len(model.topics))
        present = (codes.marks & ADDED == 0).astype(np.float32)
        shape = (len(codes), len(model.vocabulary))
        keywords = sparse.csr_array((present, codes.words.astype(np.int32), codes.starts), shape, copy=True)
        keywords.eliminate_zeros()
        return _Window(topics, confidences, confidences < _SURE, keywords)


def assess(model: Model, earlier: Resolved, recent: Resolved) -> Health:
    """The same windows always give the same answer. Its cost is linear in their size."""
    if not model.trained:
        message = "topic health needs a trained model: this one's topics follow its codes, so they cannot drift"
        raise InputError(message, code="needs_trained_model")
    before = _Window.of(model, earlier)
    now = _Window.of(model, recent)
    enough = min(len(earlier), len(recent)) >= LEAST_CODES
    doubt = float(_deviations(FALSE_ALARMS / (len(model.topics) + 1))) if enough else math.inf
    partners = _merge_partners(model, recent)
    topics = [
        _topic_health(model, topic, before, now, doubt, partners.get(topic)) for topic in range(len(model.topics))
    ]

    unsure = _share(now.unsure)
    earlier_unsure = _share(before.unsure)
    shift = keyword_shift(before.keywords[before.unsure], now.keywords[now.unsure])
    rise = min(_surprise(before.unsure, now.unsure) / doubt, (unsure - earlier_unsure) / _UNSURE_RISE)
    surges, surge_surprise = _surges(before, now) if enough else (np.zeros(1), 0.0)
    jointly = _joint_signal(before, now, shift.surprise + surge_surprise) if enough else 0.0
    unsure_signal = round(max(rise, _shift_signal(shift, doubt), jointly), 2)
    surge_signal = round(float(surges.max()), 2)
    signal = max(unsure_signal, surge_signal, *(topic.signal for topic in topics))
    rising = [word for word in np.argsort(-surges, kind="stable")[:_MOST_NAMED].tolist() if surges[word] >= 1]
    rising = list(dict.fromkeys(rising + (shift.rising if unsure_signal >= 1 else [])))
    return Health(
        model=model.id,
        status="too_few_codes" if not enough else "drifting" if signal >= 1 else "healthy",
        signal=signal,
        codes=len(recent),
        earlier_codes=len(earlier),
        unsure=round(unsure, 4),
        earlier_unsure=round(earlier_unsure, 4),
        unsure_signal=unsure_signal,
        surge_signal=surge_signal,
        rising=[model.vocabulary.readable[word] for word in rising[:_MOST_NAMED]],
        topics=topics,
    )


def _topic_health(
    model: Model, topic: int, before: _Window, now: _Window, doubt: float, partner: int | None
) -> TopicHealth:
    was = before.topics == topic
    holds = now.topics == topic
    share = _share(holds)
    earlier_share = _share(was)
    surprise = _surprise(was, holds)
    changed = abs(surprise) >= doubt and max(share, earlier_share) >= _VOLUME_FACTOR * min(share, earlier_share)
    shift = keyword_shift(before.keywords[was], now.keywords[holds])
    signal = round(_shift_signal(shift, doubt), 2)
    advice: Advice | None = None if partner is None else "merge"
    if signal >= 1:
        # New words in a topic that grew are a second subject beside the old. Otherwise the subject itself has moved.
        advice = "split" if surprise >= 2 else "retrain"
    return TopicHealth(
        topic=model.topics[topic],
        codes=int(holds.sum()),
        share=round(share, 4),
        earlier_share=round(earlier_share, 4),
        volume="steady" if not changed else "rose" if surprise > 0 else "fell",
        keyword_shift=round(shift.size, 3),
        rising=[model.vocabulary.readable[word] for word in shift.rising] if signal >= 1 else [],
        signal=signal,
        advice=advice,
        merge_with=None if partner is None else model.topics[partner],
    )


def _joint_signal(before: _Window, now: _Window, keyword_surprises: float) -> float:
    """A new subject close to known ones leaves three faint traces, which are added up as in Stouffer's method: less
    confidence, other keywords among the unsure codes, and one keyword's surge."""
    fall = float(before.confidences.mean() - now.confidences.mean())
    error = math.sqrt(sum(window.confidences.var() / len(window.confidences) for window in (before, now)))
    surprise = (fall / max(error, 1e-9) + keyword_surprises) / math.sqrt(3)
    return min(surprise / float(_deviations(FALSE_ALARMS)), fall / _CONFIDENCE_FALL)


def _surges(before: _Window, now: _Window) -> tuple[Array, float]:
    """For each keyword, the signal that it is used more than the topics' volumes explain; and the surprise of the
    strongest, given how many were tried.

    A new subject that is scattered over many topics shifts none of them much, but its own words give it away.
    """
    size = max(before.topics.max(), now.topics.max()) + 1
    old, new = (np.bincount(window.topics, minlength=size) for window in (before, now))
    recent_share = new / np.maximum(old + new, 1)
    recent = now.keywords.sum(0).astype(np.int64)
    total = recent + before.keywords.sum(0).astype(np.int64)
    expected = recent_share[before.topics] @ before.keywords + recent_share[now.topics] @ now.keywords
    words = np.flatnonzero((recent > expected + 1) & (expected < total))
    recent = recent[words]
    total = total[words]
    expected = expected[words]
    chance = special.betainc(recent, total - recent + 1, expected / total)  # of a binomial count at least so high
    beyond_chance = _deviations(chance) / _deviations(FALSE_ALARMS / max(len(words), 1))
    usual = (total - recent + 0.5) * expected / (total - expected)
    large = np.minimum(
        np.log(recent / usual) / math.log(_SURGE_FACTOR), (recent - usual) / len(now.topics) / _SURGE_SHARE
    )
    signals = np.zeros(now.keywords.shape[1])
    signals[words] = np.minimum(beyond_chance, large).clip(0)
    strongest = np.clip(chance.min() * len(words), 1e-30, 0.5) if len(words) else 0.5
    return signals, float(_deviations(strongest))


def _deviations(chance: float | Array) -> Array:
    """How far above its mean a normal variable lies with this chance."""
    deviations: Array = -special.ndtri(chance)
    return deviations


def _shift_signal(shift: Shift, doubt: float) -> float:
    return max(0.0, min(shift.surprise / doubt, shift.size / _SHIFT))


def _share(flags: Array) -> float:
    return float(flags.mean()) if len(flags) else 0.0


def _surprise(earlier: Array, recent: Array) -> float:
    """The rise in a share, in standard deviations. The arcsine keeps small shares from looking surer than they are."""
    if not len(earlier) or not len(recent):
        return 0.0
    old, new = (math.asin(math.sqrt((flags.sum() + 3 / 8) / (len(flags) + 3 / 4))) for flags in (earlier, recent))
    return 2 * (new - old) / math.sqrt(1 / len(earlier) + 1 / len(recent))


def _merge_partners(model: Model, codes: Resolved) -> dict[int, int]:
    """For each topic, the one that its codes can't tell it from."""
    if not method_of(model).names_runner_up or not len(codes):
        return {}
    (first, second) = codes.topics.T.astype(int)
    (best, next_best) = codes.confidences.T.astype(int)
    placed = best > 0
    close = placed & (2 * next_best >= best) & (best + next_best >= _SURE)
    sizes = np.bincount(first[placed], minlength=len(model.topics))
    pairs, counts = np.unique(np.sort([first[close], second[close]], axis=0), axis=1, return_counts=True)
    totals = sizes[pairs].sum(0)
    partners: dict[int, int] = {}
    for place in np.argsort(counts / totals):
        if totals[place] >= _LEAST_FOR_MERGE and counts[place] >= _CLOSE_SHARE * totals[place]:
            one, other = pairs[:, place].tolist()
            partners |= {one: other, other: one}
    return partners
