"""What is published to a server and who listens, under the starter or the trained model."""

import asyncio
import random
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import likewire
from benchmarks.speed import common, load, workloads
from likewire.methods.general.stream import GeneralStream
from likewire.model_file.codec import EMPTY_CODE

_STREAM = "/v1/streams/current"
_VARIANTS = 26  # of each test document


class Traffic(NamedTuple):
    model: likewire.Model
    subscriptions: list[str]
    codes: list[bytes]
    counts: np.ndarray  # of each code's matches

    def pool(self, mean: float) -> tuple[list[bytes], np.ndarray]:
        return load.least_matching(self.codes, self.counts, mean)

    def matching(self, count: int) -> list[bytes]:
        return [self.codes[place] for place in np.flatnonzero(self.counts == count)]


def model_setting(trained: bool) -> dict[str, Any]:
    """For `load.cluster` and `load.embedded`, whose default is the trained model."""
    return {} if trained else {"model": None}


def label(trained: bool) -> str:
    return "trained model" if trained else "starter"


async def prepare(client: load.Api, trained: bool, subscribers: int, documents: int | None = None) -> Traffic:
    """Subscribes. Under the starter it first fills the stream, which then stands for two minutes at least."""
    if trained:
        model = common.model()
        stream = model.stream()
        profiles: Sequence[dict[str, Any]] = list(common.stored_profiles(subscribers))
    else:
        model = likewire.Model.starter()
        client.model = model
        stream = await _filled_stream(client, model)
        profiles = list(common.kept_profiles(_recipes, subscribers))
    codes = _codes(model)[:documents]

    def count_matches() -> list[int]:
        matcher = likewire.Matcher(likewire.Profile.from_dict(each, model, stream=stream) for each in profiles)
        blocks = (codes[first : first + 5000] for first in range(0, len(codes), 5000))
        return np.concatenate([np.bincount(matcher.match(each)[0], minlength=len(each)) for each in blocks]).tolist()

    counts = common.kept_for((model.id, stream.id, profiles[0], subscribers, len(codes)), count_matches)
    return Traffic(model, await client.subscribe(profiles), codes, np.array(counts))


async def _filled_stream(client: load.Api, model: likewire.Model) -> GeneralStream:
    size = workloads.STREAM_CODES
    codes = [
        code for code in dict.fromkeys(model.encode_many(common.corpus("train")[0][: 2 * size])) if code != EMPTY_CODE
    ]
    async with asyncio.timeout(load.TIMEOUT):
        for end in (size // 2, size):
            await client.publish(client.batch(codes[end - size // 2 : end]))
            while len((stream := GeneralStream.from_bytes(await client.download(_STREAM), model)).codes) < end:
                await asyncio.sleep(0.1)
    return stream


def _recipes(chunk: int) -> Iterator[dict[str, Any]]:
    return (profile.to_dict() for profile in common.built_profiles(workloads.starter().stream, chunk))


@cache
def _codes(model: likewire.Model) -> list[bytes]:
    """Distinct codes, each of a random half of a test document's words."""

    def encode() -> list[bytes]:
        chance = random.Random(0)
        documents = [text.split()[:400] for text in common.corpus("test")[0]]
        halves = [" ".join(chance.sample(words, len(words) // 2)) for _ in range(_VARIANTS) for words in documents]
        return list(dict.fromkeys(model.encode_many(halves)))

    return common.kept_for((model.id, "halves", _VARIANTS), encode)
