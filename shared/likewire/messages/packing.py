"""msgpack with bounds, and columns of byte strings packed into one.

A column is: the count (u16), then the width that all items share (u16), then the items end to end.
Where widths differ, the width is 0xFFFF and each item's size (u16) follows it. All numbers are little-endian.
"""

import struct
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

import msgpack
import numpy as np

from likewire.errors import InputError

MSGPACK = "application/msgpack"
_HEAD = struct.Struct("<HH")
_VARYING = 0xFFFF
_LONGEST_ARRAY = 1 << 16


def pack(value: object) -> bytes:
    packed: bytes = msgpack.packb(value)
    return packed


def unpack(data: bytes, longest_array: int = _LONGEST_ARRAY) -> Any:
    """Unbounded, a few bytes that announce a huge array would allocate it."""
    longest = min(longest_array, len(data))
    try:
        return msgpack.unpackb(data, max_array_len=longest, max_map_len=longest, max_ext_len=0)
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise InputError(f"not valid msgpack ({type(error).__name__})", code="malformed_body") from None


def pack_column(items: Sequence[bytes]) -> bytes:
    sizes = list(map(len, items))
    if len(sizes) >= _VARYING or max(sizes, default=0) >= _VARYING:
        raise InputError(f"a column holds fewer than {_VARYING:,} items of fewer than {_VARYING:,} bytes each")
    return _packed(struct.pack(f"<{len(sizes)}H", *sizes), items)


def _packed(sizes: bytes, items: Iterable[bytes]) -> bytes:
    count = len(sizes) // 2
    if count and sizes == sizes[:2] * count:
        return b"".join([count.to_bytes(2, "little"), sizes[:2], *items])
    return b"".join([_HEAD.pack(count, _VARYING), sizes, *items])


def column_length(column: bytes) -> int:
    return int.from_bytes(column[:2], "little")


def column_bytes(column: bytes) -> int:
    """Of all its items together."""
    count, width = _HEAD.unpack_from(column)
    return len(column) - _HEAD.size - (2 * count if width == _VARYING else 0)


def join_columns(columns: Sequence[bytes]) -> bytes:
    """Of columns that have been checked: the one that `pack_column` makes of all their items."""
    sizes = []
    items = []
    for column in columns:
        count, width = _HEAD.unpack_from(column)
        start = len(column) - column_bytes(column)
        sizes.append(column[_HEAD.size : start] if width == _VARYING else width.to_bytes(2, "little") * count)
        items.append(column[start:])
    return _packed(b"".join(sizes), items)


class Column:
    """A packed column that has been checked, for reading a few items without unpacking the rest."""

    def __init__(self, column: bytes) -> None:
        count, width = _HEAD.unpack_from(column)
        self._data = column
        self._edges: Sequence[int]
        if width == _VARYING:
            sizes = np.frombuffer(column, "<u2", count, _HEAD.size)
            self._edges = np.cumsum(np.append(_HEAD.size + 2 * count, sizes), dtype=np.uint32).data
        elif width:
            self._edges = range(_HEAD.size, len(column) + 1, width)
        else:
            self._edges = bytes(count + 1)

    def take(self, items: Iterable[int]) -> list[bytes]:
        data = self._data
        edges = self._edges
        return [data[edges[item] : edges[item + 1]] for item in items]


def unpack_column(column: bytes) -> list[bytes]:
    try:
        count, width = _HEAD.unpack_from(column)
        if width != _VARYING and len(column) == _HEAD.size + count * width:
            if not width or count == 1:
                return [column[_HEAD.size :]] * count
            items: list[bytes] = np.frombuffer(column, f"V{width}", count, _HEAD.size).tolist()
            return items
        if width == _VARYING:
            sizes = struct.unpack_from(f"<{count}H", column, _HEAD.size)
            if sum(sizes) == column_bytes(column):
                return list(map(BytesIO(column[_HEAD.size + 2 * count :]).read, sizes))
    except struct.error:
        pass
    raise InputError("a packed column's length disagrees with its sizes", code="malformed_body")
