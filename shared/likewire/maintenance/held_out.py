"""Choosing the documents on which two models are compared.

They go by their text's hash, so the choice is the same in any order, and copies of one text stay on one side.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from likewire.model_file.ragged import Array

# A topic is judged if that many are held out together.
EXAMPLES = 5
SPARE = 3
_SHARE = 0.2
_MOST = 200
_AMPLE = 15


def hold_out(hashes: Array, labels: Sequence[str | None], eligible: Array) -> Array:
    """Up to a fifth of each topic. Half of the eligible documents are left to learn from, unless they are few."""
    sizes = Counter(labels)
    candidates = dict[str, list[int]]()
    for place in np.flatnonzero(eligible).tolist():
        if label := labels[place]:
            candidates.setdefault(label, []).append(int(hashes[place]))
    chosen = []
    for label, found in candidates.items():
        fifth = max(int(_SHARE * sizes[label]), min(EXAMPLES + SPARE, sizes[label] // 3))
        chosen += sorted(set(found))[: min(fifth, max(len(found) // 2, _AMPLE), _MOST)]
    return np.isin(hashes, np.array(chosen, np.uint64))


def is_enough(held: Array, labels: Sequence[str | None]) -> bool:
    """Whether two topics or more can be judged, and they make up half of the labelled documents."""
    sizes = Counter(filter(None, labels))
    counts = Counter(labels[place] for place in np.flatnonzero(held).tolist())
    judged = [label for label in sizes if counts[label] >= EXAMPLES + SPARE]
    return len(judged) >= 2 and 2 * sum(sizes[label] for label in judged) >= sizes.total()
