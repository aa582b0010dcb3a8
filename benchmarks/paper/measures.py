"""The measures that the paper applies to keyword lists, topic sets and extension."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from likewire.methods.learning.selection import numbered
from likewire.methods.learning.topic_sets import topic_counts
from likewire.methods.pks.topic_sets import TwoLevelEncoder
from likewire.model_file.resolved import LEVEL_BITS, Resolved
from likewire.text.tokens import tokens


class Similarities(NamedTuple):
    """The mean number of keywords that two documents share. NaN where there is no such pair."""

    between_upper: float
    within_upper: float  # but of different topics
    within_topic: float


def upper_topic(label: str) -> str:
    return label.partition("/")[0]


def similarities(resolved: Resolved, labels: Sequence[str], levels: int = 1) -> Similarities:
    """Over all pairs of documents, counting the keywords of the first `levels` levels."""
    counted = ((resolved.marks & LEVEL_BITS) < levels).astype(np.int64)
    presence = sparse.csr_array((counted, resolved.words, resolved.starts), (len(resolved), 1 << 16))

    def shared_and_pairs(groups: Sequence[str]) -> list[int]:
        names, members = numbered(groups)
        holders = topic_counts(presence, members, len(names)).data
        sizes = np.bincount(members)
        return [int(holders @ (holders - 1)), int(sizes @ (sizes - 1))]

    nested = np.array(
        [shared_and_pairs(groups) for groups in ([""] * len(labels), [*map(upper_topic, labels)], labels)]
    )
    apart = -np.diff(nested, axis=0, append=0)
    return Similarities(*(float(shared / pairs) if pairs else np.nan for shared, pairs in apart))


def lists_checked(encoder: TwoLevelEncoder, texts: Sequence[str]) -> float:
    """The mean number of first-level lists that a text is checked against, those of the big sets included."""
    return len(encoder.big) + float(np.mean([len(encoder.checked(set(tokens(text)))) for text in texts]))
