"""What each keyword of a matched code is worth to its interest, read from the profile's record."""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import CACHE_LINE
from likewire.matching.records import HEADER, KEY_BITS, KEY_MASK

_HEAD_LINES = 4
_HEADS = 16


@kernel
def weigh_keywords(addresses, columns, interests, starts, words, vectors, vector_rows, weights, nearness, extends):
    """Fill in the last three, which `likewire.matching.reasons.KeywordWeights` describes."""
    for match in range(len(columns)):
        _fetch_ahead(addresses, columns, match)
        record = addresses[columns[match]]
        headers = lanes.array_at(record, 1, HEADER)
        if not 0 <= interests[match] < headers[0].interests:
            return False
        header = headers[interests[match]]
        cells = lanes.array_at(record, header.end, np.int32)
        extends[match] = header.extend
        for at in range(starts[match], starts[match + 1]):
            low = np.int64(header.words)
            size = np.int64(header.end - header.words)
            while size > 1:
                half = size >> 1
                low = low + half * (cells[low + half] & KEY_MASK <= words[at])
                size = size - half
            weights[at] = cells[low] >> KEY_BITS if size and cells[low] & KEY_MASK == words[at] else 0
        for at in range(starts[match], starts[match + 1] if len(vectors) else 0):
            own = lanes.array_at(record + np.uintp(4 * header.vector), vectors.shape[1], np.int8)
            vector = vectors[vector_rows[at]]
            product = np.int32(0)
            for dimension in range(len(own)):
                product = np.int32(product + np.int16(own[dimension]) * np.int16(vector[dimension]))
            nearness[at] = product
    return True


@step
def _fetch_ahead(addresses, columns, done):
    """Records lie all over memory. The heads of later ones are asked for together, so that the waits overlap."""
    if done % _HEADS == 0:
        for line in range(_HEAD_LINES):
            for later in range(done + _HEADS, min(done + 2 * _HEADS, len(columns))):
                lanes.prefetch(addresses[columns[later]] + np.uintp(CACHE_LINE * line))
    coming = addresses[columns[min(done + 3, len(columns) - 1)]]
    for line in range(_HEAD_LINES, lanes.array_at(coming, 1, HEADER)[0].end * 4 // CACHE_LINE + 2):
        lanes.prefetch(coming + np.uintp(CACHE_LINE * line))
