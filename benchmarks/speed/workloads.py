"""Codes and profiles to match, under the trained model and under the starter. Both are of the same documents."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import likewire
from benchmarks.speed import common
from likewire.matching.options import Options
from likewire.model_file.stream import Stream

STREAM_CODES = 2000


class Workload(NamedTuple):
    name: str
    stream: Stream
    codes: list[bytes]
    profiles: Callable[[int], Iterator[likewire.Profile]]  # so many distinct ones, bound to the stream
    forget: Callable[[], None]  # whatever the stream remembers of the codes that it has resolved


def trained() -> Workload:
    return Workload("trained model", common.model().stream(), common.codes(), common.profiles, lambda: None)


@cache
def starter() -> Workload:
    model = likewire.Model.starter()
    stream = model.stream(stream_codes())
    codes = model.encode_many(common.corpus("test")[0])
    return Workload("starter", stream, codes, _bound_profiles, stream._placed.clear)


def stream_codes() -> list[bytes]:
    return likewire.Model.starter().encode_many(common.corpus("train")[0][:STREAM_CODES])


def _bound_profiles(number: int) -> Iterator[likewire.Profile]:
    """`to_dict` would keep the recipe alone, so their weights are kept between runs."""
    stream = starter().stream
    for interests, options in map(pickle.loads, common.kept_profiles(_pickled, number, in_parallel=True)):
        yield likewire.Profile(stream.model, interests, Options(*options), bound_to=stream)


def _pickled(chunk: int) -> Iterator[bytes]:
    for profile in common.built_profiles(starter().stream, chunk):
        interests = tuple(replace(one, sample=()) for one in profile.interests)
        yield pickle.dumps((interests, tuple(profile.options)))
