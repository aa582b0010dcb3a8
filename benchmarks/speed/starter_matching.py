"""The matching benchmark under the starter."""

from collections.abc import Iterator

from benchmarks.speed import matching, workloads
from benchmarks.speed.common import Row


def run(scale: float) -> Iterator[Row]:
    return matching.rows(workloads.starter(), scale, target=3)
