"""The same as `fan_out`, over WebSockets."""

from collections.abc import Iterator

from benchmarks.speed import fan_out
from benchmarks.speed.common import Row


def run(scale: float, trained: bool = False) -> Iterator[Row]:
    return fan_out.run(scale, trained, sockets=True)
