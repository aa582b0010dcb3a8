"""Finds communities in a graph of nearest neighbours, and decides how many there are.

Two communities' *lift* is the edges between them over what chance would put there. Joining a pair whose lift is above
1 raises the graph's modularity, so the joining stops by itself, at a number of communities that the graph decides.
"""

from dataclasses import dataclass

import numpy as np

from likewire.extracts.arrays import Flags, Floats, Ints, Matrix, counts_by, membership, renumbered

# Modularity cuts up a topic that is a large share of the collection. Such parts are joined again if their lift is
# at least LOWEST_LIFT and CLEAR_GAP times that of the next join, and no community gets most of the graph by it.
LOWEST_LIFT = 0.2
CLEAR_GAP = 2.0
MOST_SHARE = 0.6
# A fragment is far smaller than the usual point's community, and too many of its edges leave it.
FRAGMENT_SIZE = 0.35
FRAGMENT_EDGES = 0.7
# If all points moved at once, pairs of them would swap for ever.
MOVES = 12
MOVING_SHARE = 0.7


@dataclass(frozen=True, eq=False)
class Joins:
    """Communities joined two at a time, the highest lift first."""

    lifts: Floats
    largest: Floats  # the largest community's share of the edges, before each join
    stages: list[Ints]  # stages[n] maps each community to where it is after n joins

    @classmethod
    def of(cls, graph: Matrix, communities: Ints) -> "Joins":
        members = membership(communities)
        edges = (members.T @ graph @ members).toarray()
        stages: list[Ints] = [np.arange(len(edges))]
        lifts = []
        largest = []
        while len(edges) > 1:
            degrees = edges.sum(1)
            lift = edges * degrees.sum() / np.outer(degrees, degrees)
            np.fill_diagonal(lift, -1)
            kept, gone = sorted(divmod(int(lift.argmax()), len(lift)))
            lifts.append(lift.max())
            largest.append(degrees.max() / degrees.sum())
            edges[kept] += edges[gone]
            edges[:, kept] += edges[:, gone]
            edges = np.delete(np.delete(edges, gone, 0), gone, 1)
            stages.append(np.where(stages[-1] == gone, kept, stages[-1] - (stages[-1] > gone)))
        return cls(np.array(lifts), np.array(largest), stages)

    def above(self, lift: float) -> int:
        """How many joins have a higher lift, the last excepted: one community would be no division."""
        return int((self.lifts[:-1] > lift).sum())

    def at_widest_gap(self) -> int:
        """The number of joins after which lift falls most clearly, or 0 if it never does."""
        before = self.lifts[:-1]
        after = self.lifts[1:]
        gaps = np.r_[CLEAR_GAP, before / (after + 0.01) * (before >= LOWEST_LIFT) * (self.largest[1:] <= MOST_SHARE)]
        return int(gaps.argmax())


def neighbour_graph(points: Floats, neighbours: int) -> Matrix:
    """An edge from each point, of length 1, to its nearest by cosine; double where the two choose each other."""
    nearest = []
    for start in range(0, len(points), 500):
        cosines = points[start : start + 500] @ points.T
        np.fill_diagonal(cosines[:, start:], -2)
        nearest.append(np.argpartition(-cosines, neighbours - 1, axis=1)[:, :neighbours].copy())
    graph = counts_by(np.arange(len(points)).repeat(neighbours), np.vstack(nearest).ravel(), (len(points),) * 2)
    return graph + graph.T


def communities(graph: Matrix, seeds: Ints) -> Ints:
    """Each point's community, starting from many small ones."""
    found = renumbered(seeds)
    rng = np.random.default_rng(0)
    for _ in range(2):
        joins = Joins.of(graph, found)
        found = _moved(graph, joins.stages[joins.above(1)][found], rng)
    return found


def fragments(graph: Matrix, found: Ints) -> Flags:
    """Which communities are no topic, but a thread or a corner of one."""
    members = membership(found)
    sizes = np.bincount(found)
    edges = (members.T @ graph @ members).toarray()
    small = sizes < FRAGMENT_SIZE * np.median(sizes[found])
    weak = small & (edges.diagonal() < FRAGMENT_EDGES * edges.sum(1))
    return np.asarray(weak & ((~weak).sum() > 1))


def _moved(graph: Matrix, found: Ints, rng: np.random.Generator) -> Ints:
    """Points move to the community where they add most to modularity."""
    degrees = np.asarray(graph.sum(axis=1))
    for _ in range(MOVES):
        members = membership(found).toarray()
        others = degrees.T @ members - degrees * members
        best = (graph @ members - degrees * others / degrees.sum()).argmax(1)
        moved = renumbered(np.where(rng.random(len(found)) < MOVING_SHARE, best, found))
        found = moved if moved.any() else found
    return found
