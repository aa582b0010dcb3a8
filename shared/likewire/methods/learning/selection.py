"""Precision-based Keyword Selection (Csorba's Algorithm 3.1), on a sparse matrix of word presence.

A word's grade is its precision for the target, in whole percent, rounded down. For each limit from 100 to 0, the
words of at least that grade select the documents that hold any of them, and the limit with the best F-measure wins;
the highest of equals. All of it is integer counting, and counts from separate sites add up.

Rare words have perfect precision and would fill any list, so the algorithm only sees words that at least `floor`
documents hold. It is run for a whole series of floors at once, and the lowest floor whose list fits the code is used.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

LIMITS = 101  # 0% to 100%
LOWEST_FLOOR = 3  # every device gets the model, so it holds no word of just one or two documents
TINY_CORPUS = 30  # documents; below this, that rule would leave no words


@dataclass(frozen=True)
class KeywordList:
    """A keyword list, with what it did on the training documents."""

    words: Ints  # ascending
    floor: int
    mp: int  # percent: the least precision of a keyword
    precision: float  # the paper's ep
    recall: float

    @property
    def f(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall) if self.recall else 0.0


@dataclass(frozen=True)
class Sweep:
    """How many documents each candidate list selects. Both tables are floors x limits."""

    hits: Ints  # documents of the target
    selected: Ints
    targets: int

    @property
    def precision(self) -> Floats:
        return self.hits / np.maximum(self.selected, 1)

    @property
    def recall(self) -> Floats:
        return self.hits / max(self.targets, 1)

    @property
    def f(self) -> Floats:
        # One correctly rounded division of integers, so equal fractions give equal floats.
        return 2 * self.hits / np.maximum(self.selected + self.targets, 1)

    def best_limits(self, least: int = 0) -> Ints:
        limits: Ints = LIMITS - 1 - np.argmax(self.f[:, least:][:, ::-1], axis=1)
        return limits


def lowest_floor(documents: int) -> int:
    return LOWEST_FLOOR if documents >= TINY_CORPUS else 1


def candidate_floors(lowest: int, highest: int) -> Ints:
    """Floors that rise by about a sixth a step."""
    floors = [lowest]
    while (higher := floors[-1] + max(1, floors[-1] // 6)) <= highest:
        floors.append(higher)
    return np.array(floors)


def grade(inside: Ints, overall: Ints) -> NDArray[np.uint8]:
    """Each word's precision in percent, from the documents that hold it in the target and in all."""
    return (100 * inside // np.maximum(overall, 1)).astype(np.uint8)


class Sweeper:
    """Counts what the candidate lists select, for every floor and limit, in one pass over the documents.

    `frequencies` are of the whole corpus, of which `presence` (documents x words) may be one site's share.
    """

    def __init__(self, presence: sparse.csr_array, frequencies: Ints, floors: Ints) -> None:
        self._shape = (len(floors), presence.shape[0])
        documents, words = presence.nonzero()
        rungs = np.searchsorted(floors, frequencies, side="right")[words] - 1
        cells = (rungs * presence.shape[0] + documents)[rungs >= 0]
        order = np.argsort(cells, kind="stable")
        self._words = words[rungs >= 0][order].astype(np.intp)
        self._starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
        self._cells = cells[order][self._starts]

    def sweep(self, grades: NDArray[np.uint8], target: Mask) -> Sweep:
        # A document is selected up to the grade of its best word. Grades are shifted by one: 0 stands for no word.
        best = np.zeros(self._shape, np.uint8)
        if len(self._cells):
            best.flat[self._cells] = np.maximum.reduceat((grades + np.uint8(1))[self._words], self._starts)
        best = np.maximum.accumulate(best[::-1])[::-1]
        return Sweep(_at_least(best[:, target]), _at_least(best), int(target.sum()))


def _at_least(best: NDArray[np.uint8]) -> Ints:
    exactly = np.array([np.bincount(row, minlength=LIMITS + 1) for row in best])
    return np.cumsum(exactly[:, :0:-1], axis=1)[:, ::-1]


def choose(
    sweep: Sweep, grades: NDArray[np.uint8], frequencies: Ints, floors: Ints, capacity: int, least_mp: int = 0
) -> KeywordList:
    """The algorithm's list at the lowest floor where it has at most `capacity` words. No limit is under `least_mp`."""
    limits = sweep.best_limits(least_mp)
    f = sweep.f
    precision = sweep.precision
    recall = sweep.recall

    def at(rung: int) -> KeywordList:
        floor = int(floors[rung])
        limit = int(limits[rung])
        words = np.flatnonzero((grades >= limit) & (frequencies >= floor))
        return KeywordList(words, floor, limit, float(precision[rung, limit]), float(recall[rung, limit]))

    # A list that does no better than taking every word says nothing about the target.
    telling = [
        rung for rung, best in enumerate(sweep.best_limits()) if f[rung, best] > f[rung, 0] or best == LIMITS - 1
    ]
    telling = [rung for rung in telling if f[rung, limits[rung]] > 0]
    if not telling:
        return KeywordList(np.zeros(0, np.int64), int(floors[0]), least_mp, 0.0, 0.0)
    for rung in telling:
        if len((selection := at(rung)).words) <= capacity:
            return selection
    # No floor parts words that are all equally frequent, as in documents made from one template.
    commonest = np.argsort(-frequencies[selection.words], kind="stable")[:capacity]
    return replace(selection, words=np.sort(selection.words[commonest]))


class KeywordSelector:
    """Selects keyword lists for any target among one set of documents."""

    def __init__(self, presence: sparse.csr_array, lowest: int, highest: int | None = None) -> None:
        self.presence = presence
        self.frequencies = frequencies(presence)
        self.floors = candidate_floors(lowest, int(self.frequencies.max(initial=0)) if highest is None else highest)
        self._sweeper = Sweeper(presence, self.frequencies, self.floors)

    def grades(self, target: Mask) -> NDArray[np.uint8]:
        return grade(frequencies(self.presence[target]), self.frequencies)

    def sweep(self, target: Mask) -> Sweep:
        return self._sweeper.sweep(self.grades(target), target)

    def select(self, target: Mask, capacity: int, least_mp: int = 0) -> KeywordList:
        grades = self.grades(target)
        return choose(self._sweeper.sweep(grades, target), grades, self.frequencies, self.floors, capacity, least_mp)


def frequencies(presence: sparse.csr_array) -> Ints:
    """How many documents hold each word."""
    return np.bincount(presence.indices, minlength=presence.shape[1])


def overlaps(presence: sparse.csr_array, lists: list[Ints]) -> Ints:
    """Documents x lists: how many of each list's words each document holds."""
    ends = np.cumsum([0, *map(len, lists)])
    members = np.concatenate([np.zeros(0, np.int64), *lists])
    table = sparse.csc_array((np.ones(len(members), np.int32), members, ends), shape=(presence.shape[1], len(lists)))
    return np.asarray((presence @ table).toarray(), np.int64)


def most_keywords(counts: Ints, mp: Ints) -> Ints:
    """Each document's topic, or -1 if it has no keyword. Ties go to the higher mp, then to the earlier topic."""
    return np.where(counts.any(axis=1), np.argmax(counts * LIMITS + mp, axis=1), -1)


def numbered(labels: Sequence[str]) -> tuple[list[str], Ints]:
    """The topics' names in order, and each label's place among them."""
    places = {name: place for place, name in enumerate(sorted(set(labels)))}
    return list(places), np.array([places[label] for label in labels], np.int64)
