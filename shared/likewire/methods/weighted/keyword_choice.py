"""Which of a text's words get the code's few slots.

A code stands for the sum of its keywords' vectors, each times the word's rarity. Keywords are picked one at a time:
the next is the one that does best by its own weight in the text and by how closely the sum then points the way of
the whole text. Every product and sum of vectors is a whole number that its float type holds exactly, so the order of
summing changes nothing.
"""

import numpy as np

from likewire.methods.weighted.weighing import WeightedBags
from likewire.model_file.ragged import Array, owners

CANDIDATES = 48
PULL = 2.0  # what the cosine with the whole text is worth, beside a word's share of the text's weight


def choose(texts: WeightedBags, places: Array, directions: Array, vectors: Array, rarity: Array, slots: int) -> Array:
    """The places of each text's keywords, padded with -1.

    `places` gives each word's place in the list of its text's first topic, or -1, and `directions` each text's sum of
    word vectors times weights.
    """
    entries = _candidates(texts, places)
    if not entries.size:
        return np.full((len(entries), slots), -1)
    words = texts.words[entries]
    rows = np.arange(len(entries))
    shares = texts.weights[entries] / np.sqrt(np.maximum(texts.known_squares(), 1))[:, None]
    shares[entries < 0] = -np.inf

    aims = np.floor(127 * directions / np.maximum(np.abs(directions).max(1, keepdims=True), 1) + 0.5)
    pull = (PULL / np.sqrt(1 + (aims * aims).sum(1)))[:, None]
    own = vectors.take(words, 0).astype(np.float32)
    rarities = rarity[words].astype(np.float64)
    # For each candidate: the product with the aim, and one more than the squared length, of the sum if it were added.
    towards = (own @ aims.astype(np.float32)[:, :, None])[:, :, 0] * rarities
    squares = np.einsum("tcd,tcd->tc", own, own) * rarities * rarities + 1
    added_towards = towards.copy()
    added_squares = squares.copy()
    towards_so_far = np.zeros((len(rows), 1))
    square_so_far = np.ones((len(rows), 1))

    chosen = np.full((len(rows), slots), -1)
    for slot in range(min(slots, entries.shape[1])):
        merits = shares + pull * added_towards / np.sqrt(added_squares)
        best = merits.argmax(1)
        chosen[:, slot] = np.where(shares[rows, best] > -np.inf, places[entries[rows, best]], -1)
        shares[rows, best] = -np.inf
        crossing = (own @ own[rows, best][:, :, None])[:, :, 0] * (rarities * (2 * rarities[rows, best])[:, None])
        new_towards = added_towards[rows, best][:, None]
        new_square = added_squares[rows, best][:, None]
        added_towards += new_towards - towards_so_far
        added_squares += crossing + (new_square - square_so_far)
        towards_so_far = new_towards
        square_so_far = new_square
    return chosen


def _candidates(texts: WeightedBags, places: Array) -> Array:
    """Each text's weightiest listed words, the commoner first on a tie, as indices of its entries, padded with -1."""
    listed = np.flatnonzero(places >= 0)
    rows = owners(texts.starts)[listed]
    ranked = np.sort(rows << 48 | (0xFFFF - texts.weights[listed]) << 32 | listed) & 0xFFFFFFFF
    ranks = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(texts.lengths)))[rows]
    kept = ranks < CANDIDATES
    entries = np.full((len(texts.lengths), min(CANDIDATES, ranks.max(initial=-1) + 1)), -1)
    entries[rows[kept], ranks[kept]] = ranked[kept]
    return entries
