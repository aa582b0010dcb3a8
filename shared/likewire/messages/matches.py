"""The records of the `versions` and `matches` logs, and matches as packed columns.

A match is three numbers: the version of a profile, and a document's partition and position. Packed, it is msgpack of:
the count, the first version, each partition's lowest origin, each column's width in bytes, and a raw deflate stream.
The columns are the version less the first, the partition, the origin less its partition's lowest, and the item. Each
holds its differences from row to row, zigzag coded: all the lowest bytes, then all the next ones.
"""

import zlib
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import StrictBytes

from likewire.errors import InputError
from likewire.messages.control import Keyed
from likewire.messages.cursor import STRIDE, Positions
from likewire.messages.packing import pack, unpack
from likewire.messages.schema import Name, Record

MATCH = np.dtype([("version", "i8"), ("partition", "i8"), ("position", "i8")])
MatchArray = NDArray[np.void]
NO_MATCHES: MatchArray = np.zeros(0, MATCH)
_MOST_PACKED = 1 << 24


def shard_of(subscription: str, shards: int) -> int:
    """There are as many shards as partitions."""
    return zlib.crc32(subscription.encode()) % shards


class VersionEntry(Keyed):
    """What a subscription is matched with. Entries count in the order of the log, and none is ever rewritten."""

    space: Name
    subscription: str
    nonce: str
    kind: Literal["profile", "backfill", "end"]
    """`backfill` says where scanning ends for the version `of`. `end` voids every earlier entry."""
    position: Positions
    """A profile judges the documents from here on, unless a later one does."""
    profile: StrictBytes | None = None
    """As in the subscription."""
    backfills: bool = False
    """The profile also judges all earlier documents, as they are read."""
    of: int | None = None
    number: int | None = None
    """The entry's offset, by which matches name it. Only copies of the log hold it."""

    @property
    def key(self) -> str:
        return self.scope + self.nonce

    @property
    def scope(self) -> str:
        return f"{self.space}/{self.subscription}/"

    def at_offset(self, offset: int) -> Self:
        return self.model_copy(update={"number": offset})


Span = tuple[int, int, int, int]
"""A partition; how far the log had it matched; where the first document after that lies; how far it is matched now."""


class Matched(Record):
    """The outcome for some of a space's documents and shards. If an earlier record has any of them, it is void."""

    space: Name
    shards: list[int]
    spans: list[Span]
    matches: StrictBytes | None = None
    """Packed. Each version's are in the order of its feed."""
    expired: Positions | None = None
    """Matches before this may name versions that are gone."""
    trimmed: list[tuple[str, list[int], Positions]] | None = None
    """Subscriptions that are over their quota, each with its versions and where its kept matches now begin."""

    @property
    def count(self) -> int:
        """Of its matches."""
        return int(unpack(self.matches)[0]) if self.matches else 0


def by_version(matches: MatchArray) -> MatchArray:
    return matches.take(np.argsort(matches["version"], kind="stable"))


def is_past(matches: MatchArray, after: Positions) -> NDArray[np.bool_]:
    past: NDArray[np.bool_] = matches["position"] >= np.array(after)[matches["partition"]]
    return past


def positions_past(matches: MatchArray, after: Positions) -> Positions:
    """Where a reader stands who was at `after`, and has read these."""
    positions = np.array(after)
    np.maximum.at(positions, matches["partition"], matches["position"] + 1)
    return tuple(positions.tolist())


def pack_matches(matches: MatchArray) -> bytes:
    """There must be some. They pack best in the order of their versions."""
    partitions = matches["partition"]
    origins, items = np.divmod(matches["position"], STRIDE)
    lowest = np.full(partitions.max() + 1, origins.max())
    np.minimum.at(lowest, partitions, origins)
    first = int(matches["version"][0])
    steps = np.diff([matches["version"] - first, partitions, origins - lowest[partitions], items], prepend=0)
    steps = (steps << 1 ^ steps >> 63).astype("<i8")
    widths = [(highest.bit_length() + 7) // 8 for highest in steps.max(1).tolist()]
    deflater = zlib.compressobj(wbits=-zlib.MAX_WBITS, strategy=zlib.Z_RLE)
    pieces = []
    for column, width in zip(steps, widths, strict=True):
        for plane in column.view(np.uint8).reshape(-1, 8).T[:width]:
            pieces += [deflater.compress(plane.tobytes()), deflater.flush(zlib.Z_BLOCK)]  # a code table for each
    return pack([len(matches), first, lowest.tolist(), widths, b"".join([*pieces, deflater.flush()])])


def unpack_matches(data: bytes) -> MatchArray:
    try:
        count, first, lowest, widths, deflated = unpack(data)
        if not 0 < count <= _MOST_PACKED or len(widths) != 4 or not 0 <= min(widths) <= max(widths) <= 8:
            raise ValueError
        inflated = zlib.decompressobj(-zlib.MAX_WBITS).decompress(deflated, count * sum(widths) + 1)
        planes = iter(np.frombuffer(inflated, np.uint8).reshape(sum(widths), count))
        steps = np.zeros((4, count), np.int64)
        for column, width in zip(steps, widths, strict=True):
            for byte in range(width):
                column |= next(planes).astype(np.int64) << 8 * byte
        versions, partitions, origins, items = np.cumsum(steps >> 1 ^ -(steps & 1), axis=1)
        if partitions.min() < 0:
            raise ValueError
        matches = np.empty(count, MATCH)
        matches["version"] = versions + first
        matches["partition"] = partitions
        matches["position"] = (origins + np.array(lowest, np.int64)[partitions]) * STRIDE + items
    except (ValueError, TypeError, LookupError, OverflowError, zlib.error):
        raise InputError("the packed matches are damaged", code="malformed_body") from None
    return matches
