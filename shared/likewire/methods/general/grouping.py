"""Which examples belong to one interest.

A few examples of one broad subject are no more alike than those of several narrow ones. So what counts is not how alike
they are, but whether they fall into groups that are clearly more alike within than between.
"""

import numpy as np

from likewire.model_file.ragged import Array

MOST_LINKED = 1000  # linking takes quadratic time, so further examples just join their nearest group
# Two groups are one interest if they are this nearly as like each other as each is like itself, by the number of
# examples: the best split of a few is mostly chance, and a large folder can tell finer subjects apart.
COUNTS = (4, 5, 6, 15, 300)
SIMILAR = (0.33, 0.15, 0.58, 0.7, 0.78)
FEWEST_FOR_TRIPLES = 12  # with so many examples a group has three, and with fewer two
# An example is an interest by itself if it is less like every other than this, while most others have a near one.
ALONE = 0.05
NEAR = 0.35
ALONE_OF_THREE = 0.17  # two or three examples of different subjects have no near ones
FINER = 0.5  # a finer split is preferred, since what it parts wrongly is joined again
_TRIED_COUNTS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 31, 40, 50, 64)
_REFINING_STEPS = 3


def group(meanings: Array, most: int) -> list[list[int]]:
    """The places of each interest's examples, the largest interest first."""
    linked = np.unique(np.linspace(0, len(meanings) - 1, min(len(meanings), MOST_LINKED)).astype(int))
    likeness = meanings[linked] @ meanings[linked].T
    np.fill_diagonal(likeness, 0)
    nearest = likeness.max(1)
    alone = nearest < ALONE_OF_THREE if len(linked) <= 3 else (nearest < ALONE) & (np.median(nearest) >= NEAR)
    alone &= meanings[linked].any(1)
    alone &= alone.cumsum() < most
    rest = np.flatnonzero(~alone)
    numbers = _split(meanings[linked[rest]], likeness[np.ix_(rest, rest)], most - int(alone.sum()))
    groups = [linked[rest[numbers == number]].tolist() for number in np.unique(numbers)]
    groups += [[place] for place in linked[alone].tolist()]
    if len(unlinked := np.setdiff1d(np.arange(len(meanings)), linked)):
        centres = np.array([meanings[members].mean(0) for members in groups])
        closest = (meanings[unlinked] @ centres.T - (centres**2).sum(1) / 2).argmax(1)
        for place, number in zip(unlinked.tolist(), closest.tolist(), strict=True):
            groups[number].append(place)
    return sorted(map(sorted, groups), key=lambda members: (-len(members), members[0]))


def _split(meanings: Array, likeness: Array, most: int) -> Array:
    """Each example's group: the clearest of the splits that Ward's linkage offers, with similar groups joined."""
    count = len(meanings)
    best = np.zeros(count, int)
    best_separation = 0.0
    if count < 4 or (count < 6 and np.median(likeness.max(1)) < NEAR):
        return best
    from scipy.cluster.hierarchy import fcluster, linkage

    # What all the examples share, such as their kind of writing, would hide what they differ by.
    own = meanings - meanings.mean(0)
    own /= np.maximum(np.linalg.norm(own, axis=1, keepdims=True), 1e-6)
    contrasts = own @ own.T
    np.fill_diagonal(contrasts, 0)
    tree = linkage(np.sqrt((2 - 2 * contrasts[np.triu_indices(count, 1)]).clip(0)), "ward")
    for groups in (groups for groups in _TRIED_COUNTS if groups <= min(most, count // 2)):
        smallest = 3 if count >= FEWEST_FOR_TRIPLES else 2
        numbers, separation = _refined(contrasts, fcluster(tree, groups, "maxclust"), smallest)
        separation *= (numbers.max() + 1) ** FINER
        if separation > best_separation:
            best = numbers
            best_separation = separation
    return _joined(likeness, best, float(np.interp(np.log(count), np.log(COUNTS), SIMILAR)))


def _joined(likeness: Array, numbers: Array, similar: float) -> Array:
    while numbers.any():
        members = (numbers[:, None] == np.arange(numbers.max() + 1)).astype(np.float32)
        sizes = members.sum(0)
        means = members.T @ likeness @ members / (np.outer(sizes, sizes) - np.diag(sizes))
        roots = np.sqrt(means.diagonal().clip(0.01))
        ratios = np.triu(means / np.outer(roots, roots), 1)
        if ratios.max() < similar:
            break
        target, source = np.unravel_index(ratios.argmax(), ratios.shape)
        numbers = np.unique(np.where(numbers == source, target, numbers), return_inverse=True)[1]
    return numbers


def _refined(likeness: Array, numbers: Array, smallest: int) -> tuple[Array, float]:
    """Moves each example to the group that it is most like, and dissolves small groups. Also gives the silhouette."""
    for _ in range(_REFINING_STEPS):
        members = numbers[:, None] == np.flatnonzero(np.bincount(numbers) >= smallest)
        if members.shape[1] < 2:
            return numbers, 0
        means = likeness @ members.astype(np.float32) / (members.sum(0) - members)
        numbers = means.argmax(1)
        if members[np.arange(len(numbers)), numbers].all():
            break
    if np.bincount(numbers).min() < smallest:
        return numbers, 0
    other, own = np.sort(means)[:, -2:].T
    return numbers, float(np.mean((own - other) / (1.01 - other)))
