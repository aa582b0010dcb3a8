"""A small vector for each word, so that codes with related keywords match though they share none.

The vectors start as latent semantic analysis. They are then tuned so that a few words drawn from a document point
the same way as a few others from it or from a neighbour, and away from those of other documents.
"""

import numpy as np
from scipy.sparse import csr_array

from likewire.methods.weighted.background import unit
from likewire.model_file.ragged import Array
from likewire.progress import Progress

DIMENSIONS = 64
NEIGHBOURS = 8
SAME_TOPIC = 0.4
FROM_NEIGHBOUR = 0.7
BLOCK = 12_000  # neighbours are sought within blocks of documents, which keeps the time linear
BATCH = 512
PASSES = 14
FEWEST_STEPS = 110
DRAWN_WORDS = 50
TEMPERATURE = 0.2
RATE = 0.05


def learn_vectors(documents: csr_array, topics: Array, rng: np.random.Generator, progress: Progress) -> Array:
    """int8, words by dimensions. A document whose topic is -1 has none."""
    vectors = latent_directions(documents, DIMENSIONS, rng)
    vectors *= 0.1 / (vectors.std() + 1e-12)
    count = len(topics)
    history = np.full(len(vectors), 1e-12, np.float32)
    batch = min(BATCH, count)
    steps = max(min(FEWEST_STEPS, len(vectors) // 4 + 2), PASSES * count // batch)
    for step in range(steps):
        if step in (0, steps // 2):  # half-tuned vectors find better neighbours
            near = neighbours(unit(documents @ vectors), topics, rng)
        left = rng.choice(count, batch, replace=False)
        right = np.where(rng.random(batch) < FROM_NEIGHBOUR, near[left, rng.integers(near.shape[1], size=batch)], left)
        words, extracts = _extracts(documents[np.concatenate([left, right])], rng)
        slopes = extracts.T @ _contrast_slopes(extracts @ vectors[words])
        history[words] += np.einsum("wd,wd->w", slopes, slopes) / slopes.shape[1]
        vectors[words] -= slopes * (RATE / np.sqrt(history[words]))[:, None]
        progress("Learning word vectors", step + 1, steps)
    scale = 127 / (np.quantile(np.abs(vectors), 0.9999) + 1e-12)
    rounded: Array = np.rint(vectors * scale).clip(-127, 127).astype(np.int8)
    return rounded


def latent_directions(documents: csr_array, dimensions: int, rng: np.random.Generator) -> Array:
    """The leading singular vectors but the first, which only says how common a word is."""
    wanted = min(dimensions + 1, *documents.shape)
    # Subspace iteration. scikit-learn has it too, but takes longer to import than a small model does to train.
    basis = rng.standard_normal((documents.shape[0], min(wanted + 10, *documents.shape)), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(documents @ (documents.T @ basis))[0]
    projected = (documents.T @ basis).astype(np.float64)
    rotation = np.linalg.eigh(projected.T @ projected)[1][:, ::-1]
    directions = unit((projected @ rotation[:, min(1, wanted - 1) : wanted]).T)
    return np.ascontiguousarray(directions.T, np.float32)


def neighbours(points: Array, topics: Array, rng: np.random.Generator) -> Array:
    """Each document's nearest others, those of its own topic being favoured."""
    count = min(NEIGHBOURS, len(points) - 1)
    found = np.empty((len(points), count), np.int64)
    for block in np.array_split(rng.permutation(len(points)), -(-len(points) // BLOCK)):
        others = np.ascontiguousarray(points[block].T)
        for start in range(0, len(block), 256):
            rows = block[start : start + 256]
            alike = points[rows] @ others
            alike += np.float32(SAME_TOPIC) * ((topics[rows, None] == topics[block]) & (topics[block] >= 0))
            np.fill_diagonal(alike[:, start:], -np.inf)
            found[rows] = block[np.argpartition(alike, -count)[:, -count:]]
    return found


def _extracts(documents: csr_array, rng: np.random.Generator) -> tuple[Array, csr_array]:
    """A random part of each document, over just the words that occur in any of those parts."""
    sizes = np.diff(documents.indptr)
    chances = np.minimum(0.5, DRAWN_WORDS / np.maximum(sizes, 1)).astype(np.float32)
    drawn = np.flatnonzero(rng.random(documents.nnz, np.float32) < np.repeat(chances, sizes))
    occurs = np.zeros(documents.shape[1], bool)
    occurs[documents.indices[drawn]] = True
    columns = (np.cumsum(occurs) - 1)[documents.indices[drawn]]
    words = np.flatnonzero(occurs)
    starts = np.searchsorted(drawn, documents.indptr)
    return words, csr_array((documents.data[drawn], columns, starts), (len(sizes), len(words)))


def _contrast_slopes(sums: Array) -> Array:
    """The gradient of the loss that asks row i of the first half to pick out row i of the second, and the reverse."""
    lengths = np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(1e-3)
    points = sums / lengths
    left, right = np.split(points, 2)
    odds = np.exp(left @ (right.T / np.float32(TEMPERATURE)))
    errors = odds * (1 / odds.sum(1, keepdims=True) + 1 / odds.sum(0))
    errors[np.diag_indices(len(errors))] -= 2
    slopes = np.concatenate([errors @ right, errors.T @ left])
    along_sphere: Array = (slopes - points * np.einsum("rd,rd->r", slopes, points)[:, None]) / lengths.clip(0.1)
    return along_sphere
