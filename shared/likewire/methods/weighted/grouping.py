"""Which examples belong to one interest."""

import numpy as np

from likewire import limits
from likewire.methods.weighted.background import unit
from likewire.methods.weighted.examples import ExampleFeatures
from likewire.model_file.ragged import Array

# Each of the next two is for few examples, then for many: a large folder can tell finer subjects apart.
FEW = 25
MANY = 300
ALIKE = (0.4, 0.6)  # groups whose examples are on average more alike than this are one interest
SIMILAR = (0.5, 0.85)  # and so are groups that are this nearly as like each other as each is like itself
# A group this small is usually an odd example of another interest. It stays apart only if it is unlike all others, and
# the model is sure of its topic or has many of its words to go by.
SMALL = 2
SURE = 0.93
LONG = 150
APART = 0.12
APART_BY_VECTOR = 0.08
MOST_LINKED = 2000  # linking takes quadratic time, so further examples just join their nearest group


def group(examples: ExampleFeatures, prior: Array, most: int = limits.INTERESTS.most) -> list[list[int]]:
    """The places of each interest's examples, the largest interest first."""
    topics = unit(np.sqrt(examples.chances) - np.sqrt(prior))
    vectors = unit(examples.vectors)
    points = np.hstack([vectors, topics]).astype(np.float32) * np.float32(0.5**0.5)
    linked = np.unique(np.linspace(0, len(points) - 1, min(len(points), MOST_LINKED)).astype(int))
    telling = (examples.chances.max(1) * examples.likeness >= SURE) | (np.diff(examples.words.indptr) >= LONG)
    joined = _join(points[linked], vectors[linked], _link(points[linked]), telling[linked], most)
    groups = [linked[members].tolist() for members in joined]
    if len(rest := np.setdiff1d(np.arange(len(points)), linked)):
        centres = unit(np.array([points[members].mean(0) for members in groups]))
        for place, nearest in zip(rest.tolist(), (points[rest] @ centres.T).argmax(1).tolist(), strict=True):
            groups[nearest].append(place)
    return sorted((sorted(members) for members in groups), key=lambda members: (-len(members), members[0]))


def _for_count(bounds: tuple[float, float], examples: int) -> float:
    return float(np.interp(np.log(examples), np.log([FEW, MANY]), bounds))


def _link(points: Array) -> list[list[int]]:
    """Average linkage, down to ALIKE."""
    from scipy.cluster.hierarchy import linkage

    groups = {place: [place] for place in range(len(points))}
    if len(points) > 1:
        alike = _for_count(ALIKE, len(points))
        distances = (1 - points @ points.T)[np.triu_indices(len(points), 1)].clip(0)
        for step, (left, right, distance, _) in enumerate(linkage(distances, "average").tolist()):
            if distance < 1 - alike:
                groups[len(points) + step] = groups.pop(int(left)) + groups.pop(int(right))
    return list(groups.values())


def _join(points: Array, vectors: Array, groups: list[list[int]], telling: Array, most: int) -> list[list[int]]:
    """Join groups, the closest pair first, while there are small or similar ones, or too many."""
    centres = [np.array([view[members].mean(0) for members in groups]) for view in (points, vectors)]
    sizes = np.array([len(members) for members in groups])
    views = np.array([view @ view.T for view in centres])
    trusted = np.array([telling[members].any() for members in groups])
    while len(live := np.flatnonzero(sizes)) > 1:
        if (pair := _next_pair(views, sizes, live, trusted, most)) is None:
            break
        target, source = pair
        shares = sizes[[target, source]] / sizes[[target, source]].sum()
        views[:, target] = shares @ views[:, [target, source]]
        views[:, :, target] = views[:, :, [target, source]] @ shares
        groups[target] += groups[source]
        sizes[target] = len(groups[target])
        sizes[source] = 0
        trusted[target] = trusted[[target, source]].any()
    return [members for members, size in zip(groups, sizes, strict=True) if size]


def _next_pair(views: Array, sizes: Array, live: Array, trusted: Array, most: int) -> tuple[int, int] | None:
    """`views` hold the mean likeness between the examples of each two groups: in all, and by vector alone."""
    (among, by_vector) = (view[np.ix_(live, live)] for view in views)
    sizes = sizes[live]
    within = (among.diagonal() * sizes - 1) / np.maximum(sizes - 1, 1)  # less each example's likeness to itself
    np.fill_diagonal(among, -np.inf)
    np.fill_diagonal(by_vector, -np.inf)
    small = sizes <= SMALL
    closeness = among.max(1)
    apart = trusted[live] & (closeness < APART) & (by_vector.max(1) < APART_BY_VECTOR)
    merits = np.where(small & ~apart, closeness, -np.inf)
    if merits.max() == -np.inf:
        roots = np.where(small, 1, np.sqrt(within.clip(0.05)))
        among = among / roots / roots[:, None]
        merits = among.max(1)
        if merits.max() < _for_count(SIMILAR, sizes.sum()) and len(live) <= most:
            return None
    source = merits.argmax()
    return live[among[source].argmax()], live[source]
