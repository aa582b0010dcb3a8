"""How well topics can be told apart, measured by `mp`: the precision that PKS can afford to demand of a keyword.

Values of mp compare only at one floor on document frequency, so the floor is given here and not fitted to a budget.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from likewire.methods.learning.selection import LOWEST_FLOOR, Floats, Ints, KeywordSelector, frequencies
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


def measured_mp(presence: sparse.csr_array, topics: Ints, group: Sequence[int], floor: int) -> list[float]:
    """The mp of each topic of `group`, when the corpus holds no others."""
    among = np.isin(topics, group)
    selector = KeywordSelector(_common(presence[among], floor), floor, floor)
    return [int(selector.sweep(topics[among] == topic).best_limits()[0]) / 100 for topic in group]


def pairwise_mp(presence: sparse.csr_array, topics: Ints, count: int, floor: int) -> Floats:
    """Targets x off-topics. The diagonal is NaN."""
    mp = np.full((count, count), np.nan)
    for one, other in combinations(range(count), 2):
        mp[one, other], mp[other, one] = measured_mp(presence, topics, (one, other), floor)
    return mp


def estimated_mp(pairwise: Floats, target: int, others: Sequence[int]) -> float:
    """The target's mp against any set of topics, from the pairs alone (equation 3.4): their odds of error add up."""
    against = pairwise[target, list(others)]
    return float(1 / (1 + np.sum(1 / against - 1))) if against.all() else 0.0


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
        first, second = measured_mp(pair, sides, (0, 1), floor)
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
