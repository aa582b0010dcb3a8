"""Each listed word's vector and weight. No label is read.

A word's vector blends the encoder's view of the word alone, of its definitions, and of the passages that hold it.
Its weight is fitted so that the weighted sum of a passage's words points where the encoder's view of the passage does.
"""

from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse

from likewire.methods.general.codec import DIMENSIONS
from likewire.methods.general.packing import LISTED, WordTable, unit
from likewire.methods.general.vocabulary import singulars
from likewire.text.stop_words import STOP_WORDS
from likewire.text.tokens import tokens
from tools.starter import sources
from tools.starter.adam import Adam
from tools.starter.encoder import embed
from tools.starter.english import PLURALS
from tools.starter.sources import Definition

ALIKE_FORMS = 0.65  # a plural less like its singular than this, as "windows" may be, stays a word of its own
# Beside 1 for the word alone.
DEFINED = 0.7
NEWLY_DEFINED = 2.0
IN_CONTEXT = 0.7
NEW_WORD_FREQUENCY = 2e-6
WHITENING = 0.125


def build(articles: list[str], wordnet: Path, cache: Path) -> WordTable:
    frequencies = sources.frequencies()
    new = sources.new_words()
    alone = embed(list(frequencies), cache)
    unheard = [one.words[0] for one in new if one.words[0] not in frequencies]
    alone = np.vstack([alone, embed(unheard, cache)])
    frequencies |= {one.words[0]: max(frequencies.get(one.words[0], 0), NEW_WORD_FREQUENCY) for one in new}

    words, numbers, totals, vectors = _fold_plurals(frequencies, alone)
    defined = [one for one in sources.definitions(wordnet) if not frequencies.keys().isdisjoint(one.words)]
    meanings = embed([one.text for one in defined], cache)
    usual = meanings.mean(0)
    vectors += DEFINED * _mean_by_word(defined, meanings - usual, numbers)
    vectors += NEWLY_DEFINED * _mean_by_word(new, embed([one.text for one in new], cache) - usual, numbers)

    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    projection = axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** WHITENING
    passages = sources.passages(articles)
    targets = embed(passages, cache)
    targets = unit((targets - targets.mean(0)) @ projection)
    vectors = unit(vectors @ projection)

    bags = _bags(passages, numbers, len(words))
    weights = _fit_weights(bags, targets, vectors, totals)
    contexts = bags.T @ targets / (bags.sum(0)[:, None] + 3)
    # A random rotation gives every number the same spread.
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((DIMENSIONS, DIMENSIONS)))[0]
    counting = np.array([word not in STOP_WORDS for word in words])
    return WordTable(words, totals, unit(vectors + IN_CONTEXT * contexts) @ rotation, weights, counting)


def _fold_plurals(
    frequencies: dict[str, float], alone: np.ndarray
) -> tuple[list[str], dict[str, int], np.ndarray, np.ndarray]:
    """The listed words, the number of each form, and each word's frequency and centred vector over all its forms."""
    views = dict(zip(frequencies, unit(alone - alone.mean(0)), strict=True))
    heads: dict[str, str] = {}
    for form in sorted(frequencies, key=len):
        heads[form] = form
        usable = (one for one in singulars(form, PLURALS) if one not in STOP_WORDS)
        singular = next((one for one in usable if heads.get(one) == one), None)
        # A word far commoner than its singular, as "kubernetes" is, is no plural.
        plural = singular and not form.endswith("ss") and frequencies[form] < 6 * frequencies[singular]
        if plural and form not in STOP_WORDS:
            heads[form] = singular if views[form] @ views[singular] >= ALIKE_FORMS else form
    totals: Counter[str] = Counter()
    for form, frequency in frequencies.items():
        totals[heads[form]] += frequency
    words = [word for word, _ in totals.most_common(LISTED)]
    places = {word: place for place, word in enumerate(words)}
    numbers = {form: places[head] for form, head in heads.items() if head in places}
    vectors = np.zeros((len(words), alone.shape[1]), np.float32)
    for (form, frequency), vector in zip(frequencies.items(), alone, strict=True):
        if form in numbers:
            vectors[numbers[form]] += vector * (frequency / totals[heads[form]])
    vectors = unit(vectors)
    return words, numbers, np.array([totals[word] for word in words]), vectors - vectors.mean(0)


def _mean_by_word(definitions: list[Definition], vectors: np.ndarray, numbers: dict[str, int]) -> np.ndarray:
    pairs = [(numbers[word], row) for row, one in enumerate(definitions) for word in one.words if word in numbers]
    senses = sparse.csr_array((np.ones(len(pairs), np.float32), np.transpose(pairs)), (LISTED, len(definitions)))
    return senses @ vectors / np.maximum(senses.sum(1), 1)[:, None]


def _bags(passages: list[str], numbers: dict[str, int], size: int) -> sparse.csr_array:
    counting = {form: number for form, number in numbers.items() if form not in STOP_WORDS}
    pairs = [(row, counting[token]) for row, text in enumerate(passages) for token in tokens(text) if token in counting]
    return sparse.csr_array((np.ones(len(pairs), np.float32), np.transpose(pairs)), (len(passages), size)).sqrt()


def _fit_weights(
    bags: sparse.csr_array, targets: np.ndarray, vectors: np.ndarray, frequencies: np.ndarray
) -> np.ndarray:
    """Gradient ascent on the mean cosine. A log-weight has a part by frequency, one by vector, and one of its own."""
    usual = np.log(2e-4 / (2e-4 + frequencies))
    rarity = (np.log(frequencies) - np.log(frequencies).mean()) / 8
    traits = np.column_stack([vectors, rarity, rarity**2]).astype(np.float32)
    seen = np.unique(bags.indices)
    bags = bags[:, seen]
    seen_traits = traits[seen]
    seen_vectors = vectors[seen]
    shared = np.zeros(traits.shape[1], np.float32)
    own = np.zeros(len(seen), np.float32)
    optimiser = Adam([shared, own])
    for _ in range(40):
        weights = np.exp(usual[seen] + seen_traits @ shared + own).astype(np.float32)
        sums = bags @ (seen_vectors * weights[:, None])
        directions = unit(sums)
        across = targets - directions * (directions * targets).sum(1, keepdims=True)
        pulls = bags.T @ (across / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-6))
        gains = (pulls * seen_vectors).sum(1) * weights
        optimiser.climb([seen_traits.T @ gains - 0.5 * shared, gains - 0.1 * own], rate=0.08)
    logs = usual + traits @ shared
    logs[seen] += own
    return np.exp(logs - np.median(logs))
