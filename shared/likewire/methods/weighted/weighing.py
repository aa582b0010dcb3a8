"""Whole-number tf-idf: a word weighs 16(1 + ln count), rounded, times its rarity, which is its idf in sixteenths."""

import math
from typing import NamedTuple

import numpy as np

from likewire.model_file.bags import MOST_COUNT, Bags
from likewire.model_file.ragged import Array, gather, row_sums

FREQUENCY = np.array([0] + [round(16 * (1 + math.log(count))) for count in range(1, MOST_COUNT + 1)])


class WeightedBags(NamedTuple):
    """Each text's known words and their weights. Its length and its total weight count the unknown words too."""

    starts: Array
    words: Array
    weights: Array
    lengths: Array
    totals: Array

    def take(self, rows: Array) -> "WeightedBags":
        starts, places = gather(self.starts, rows)
        return WeightedBags(starts, self.words[places], self.weights[places], self.lengths[rows], self.totals[rows])

    def known_squares(self) -> Array:
        return row_sums(self.starts, self.weights * self.weights)


def weigh(bags: Bags, rarity: Array) -> WeightedBags:
    """Words are numbered from the commonest, so an unknown word is as rare as the last known one."""
    weights = FREQUENCY[bags.counts] * rarity.take(bags.words, mode="clip")
    lengths = np.sqrt(np.maximum(row_sums(bags.starts, weights * weights), 1))
    known = bags._replace(counts=weights).keep(bags.words < len(rarity))
    return WeightedBags(known.starts, known.words, known.counts, lengths, np.maximum(row_sums(bags.starts, weights), 1))
