"""Ways to score a code by some examples, and the traits that say how far to trust each.

Every clue is linear in a code's features, and so is any mix of them.
"""

import math
from typing import NamedTuple

import numpy as np

from likewire.methods.general import exact
from likewire.methods.general.codec import DIMENSIONS
from likewire.methods.general.exact import snap
from likewire.methods.general.statistics import StreamStatistics
from likewire.methods.general.views import PLACE_DIMENSIONS, PaddedBags, Views
from likewire.model_file.ragged import Array

VECTOR_CLUES = 8
WORD_CLUES = 2
_FIRST_MIX = np.array([2, 3, 3, 0, 0, 0, 0, 0, 2, 0]) / 8  # finds the sampled codes that the last two clues come from
_LEAST_SPREAD = np.array([0.002] * VECTOR_CLUES + [0.006] * WORD_CLUES)
_FEEDBACK_SHARE = 1 / 64
_LEAST_FEEDBACK = 4
TYPED_WORDS = 3


class Clues(NamedTuple):
    """A row for each clue: first those by vector, and then those by words."""

    vectors: Array
    words: Array  # rising
    word_weights: Array
    means: Array  # over the sample
    spreads: Array
    sampled: Array  # each sampled code's value less the mean, in spreads
    own: Array  # the same for each example
    left_out: Array  # and as the other examples alone would score it. With one example there are no columns
    traits: Array
    examples: Views


def gather_clues(statistics: StreamStatistics, bags: PaddedBags) -> Clues:
    sample = statistics.sample
    count = len(bags.words)
    uncentred = sample.uncentred(bags)
    views = sample.view(bags, uncentred)
    present = bags.stress > 0
    words, columns = np.unique(bags.words[present], return_inverse=True)
    wording = np.zeros((count, len(words)), np.float32)
    wording[np.nonzero(present)[0], columns] = views.wording[present]
    usual = exact.mean(wording)
    word_weights = np.stack([usual, snap(usual * (np.count_nonzero(wording, 0) - 1) / max(count - 1, 1))])

    meaning = exact.mean(views.meaning)
    place = exact.mean(views.place)
    leading = snap(meaning @ sample.axes)
    vectors = np.zeros((VECTOR_CLUES, DIMENSIONS + PLACE_DIMENSIONS), np.float32)
    vectors[[0, 3, 4], :DIMENSIONS] = meaning, snap(sample.axes @ leading), snap(sample.axes @ place)
    vectors[[1, 2, 5], DIMENSIONS:] = leading, place, snap(place * statistics.equalising**2)

    values = np.zeros((VECTOR_CLUES + WORD_CLUES, sample.size))
    values[[0, 3, 4]] = sample.meaning_products(vectors[[0, 3, 4], :DIMENSIONS])
    values[[1, 2, 5]] = vectors[[1, 2, 5], DIMENSIONS:] @ sample.views.place.T
    values[VECTOR_CLUES:] = sample.overlaps(words, word_weights.astype(np.float32))
    first = snap(_FIRST_MIX / _spreads(snap(values))[1], 64) @ values
    ranked = np.sort(first)
    nearest = np.flatnonzero(first > ranked[-1 - max(int(_FEEDBACK_SHARE * sample.size), _LEAST_FEEDBACK)])
    vectors[6, :DIMENSIONS] = exact.mean(sample.views.meaning[nearest])
    vectors[7, DIMENSIONS:] = exact.mean(sample.views.place[nearest])
    values[6:7] = sample.meaning_products(vectors[6:7, :DIMENSIONS])
    values[7] = sample.views.place @ vectors[7, DIMENSIONS:]

    values = snap(values)
    means, spreads = _spreads(values)
    own = np.vstack([vectors @ np.hstack([views.meaning, views.place]).T, word_weights.astype(np.float32) @ wording.T])
    tops = np.sort(values[[0, 2, VECTOR_CLUES]])[:, statistics.ranks[[0, 3, 5, 7, 10]]]
    sizes = present.sum(1)
    traits = [
        *statistics.traits,
        1 / count,
        math.log(count) / 2,
        math.log(sizes.sum() / count) / 2,
        np.count_nonzero(sizes <= TYPED_WORDS) / count,
        np.count_nonzero(word_weights[1]) / len(words) * 4,
        *_agreements(views.meaning, 4),
        *_agreements(views.place, 2),
        *_agreements(wording, 8),
        5 * float(snap(views.closeness).sum()) / count,
        5 * float(views.closeness.min()),
        4 * float(exact.mean(uncentred) @ sample.centre),
        2 * float(exact.lengths(leading) / (exact.lengths(meaning) + 0.01)),
        3 * float(exact.lengths(vectors[6])),
        float(exact.lengths(vectors[7])),
        float(vectors[2] @ vectors[7]),
        5 * float(vectors[0] @ vectors[6]),
        *(tops * np.array([[4], [1.5], [8]])).ravel().tolist(),
        *(spreads[[0, 2, VECTOR_CLUES]] * (20, 6, 40)).tolist(),
    ]

    def standard(some: Array) -> Array:
        return snap((some - means[:, None]) / spreads[:, None], 256)

    return Clues(
        vectors,
        words,
        word_weights,
        means,
        spreads,
        standard(values),
        standard(own),
        standard(_left_out(statistics, views, wording, own) if count > 1 else own[:, :0]),
        snap(np.array(traits), 256),
        views,
    )


def _left_out(statistics: StreamStatistics, views: Views, wording: Array, own: Array) -> Array:
    """Each example's clues, less what it adds to them itself. Those from the sample are left as they are."""
    count = len(wording)
    meaning = views.meaning
    place = views.place
    leading = snap(views.meaning @ statistics.sample.axes)
    pairs = [(meaning, meaning), (leading, place), (place, place), (leading, leading), (leading, place)]
    pairs.append((snap(place * statistics.equalising**2), place))
    selves = np.array([np.einsum("ed,ed->e", left, right) for left, right in pairs])
    others = snap((wording.sum(0) - wording) / (count - 1))
    shared = snap(others * (np.count_nonzero(wording, 0) - 2).clip(0) / max(count - 2, 1))
    by_words = np.einsum("ew,cew->ce", wording.astype(np.float64), np.stack([others, shared]))
    return np.vstack([(count * own[:6] - selves) / (count - 1), own[6:VECTOR_CLUES], by_words])


def _spreads(values: Array) -> tuple[Array, Array]:
    """Each row's mean and standard deviation."""
    size = values.shape[1]
    means = values.sum(1) / size
    variances = np.einsum("cn,cn->c", values, values) / size - means * means
    return means, np.sqrt(variances.clip(0)) + _LEAST_SPREAD


def _agreements(rows: Array, scale: float) -> list[float]:
    """How like the other examples one is: on average, and at the least."""
    count = len(rows)
    if count == 1:
        return [0, 0]
    products = (rows @ rows.T).astype(np.float64)
    others = (products.sum(1) - products.diagonal()) / (count - 1)
    return [scale * float(snap(others).sum()) / count, scale * float(others.min())]
