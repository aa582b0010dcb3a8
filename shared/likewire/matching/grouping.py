"""Which examples belong to one interest."""

from typing import NamedTuple

import numpy as np

from likewire.model.ragged import Array

FEW, MANY = 25, 300
SMALL = 2  # a group this small is usually an odd example of another interest
MOST_LINKED = 2000  # linking takes quadratic time, so further examples just join their nearest group


class Bounds(NamedTuple):
    """A pair is for few examples, then for many: a large folder can tell finer subjects apart."""

    alike: tuple[float, float]  # groups whose examples are on average more alike than this are one interest
    kindred: tuple[float, float]  # and so are groups that are this nearly as like each other as each is like itself
    apart: float  # a small group stays apart only if it has a telling example, and is less like all others than this
    apart_by_vector: float


def group(points: Array, vectors: Array, telling: Array, bounds: Bounds, most: int) -> list[list[int]]:
    """The places of each interest's examples, the largest interest first. Each example has a unit row in both views."""
    linked = np.unique(np.linspace(0, len(points) - 1, min(len(points), MOST_LINKED)).astype(int))
    joined = _join(points[linked], vectors[linked], _link(points[linked], bounds), telling[linked], bounds, most)
    groups = [linked[members].tolist() for members in joined]
    if len(rest := np.setdiff1d(np.arange(len(points)), linked)):
        centres = np.array([points[members].mean(0) for members in groups])
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9)
        for place, nearest in zip(rest.tolist(), (points[rest] @ centres.T).argmax(1).tolist(), strict=True):
            groups[nearest].append(place)
    return sorted((sorted(members) for members in groups), key=lambda members: (-len(members), members[0]))


def _for_count(bounds: tuple[float, float], examples: int) -> float:
    return float(np.interp(np.log(examples), np.log([FEW, MANY]), bounds))


def _link(points: Array, bounds: Bounds) -> list[list[int]]:
    """Average linkage, down to `bounds.alike`."""
    from scipy.cluster.hierarchy import linkage

    groups = {place: [place] for place in range(len(points))}
    if len(points) > 1:
        alike = _for_count(bounds.alike, len(points))
        distances = (1 - points @ points.T)[np.triu_indices(len(points), 1)].clip(0)
        for step, (left, right, distance, _) in enumerate(linkage(distances, "average").tolist()):
            if distance < 1 - alike:
                groups[len(points) + step] = groups.pop(int(left)) + groups.pop(int(right))
    return list(groups.values())


def _join(
    points: Array, vectors: Array, groups: list[list[int]], telling: Array, bounds: Bounds, most: int
) -> list[list[int]]:
    """Join groups, the closest pair first, while there are small or kindred ones, or too many."""
    centres = [np.array([view[members].mean(0) for members in groups]) for view in (points, vectors)]
    sizes, views = np.array([len(members) for members in groups]), np.array([view @ view.T for view in centres])
    trusted = np.array([telling[members].any() for members in groups])
    while len(live := np.flatnonzero(sizes)) > 1:
        if (pair := _next_pair(views, sizes, live, trusted, bounds, most)) is None:
            break
        host, joiner = pair
        shares = sizes[[host, joiner]] / sizes[[host, joiner]].sum()
        views[:, host] = shares @ views[:, [host, joiner]]
        views[:, :, host] = views[:, :, [host, joiner]] @ shares
        groups[host] += groups[joiner]
        sizes[host], sizes[joiner], trusted[host] = len(groups[host]), 0, trusted[[host, joiner]].any()
    return [members for members, size in zip(groups, sizes, strict=True) if size]


def _next_pair(
    views: Array, sizes: Array, live: Array, trusted: Array, bounds: Bounds, most: int
) -> tuple[int, int] | None:
    """`views` hold the mean likeness between the examples of each two groups: in all, and by vector alone."""
    (among, by_vector), sizes = (view[np.ix_(live, live)] for view in views), sizes[live]
    within = (among.diagonal() * sizes - 1) / np.maximum(sizes - 1, 1)  # less each example's likeness to itself
    np.fill_diagonal(among, -np.inf)
    np.fill_diagonal(by_vector, -np.inf)
    small, closeness = sizes <= SMALL, among.max(1)
    apart = trusted[live] & (closeness < bounds.apart) & (by_vector.max(1) < bounds.apart_by_vector)
    merits = np.where(small & ~apart, closeness, -np.inf)
    if merits.max() == -np.inf:
        roots = np.where(small, 1, np.sqrt(within.clip(0.05)))
        among = among / roots / roots[:, None]
        merits = among.max(1)
        if merits.max() < _for_count(bounds.kindred, sizes.sum()) and len(live) <= most:
            return None
    joiner = merits.argmax()
    return live[among[joiner].argmax()], live[joiner]
