"""The services' calls under the starter, and what a new stream costs them."""

from collections.abc import Iterator
from itertools import islice

import likewire
from benchmarks.speed import batches, common, workloads
from benchmarks.speed.common import EXAMPLES, Row, cpu_seconds, scaled
from likewire.matching.matcher import warm_up

REBOUND = 500


def run(scale: float) -> Iterator[Row]:
    warm_up()  # as a server has
    workload = workloads.starter()
    stream = workload.stream
    model = workload.stream.model
    codes = workloads.stream_codes()
    [seconds] = cpu_seconds(lambda: model.stream(codes).learn())
    yield Row(f"Learn a stream of {len(codes):,} codes", "ms", 1e3 * seconds)

    stored = [profile.to_dict() for profile in islice(common.built_profiles(stream, 0), scaled(REBOUND, scale))]
    [seconds] = cpu_seconds(lambda: [likewire.Profile.from_dict(data, model, stream=stream) for data in stored])
    interests = sum(len(data["interests"]) for data in stored)
    yield Row(f"Rebind {len(stored):,} profiles of {EXAMPLES} examples", "ms an interest", 1e3 * seconds / interests)
    yield from batches.rows(workload, scale)
