"""How well topics can be told apart, measured by `mp`: the precision that PKS can afford to demand of a keyword.

Values of mp compare only over one vocabulary. So a floor on document frequency is applied once, to the whole corpus,
and is neither fitted to a budget nor applied again to a few of its topics.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse

from likewire import limits
from likewire.errors import InputError
from likewire.methods.learning.selection import LOWEST_FLOOR, Floats, Ints, KeywordSelector, Mask, frequencies, numbered
from likewire.methods.learning.topic_sets import topic_counts
from likewire.methods.pks.training.bags import StemPresence
from likewire.methods.pks.training.cascade import held_out_skill

SAMPLE = 200  # documents of each topic that `inseparable` looks at
FEWEST = 12  # a smaller topic gives too little evidence either way
NEIGHBOURS = 2
MOST_PAIRS = 200
LOW_MP = 0.75  # between two topics of one size, a word that says nothing has 0.5
LOW_SKILL = 0.3  # 65% right
_CAPACITY = 40


def usual_floor(topics: Ints) -> int:
    """A floor that keeps chance from passing for precision, as far as the topics' size allows.

    Of some thousands of words, hardly one falls in the same half of a corpus sixteen times running by luck.
    """
    usual_size = len(topics) / len(np.unique(topics))
    return max(LOWEST_FLOOR, round(max(usual_size / 30, min(usual_size / 2, 16))))


def shared_floor(topics: Ints) -> int:
    """Higher, since a word of the whole corpus may be rare in two of its topics, and there be precise by luck."""
    usual_size = len(topics) / len(np.unique(topics))
    return max(usual_floor(topics), round(min(len(topics) / 100, usual_size / 5)))


class Separability:
    """The mp of a corpus's topics against any of the others. Topics are known by their numbers, from 0."""

    def __init__(self, presence: sparse.csr_array, topics: Ints, floor: int | None = None) -> None:
        self.floor = floor or shared_floor(topics)
        self._presence = _common(presence, self.floor)
        self._topics = topics

    def measured(self, group: Sequence[int]) -> list[float]:
        """The mp of each topic of `group`, when the corpus holds no others."""
        among = np.isin(self._topics, group)
        presence = self._presence[among]
        return [_mp(presence, self._topics[among] == topic) for topic in group]

    @cached_property
    def pairwise(self) -> Floats:
        return pairwise_mp(self._presence, self._topics, int(self._topics.max()) + 1, self.floor)

    def estimated(self, target: int, others: Sequence[int]) -> float:
        return estimated_mp(self.pairwise, target, others)


def pairwise_mp(presence: sparse.csr_array, topics: Ints, count: int, floor: int) -> Floats:
    """Targets x off-topics. The diagonal is NaN."""
    table = Separability(presence, topics, floor)
    mp = np.full((count, count), np.nan)
    for one, other in combinations(range(count), 2):
        mp[one, other], mp[other, one] = table.measured((one, other))
    return mp


def estimated_mp(pairwise: Floats, target: int, others: Sequence[int]) -> float:
    """The target's mp against any set of topics, from the pairs alone (equation 3.4): their odds of error add up."""
    against = pairwise[target, list(others)]
    return float(1 / (1 + np.sum(1 / against - 1))) if against.all() else 0.0


def _mp(presence: sparse.csr_array, target: Mask) -> float:
    # A stray word in one or two documents is precise by luck. Which those are does not depend on the other topics.
    own = np.flatnonzero(frequencies(presence[target]) >= min(LOWEST_FLOOR, target.sum()))
    if not len(own):
        return 0.0
    return int(KeywordSelector(presence[:, own], 1, 1).sweep(target).best_limits()[0]) / 100


class TopicSeparability(NamedTuple):
    topic: str
    estimated_mp: float  # against all the others together
    against: dict[str, float]  # its mp against each of them alone, the hardest first
    obstacles: list[str]  # the fewest others without which the estimate reaches the mp that was asked for


def separability_of(
    texts: Sequence[str], labels: Sequence[str], language: str = "en", min_mp: float = 0
) -> list[TopicSeparability]:
    """For each topic, the hardest to tell from the rest first."""
    names, topics = numbered(labels)
    if len(names) < 2:
        raise InputError("it takes two topics or more to tell them apart", code="too_few_topics")
    limits.COMPARED_TOPICS.check(len(names))
    table = Separability(StemPresence.of(texts, language).presence, topics)
    found = []
    for target, name in enumerate(names):
        others = np.argsort(table.pairwise[target], kind="stable")[:-1].tolist()  # NaN sorts last
        against = {names[other]: float(table.pairwise[target, other]) for other in others}
        estimates = [round(table.estimated(target, others[dropped:]), 3) for dropped in range(len(others))]
        obstacles = list(against)[: sum(estimate < min_mp for estimate in estimates)]
        found.append(TopicSeparability(name, estimates[0], against, obstacles))
    return sorted(found, key=lambda one: one.estimated_mp)


@dataclass(frozen=True)
class Confusion:
    """Two topics whose keywords do not tell them apart."""

    topics: tuple[str, str]
    mp: tuple[float, float]  # of each against the other
    right: float  # the share of held-out documents given the right one of the two; guessing gets half

    def __str__(self) -> str:
        return (
            f"{self.topics[0]} and {self.topics[1]} can't be told apart: keywords get {self.right:.0%} right, "
            f"where guessing gets 50% (mp {self.mp[0]:.2f} and {self.mp[1]:.2f})"
        )


def inseparable(texts: Sequence[str], labels: Sequence[str | None], language: str = "en") -> list[Confusion]:
    """The pairs of topics that an operator should merge or relabel, the worst first.

    Each topic is tried against its nearest neighbours, on samples of equal size. A low mp among the frequent words
    marks a pair as suspect, and held-out documents then show whether its rarer words fail too.
    """
    members: dict[str, list[int]] = {}
    for place in np.random.default_rng(0).permutation(len(texts)):
        if (label := labels[place]) is not None:
            members.setdefault(label, []).append(place)
    names = sorted(label for label in members if len(members[label]) >= FEWEST)
    if len(names) < 2:
        return []
    samples = [members[name][:SAMPLE] for name in names]
    topics = np.repeat(np.arange(len(names)), list(map(len, samples)))
    presence = _common(
        StemPresence.of([texts[at] for sample in samples for at in sample], language).presence, LOWEST_FLOOR
    )
    found = []
    for one, other in _nearest_pairs(presence, topics, len(names)):
        size = min(len(samples[one]), len(samples[other]))
        rows = np.concatenate([np.flatnonzero(topics == topic)[:size] for topic in (one, other)])
        pair = _common(presence[rows], LOWEST_FLOOR)
        sides = np.repeat([0, 1], size)
        floor = max(LOWEST_FLOOR, size // 3)
        first, second = Separability(pair, sides, floor).measured((0, 1))
        if (
            min(first, second) < LOW_MP
            and (skill := held_out_skill(pair, sides, 2, _CAPACITY, LOWEST_FLOOR)) < LOW_SKILL
        ):
            found.append(Confusion((names[one], names[other]), (first, second), (1 + skill) / 2))
    return sorted(found, key=lambda confusion: confusion.right)


def _nearest_pairs(presence: sparse.csr_array, topics: Ints, count: int) -> list[tuple[int, int]]:
    """By the cosine of the topics' word counts, with rare words weighing more."""
    profiles = topic_counts(presence, topics, count) * np.log((1 + len(topics)) / frequencies(presence))
    products = (profiles @ profiles.T).toarray()
    lengths = np.sqrt(products.diagonal()) + 1e-9
    cosines = products / lengths / lengths[:, None] - 2 * np.eye(count)
    nearest = np.argsort(-cosines, axis=1, kind="stable")[:, : min(NEIGHBOURS, count - 1)].tolist()
    pairs = {(min(one, other), max(one, other)) for one in range(count) for other in nearest[one]}
    return sorted(pairs, key=lambda pair: (-cosines[pair], pair))[:MOST_PAIRS]


def _common(presence: sparse.csr_array, floor: int) -> sparse.csr_array:
    return presence[:, np.flatnonzero(frequencies(presence) >= floor)]
