"""The codes that a model carries to calibrate interests against.

Training documents may be private, so no code is one document's: each draws its words from a document and its nearest
neighbours. Its topics are those that the document got while it was held out, since a classifier is far surer of the
documents it was fitted to than of any that will come.
"""

import numpy as np

from likewire.methods.weighted.background import unit
from likewire.methods.weighted.codec import Prediction, WeightedCodec
from likewire.methods.weighted.weighing import WeightedBags
from likewire.model_file.ragged import Array, owners

MOST_CODES = 4000
BLENDED = 4
_BATCH = 250


def background_codes(
    codec: WeightedCodec,
    texts: WeightedBags,
    points: Array,
    rows: Array,
    chances: Array,
    likeness: Array,
    rng: np.random.Generator,
) -> list[bytes]:
    """A code around each of some `rows`, which have these `chances` and `likeness`. `points` place every text."""
    points = unit(points)
    codes = []
    blended = min(BLENDED, len(points))
    sample = rng.permutation(len(rows))[:MOST_CODES]
    for chosen in np.array_split(sample, -(-len(sample) // _BATCH)):
        nearest = np.argpartition(points[rows[chosen]] @ points.T, -blended)[:, -blended:]
        blends = _blend(texts.take(nearest.ravel()), blended, rng)
        codes += codec.write(blends, Prediction(chances[chosen], likeness[chosen], codec.read(blends).directions))
    return [code for code in codes if len(code) == codec.layout.size]


def _blend(texts: WeightedBags, blended: int, rng: np.random.Generator) -> WeightedBags:
    """One text from each `blended` in a row, with an even share of the words of each."""
    sources = owners(texts.starts)
    draws = rng.random(len(sources))
    draws[texts.starts[:-1][np.diff(texts.starts) > 0]] = 0  # the commonest word stays, so that no blend is empty
    drawn = np.flatnonzero(draws < 1 / blended)
    keys, firsts = np.unique(sources[drawn] // blended << 16 | texts.words[drawn], return_index=True)
    weights = (1000 * texts.weights / texts.lengths[sources])[drawn[firsts]].astype(np.int64) + 1
    ones = np.ones(len(texts.lengths) // blended)  # choosing keywords needs no length
    return WeightedBags(np.searchsorted(keys, np.arange(len(ones) + 1) << 16), keys & 0xFFFF, weights, ones, ones)
