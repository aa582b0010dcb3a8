"""What a weighted model makes of a subscriber's examples."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from likewire.methods.weighted.background import Background, CodeFeatures, as_matrix, unit
from likewire.methods.weighted.codec import WeightedCodec
from likewire.methods.weighted.weighing import WeightedBags, weigh
from likewire.model_file.bags import Bags
from likewire.model_file.examples import Example
from likewire.model_file.file import ModelFile
from likewire.model_file.ragged import Array, owners, starts_of

_CODE_SHARE = 75  # about what a code's keywords hold of their text's length, in percent
_BATCH = 256


class ExampleFeatures(NamedTuple):
    """A row for each example."""

    words: csr_array  # tf-idf over the text's length
    vectors: Array  # of length 1, less the background's centre
    chances: Array
    likeness: Array
    codes: CodeFeatures  # as the examples would be published

    def take(self, rows: Sequence[int] | Array) -> "ExampleFeatures":
        chosen = np.asarray(rows)
        if np.array_equal(chosen, np.arange(len(self.vectors))):
            return self
        codes = CodeFeatures(*(column[chosen] for column in self.codes))
        return ExampleFeatures(
            self.words[chosen], self.vectors[chosen], self.chances[chosen], self.likeness[chosen], codes
        )


def example_features(model: ModelFile, examples: Sequence[Example]) -> ExampleFeatures:
    codec = model.derived(WeightedCodec)
    texts = _weighed(model, examples)
    reading = codec.read(texts)
    for row, example in enumerate(examples):
        if example.share is None and example.topics and example.topics[0] in model.topics:
            # The code's topic was found from the whole text, and only a few of its words are here.
            reading.chances[row] /= 2
            reading.chances[row, model.topics.index(example.topics[0])] += 0.5
    codes = []
    for start in range(0, len(examples), _BATCH):
        rows = np.arange(start, min(start + _BATCH, len(examples)))
        codes += codec.write(texts.take(rows), type(reading)(*(column[rows] for column in reading)))
    return ExampleFeatures(
        as_matrix(texts, len(model.vocabulary)),
        unit(reading.directions).astype(np.float32) - model.derived(Background).centre,
        reading.chances,
        reading.likeness,
        CodeFeatures.of(model, codec.resolve(codes)),
    )


def _weighed(model: ModelFile, examples: Sequence[Example]) -> WeightedBags:
    starts = starts_of([len(example.counts) for example in examples])
    words = np.fromiter(chain.from_iterable(example.counts for example in examples), np.int64)
    counts = np.fromiter(chain.from_iterable(example.counts.values() for example in examples), np.int64)
    order = np.lexsort((words, owners(starts)))
    texts = weigh(Bags(starts, words[order], counts[order]), model.derived(WeightedCodec).rarity)
    shares = np.array([example.share or _CODE_SHARE for example in examples]) / 100
    return texts._replace(lengths=texts.lengths / shares, totals=texts.totals / shares)
