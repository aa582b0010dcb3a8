"""Document extension: a code that has a keyword also gets the words that generalise it, marked as added.

The part `generalisations` is pairs of 16-bit word numbers, the keyword and then its generalisation, in rising order.
"""

import numpy as np
from numpy.typing import ArrayLike

from likewire.model_file.container import damaged
from likewire.model_file.ragged import gather, owners
from likewire.model_file.resolved import ADDED, Resolved

PART = "generalisations"


class Generalisations:
    def __init__(self, part: bytes, words: int) -> None:
        pairs = np.frombuffer(part, "<u2", len(part) // 4 * 2).reshape(-1, 2).astype(np.int64)
        if len(part) % 4 or pairs.max(initial=-1) >= words or (np.diff(pairs[:, 0]) < 0).any():
            raise damaged("its generalisations are malformed")
        self.starts = np.searchsorted(pairs[:, 0], np.arange(words + 1))
        self.general = pairs[:, 1]

    @staticmethod
    def write(keywords: ArrayLike, general: ArrayLike) -> bytes:
        """The part in which `general[i]` generalises `keywords[i]`. A sparse matrix's `nonzero()` gives both."""
        pairs = np.unique(np.stack([np.asarray(keywords), np.asarray(general)], 1).astype("<u2"), axis=0)
        return bytes(pairs[pairs[:, 0] != pairs[:, 1]].tobytes())

    def __len__(self) -> int:
        return len(self.general)

    def extend(self, resolved: Resolved) -> Resolved:
        """An added word takes the lowest level of the keywords that bring it. Extending twice changes nothing."""
        if not len(self):
            return resolved
        present = np.flatnonzero(resolved.marks < ADDED)
        spans, places = gather(self.starts, resolved.words[present])
        sources = present[owners(spans)]
        rows = owners(resolved.starts)
        rows = np.concatenate([rows, rows[sources]])
        words = np.concatenate([resolved.words, self.general[places]])
        marks = np.concatenate([resolved.marks, resolved.marks[sources] | ADDED])
        keys = np.sort(rows << 24 | words << 8 | marks)
        keys = keys[np.diff(keys >> 8, prepend=-1) != 0]
        starts = np.searchsorted(keys, np.arange(len(resolved) + 1) << 24)
        return Resolved(
            resolved.topics, resolved.confidences, starts, (keys >> 8).astype(np.uint16), keys.astype(np.uint8)
        )
