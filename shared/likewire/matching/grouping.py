"""Which examples belong to one interest."""

import numpy as np

from likewire import limits
from likewire.matching.background import unit
from likewire.matching.study import Study
from likewire.model.ragged import Array

ALIKE = 0.4  # groups whose examples are on average more alike than this are one interest
APART = 0.05  # a small group stays an interest of its own only if it is less alike than this to every other
SMALL = 2
MOST_LINKED = 2000  # linking takes quadratic time, so further examples just join their nearest group


def group(examples: Study, prior: Array, most: int = limits.INTERESTS.most) -> list[list[int]]:
    """The places of each interest's examples, the largest interest first."""
    topics = unit(np.sqrt(examples.chances) - np.sqrt(prior))
    points = np.hstack([unit(examples.vectors), topics]).astype(np.float32) * np.float32(0.5**0.5)
    linked = np.unique(np.linspace(0, len(points) - 1, min(len(points), MOST_LINKED)).astype(int))
    groups = [linked[members].tolist() for members in _absorb(points[linked], _link(points[linked]), most)]
    if len(rest := np.setdiff1d(np.arange(len(points)), linked)):
        centres = unit(np.array([points[members].mean(0) for members in groups]))
        for place, nearest in zip(rest.tolist(), (points[rest] @ centres.T).argmax(1).tolist(), strict=True):
            groups[nearest].append(place)
    return sorted((sorted(members) for members in groups), key=lambda members: (-len(members), members[0]))


def _link(points: Array) -> list[list[int]]:
    """Average linkage, down to ALIKE."""
    from scipy.cluster.hierarchy import linkage

    groups = {place: [place] for place in range(len(points))}
    if len(points) > 1:
        distances = (1 - points @ points.T)[np.triu_indices(len(points), 1)].clip(0)
        for step, (left, right, distance, _) in enumerate(linkage(distances, "average").tolist()):
            if distance < 1 - ALIKE:
                groups[len(points) + step] = groups.pop(int(left)) + groups.pop(int(right))
    return list(groups.values())


def _absorb(points: Array, groups: list[list[int]], most: int) -> list[list[int]]:
    """Small groups join their nearest, the closest pair first, and so do the smallest of too many."""
    centres = np.array([points[members].mean(0) for members in groups])
    sizes, alike = np.array([len(members) for members in groups]), centres @ centres.T
    np.fill_diagonal(alike, -np.inf)
    while (left := np.count_nonzero(sizes)) > 1:
        small = np.flatnonzero((sizes > 0) & (sizes <= SMALL))
        closeness = alike[small].max(1)
        if closeness.max(initial=-1) > APART:
            joiner = small[closeness.argmax()]
        elif left > most:
            joiner = np.where(sizes > 0, sizes, len(points)).argmin()
        else:
            break
        host = alike[joiner].argmax()
        pair = sizes[[host, joiner]]
        alike[host] = alike[:, host] = (pair[:, None] * alike[[host, joiner]]).sum(0) / pair.sum()
        alike[joiner] = alike[:, joiner] = -np.inf
        groups[host] += groups[joiner]
        sizes[host], sizes[joiner] = pair.sum(), 0
    return [members for members, size in zip(groups, sizes, strict=True) if size]
