"""Documents as a stream sees them: by their very words, by their meaning, and by their place among the sampled codes.

- *Wording* weighs a word by how rare it is in the sample.
- *Meaning* sums the words' general vectors, each moved towards the sampled codes that hold the word. The sample's
  centre is taken out, and directions in which near codes differ are played down.
- *Place* is the mean of where the nearest sampled codes lie, once each is blended with its own neighbours.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from likewire.matching import engine
from likewire.methods.general import exact
from likewire.methods.general.codec import BACKGROUND_CODES, DIMENSIONS, GeneralCodec
from likewire.methods.general.exact import snap, unit
from likewire.methods.general.layout import NUMBERS
from likewire.model_file.examples import Example
from likewire.model_file.ragged import Array, gather, starts_of

if TYPE_CHECKING:
    from likewire.matching.compiled.algebra import GridMatrix
    from likewire.matching.compiled.shortlist import Shortlist

PLACE_DIMENSIONS = 32
# Of a sampled code in the graph, and of any code for its place.
_LINKS = 15
_NEIGHBOURS = 25
_MEANING_SHARE = np.float32(7 / 16)  # of likeness; wording has the rest
_SAME = 0.995  # a code is not its own neighbour
# A small sample says little, so these grow from nothing to their full size with it.
_SMALL = 100
_LARGE = 800
_PULL = 28  # how far a word's vector moves, whose own length is about 40
_NEAR_SHARE = 5 / 8  # of its neighbours' meaning that is taken from a code's, to leave what it differs by
_RIDGE = 1.5
_LEAST_FOLDED = 120  # columns that a row is folded to, to bound its highest values
_ROWS_AT_ONCE = 256  # so that their arrays stay in the cache


class PaddedBags(NamedTuple):
    """A row for each document. A word of stress 0 only fills its row."""

    words: Array
    stress: Array  # whole numbers up to 64, in float32

    @staticmethod
    def of_codes(words: Array) -> "PaddedBags":
        """From rows that end in -1."""
        return PaddedBags(words.clip(0), (words >= 0).astype(np.float32))

    @staticmethod
    def of_rows(starts: Array, words: Array) -> "PaddedBags":
        return PaddedBags.of_codes(_padded(starts, words.astype(np.int64), -1))

    @staticmethod
    def of_examples(examples: Sequence[Example]) -> "PaddedBags":
        starts = starts_of([len(example.counts) for example in examples])
        words = np.fromiter(chain.from_iterable(example.counts for example in examples), np.int64)
        counts = np.fromiter(chain.from_iterable(example.counts.values() for example in examples), np.int64)
        stress = np.rint(4 * np.sqrt(_padded(starts, counts, 0)))
        return PaddedBags(_padded(starts, words, 0), stress.astype(np.float32))

    def blocks(self) -> list["PaddedBags"]:
        cuts = range(0, max(len(self.words), 1), _ROWS_AT_ONCE)
        return [
            PaddedBags(self.words[cut : cut + _ROWS_AT_ONCE], self.stress[cut : cut + _ROWS_AT_ONCE]) for cut in cuts
        ]


def _padded(starts: Array, values: Array, filler: int, least_width: int = 1) -> Array:
    sizes = starts[1:] - starts[:-1]
    present = np.arange(sizes.max(initial=least_width)) < sizes[:, None]
    rows = np.full(present.shape, filler, values.dtype)
    rows[present] = values
    return rows


class Views(NamedTuple):
    """Rows of length 1 or 0."""

    wording: Array  # beside the words of the bags
    meaning: Array
    place: Array
    closeness: Array  # the mean likeness of the nearest sampled codes


class StreamSample:
    """The sampled codes, and all that is learned from them but the topics."""

    def __init__(self, codec: GeneralCodec, words: Array) -> None:
        self._codec = codec
        self.real = len(words)  # the rows after these are the model's background
        self.bags = bags = PaddedBags.of_codes(
            np.vstack([words, codec.background[: max(BACKGROUND_CODES - len(words), 0)]])
        )
        self.size = len(bags.words)
        self._index_words()
        self.maturity = float(np.sqrt(np.clip((self.real - _SMALL) / (_LARGE - _SMALL), 0, 1)))

        sums = np.vstack([self._summed(self._shares(block), block.words) for block in bags.blocks()])
        overlaps = self._overlaps(bags.words, self._wording)
        plain = unit(unit(sums) - exact.mean(unit(sums)))
        graph = _graph(_likeness(plain @ plain.T, overlaps))
        self._pull_axes, pulls = self._learn_pulls(
            unit(graph @ unit(graph @ plain)), snap(np.array(self.maturity * _PULL), 1)
        )

        pulled = unit(sums + self._spread(pulls))
        self.centre = exact.mean(pulled)
        centred = unit(pulled - self.centre)
        differences = snap(centred - snap(np.array(self.maturity * _NEAR_SHARE), 64) * unit(graph @ centred))
        covariance = exact.gram(differences)
        ridge = _RIDGE * (1 + DIMENSIONS / self.size) * max(covariance.trace(), 1) / DIMENSIONS
        self.transform = snap(exact.whitener(covariance + ridge * np.eye(DIMENSIONS))).astype(np.float32)

        self._meanings = meaning = unit(centred @ self.transform)
        likeness = _likeness(meaning @ meaning.T, overlaps)
        graph = _graph(likeness)
        blended = unit(snap(graph @ unit(graph @ meaning)) + snap(meaning / 4))
        blended -= exact.mean(blended)
        self.axes = exact.principal_axes(blended, PLACE_DIMENSIONS)
        self._anchors = snap(blended @ self.axes, 2.0**8)
        self.views = Views(self._wording, meaning, *self._place(*_shortlist(likeness, _NEIGHBOURS)))

    def _index_words(self) -> None:
        present = self.bags.stress > 0
        known, inverse, self.holders = np.unique(self.bags.words[present], return_inverse=True, return_counts=True)
        self.known = known
        self._rows = np.full(NUMBERS, len(known), np.int32)  # every word that the sample lacks shares one more row
        self._rows[known] = np.arange(len(known))
        self.rarity = np.rint(16 * np.log((self.size + 1) / (np.append(self.holders, 0) + 0.5))).astype(np.float32)
        self._wording = self.wording(self.bags)
        order = np.argsort(inverse, kind="stable")
        self._posting_starts = starts_of(np.append(self.holders, 0))
        self._posting_codes = np.nonzero(present)[0][order]
        self._posting_values = self._wording[present][order]

    def _learn_pulls(self, blended: Array, strength: Array) -> tuple[Array, Array]:
        """Sets each word's pull. Returns their axes, and each sampled code's sum of them less its own part in that."""
        blended = unit(blended - exact.mean(blended))
        axes = exact.principal_axes(blended, PLACE_DIMENSIONS)
        places = snap(blended @ axes).astype(np.float64)
        totals = np.add.reduceat(places[self._posting_codes], self._posting_starts[:-2])
        pulls = np.rint(strength * totals / (self.holders + 2)[:, None])
        self._pulls = np.vstack([pulls, np.zeros(PLACE_DIMENSIONS)]).astype(np.float32)
        rows = self._rows[self.bags.words].clip(max=len(totals) - 1)
        by_others = np.rint(strength * (totals[rows] - places[:, None]) / (self.holders[rows] + 1)[..., None])
        return np.ascontiguousarray(axes.T, np.float64), _weighted_sums(self._shares(self.bags), by_others)

    def _shares(self, bags: PaddedBags) -> Array:
        shares: Array = bags.stress * self._codec.weights.take(bags.words)
        return shares

    def _summed(self, shares: Array, words: Array) -> Array:
        if engine.use_compiled():  # it is not worth loading for views alone
            from likewire.matching.compiled import algebra

            return algebra.weighted_nibbles(shares, self._codec.packed_vectors, words)
        return _weighted_sums(shares, self._codec.vectors(words))

    def _spread(self, pulls: Array) -> Array:
        spread = np.empty((len(pulls), DIMENSIONS), np.float32)
        return np.rint(pulls.astype(np.float64) @ self._pull_axes, out=spread)

    def rarity_of(self, words: Array) -> Array:
        rarity: Array = self.rarity.take(self._rows.take(words))
        return rarity

    def wording(self, bags: PaddedBags) -> Array:
        return unit(np.rint(bags.stress * self.rarity_of(bags.words) * np.sqrt(self._codec.weights.take(bags.words))))

    def uncentred(self, bags: PaddedBags) -> Array:
        if len(bags.words) > _ROWS_AT_ONCE:
            return np.vstack(list(map(self.uncentred, bags.blocks())))
        shares = self._shares(bags)
        pulls = _weighted_rows(shares, self._pulls, self._rows.take(bags.words))
        sums = self._summed(shares, bags.words)
        sums += self._spread(pulls)
        return unit(sums)

    def centred(self, uncentred: Array) -> Array:
        """The meaning. A document of hashed words alone may have none."""
        centred = uncentred - self.centre
        centred[~uncentred.any(1)] = 0
        return unit(self._compiled_transform.times(centred) if engine.use_compiled() else centred @ self.transform)

    def meaning(self, bags: PaddedBags) -> Array:
        return self.centred(self.uncentred(bags))

    def view(self, bags: PaddedBags, uncentred: Array) -> Views:
        """`uncentred` is that of the bags."""
        if len(uncentred) > _ROWS_AT_ONCE:
            rows = np.split(uncentred, range(_ROWS_AT_ONCE, len(uncentred), _ROWS_AT_ONCE))
            return Views(*map(np.concatenate, zip(*map(self.view, bags.blocks(), rows), strict=True)))
        wording = self.wording(bags)
        meaning = self.centred(uncentred)
        if engine.use_compiled():
            neighbours, products, overlaps = self._compiled_shortlist.of(meaning, self._rows.take(bags.words), wording)
            likeness = _likeness(products, overlaps)
        else:
            likeness = _likeness(meaning @ self._meanings.T, self._overlaps(bags.words, wording))
            neighbours, likeness = _shortlist(likeness, _NEIGHBOURS)
        return Views(wording, meaning, *self._place(neighbours, likeness))

    @cached_property
    def _compiled_transform(self) -> "GridMatrix":
        from likewire.matching.compiled.algebra import GridMatrix

        return GridMatrix(self.transform, exact.GRID)

    @cached_property
    def _compiled_shortlist(self) -> "Shortlist":
        from likewire.matching.compiled.shortlist import Shortlist

        postings = self._posting_starts, self._posting_codes, self._posting_values
        return Shortlist(self._meanings, postings, exact.GRID, float(_MEANING_SHARE), _SAME, _NEIGHBOURS + 1)

    def _overlaps(self, words: Array, values: Array) -> Array:
        """The product of each row of weighted words with each sampled code's wording."""
        rows, columns = values.nonzero()
        starts, places = gather(self._posting_starts, self._rows[words[rows, columns]])
        sizes = starts[1:] - starts[:-1]
        cells = (rows * self.size).repeat(sizes) + self._posting_codes.take(places)
        sums = np.zeros(len(words) * self.size, np.float32)
        np.add.at(sums, cells, values[rows, columns].repeat(sizes) * self._posting_values.take(places))
        return sums.reshape(len(words), self.size)

    def meaning_products(self, vectors: Array) -> Array:
        """Of a few rows on the grid with each sampled code's meaning."""
        if engine.use_compiled():
            return self._compiled_shortlist.matrix.times(vectors)[:, : self.size]
        return np.stack([self._meanings @ vector for vector in vectors])  # which is faster for so few

    def overlaps(self, words: Array, values: Array) -> Array:
        """The same for rows of weights on one list of words."""
        return self._overlaps(words[None].repeat(len(values), 0), values)

    def _place(self, neighbours: Array, likeness: Array) -> tuple[Array, Array]:
        """From a shortlist."""
        shares = _nearest(likeness, _NEIGHBOURS)
        return unit(_weighted_rows(shares, self._anchors, neighbours)), shares.sum(1) / _NEIGHBOURS


def _weighted_sums(shares: Array, vectors: Array) -> Array:
    sums: Array = (shares[:, None] @ vectors)[:, 0]
    return sums


def _weighted_rows(shares: Array, table: Array, rows: Array) -> Array:
    if engine.use_compiled():
        from likewire.matching.compiled import algebra

        return algebra.weighted_rows(shares, table, rows)
    return _weighted_sums(shares, table.take(rows, 0))


def _likeness(products: Array, overlaps: Array) -> Array:
    """From the products of meanings, in whose array it is written, and those of wordings."""
    likeness = products
    likeness -= overlaps
    likeness *= _MEANING_SHARE
    likeness += overlaps
    likeness[likeness >= _SAME] = 0
    return likeness


def _shortlist(likeness: Array, count: int) -> tuple[Array, Array]:
    """The columns and values of each row's highest and of a few more, among zeros."""
    rows, size = likeness.shape
    folds = max(size // _LEAST_FOLDED, 1)
    maxima = likeness[:, : size - size % folds].reshape(rows, folds, size // folds).max(1)
    floors = _edges(maxima, count)  # at most the true edges, and few values lie between
    cells = np.flatnonzero(likeness > floors)
    starts = cells.searchsorted(np.arange(rows + 1) * size)
    return _padded(starts, cells % size, 0, count + 1), _padded(starts, likeness.take(cells), 0, count + 1)


def _nearest(shortlisted: Array, count: int) -> Array:
    """Each row's highest values, with zeros for the rest.

    Ties at the edge are all left out, so that order plays no part.
    """
    return snap(shortlisted * (shortlisted > _edges(shortlisted, count)), 2.0**9)


def _edges(values: Array, count: int) -> Array:
    edges: Array = np.maximum(np.partition(values, -count - 1)[:, -count - 1, None], 0)
    return edges


def _graph(likeness: Array) -> Array:
    """Each row sums to 1. A code that is near very many counts for less."""
    neighbours, shortlisted = _shortlist(likeness, _LINKS)
    shares = _nearest(shortlisted, _LINKS)
    linked = shares > 0
    sources = linked.nonzero()[0]
    targets = neighbours[linked]
    graph = np.zeros_like(likeness)
    graph[sources, targets] = shares[linked]
    graph[targets, sources] = np.maximum(graph[targets, sources], shares[linked])
    rows, columns = np.divmod(np.flatnonzero(graph > 0), len(graph))
    links = snap(graph[rows, columns] / np.sqrt(graph.sum(0) + np.float32(0.1))[columns])
    totals = np.bincount(rows, links, len(graph)).astype(np.float32)
    graph[rows, columns] = snap(links / np.maximum(totals, np.float32(1e-6))[rows])
    return graph
