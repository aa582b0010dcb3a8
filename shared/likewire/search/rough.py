"""Scores that take a few nanoseconds a keyword, and tell which codes are worth scoring exactly."""

import numpy as np

from likewire.methods.general.stream import GeneralStream
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import Resolved
from likewire.profile import Profile

_WORDS_AT_ONCE = 2048


class RoughScorer:
    """Under the general method, placing a code among the sample is what costs. So each interest has two columns that
    need no place: how near the code's meaning is, and how much of its wording it has.
    """

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        stream = profile.stream
        self._table = _word_table(profile, stream) if isinstance(stream, GeneralStream) else None

    def __call__(self, resolved: Resolved) -> Array:
        """A row for each code. Under a trained model it holds the exact score."""
        if self._table is None:
            return self._profile.judge(resolved).scores[:, None]
        from scipy.sparse import csr_array

        present = np.ones(len(resolved.words), np.float32)
        columns = resolved.words.astype(np.int32), resolved.starts.astype(np.int32)
        sums = csr_array((present, *columns), (len(resolved), len(self._table))) @ self._table
        scores: Array = sums[:, 1:] / np.sqrt(sums[:, :1] + 1)
        return scores


def _word_table(profile: Profile, stream: GeneralStream) -> Array:
    """For each word: the square of its weight, and then its part in each column."""
    sample = stream.learn().sample
    weights = stream.codec.weights
    count = len(profile.interests)
    meanings, places = np.split(np.stack([each.vector for each in profile.interests]), [len(sample.axes)], 1)
    directions = (sample.transform @ (meanings.T + sample.axes @ places.T)).astype(np.float32)

    table = np.zeros((len(weights), 1 + 2 * count), np.float32)
    table[:, 0] = weights**2
    for words in np.array_split(np.arange(len(weights)), len(weights) // _WORDS_AT_ONCE):
        table[words, 1 : 1 + count] = stream.codec.vectors(words) @ directions * weights[words, None]
    for column, interest in enumerate(profile.interests, 1 + count):
        table[interest.words, column] = interest.word_weights * sample.rarity_of(interest.words)
    return table
