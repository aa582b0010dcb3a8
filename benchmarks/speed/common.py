"""What the speed benchmarks share: a row of the table, timing, and real codes and profiles."""

import hashlib
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
import numpy as np

import likewire
from benchmarks.unlabelled.measures import load
from likewire.model_file.stream import Stream
from likewire.user_folders import cache_folder

CORPUS = "20newsgroups"
EXAMPLES = 5
_CHUNK = 500  # profiles in a file of the cache
Build = Callable[[int], Iterator[Any]]  # a chunk's profiles, as they are kept


class Row(NamedTuple):
    """`ours` and `theirs` are in the same unit. The bounds apply to their ratio, or to `ours` if there is no peer."""

    work: str
    unit: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""

    @property
    def ratio(self) -> float | None:
        return None if self.theirs is None else self.ours / self.theirs

    @property
    def holds(self) -> bool:
        judged = self.ours if self.ratio is None else self.ratio
        return (self.at_least is None or judged >= self.at_least) and (self.at_most is None or judged <= self.at_most)


def cpu_seconds(*works: Callable[[], object], repeats: int = 3) -> list[float]:
    """The least CPU time of each work. They take turns, so that a busy spell of the machine falls on all alike."""
    best = [np.inf] * len(works)
    for _ in range(repeats):
        for place, work in enumerate(works):
            start = time.process_time()
            work()
            best[place] = min(best[place], time.process_time() - start)
    return best


def scaled(size: int, scale: float, least: int = 1) -> int:
    return max(least, round(size * scale))


@cache
def corpus(split: str) -> tuple[list[str], list[str]]:
    return load(CORPUS, split)


@cache
def model() -> likewire.Model:
    """The default model of the training split. It is trained again whenever the source of training changes."""
    package = Path(likewire.__file__).parent
    parts = ("training", "methods/learning", "methods/weighted", "model_file")
    sources = [path for part in parts for path in sorted((package / part).rglob("*.py"))]
    sources += [package / "text" / name for name in ("tokens.py", "stems.py")]
    name = f"{_digest(b''.join(path.read_bytes() for path in sources))}.model"
    return likewire.Model.from_bytes(_kept(name, lambda: likewire.train(*corpus("train")).to_bytes()))


@cache
def codes() -> list[bytes]:
    """The codes of the test split, shuffled."""
    return _kept(f"{model().id}.codes", lambda: model().encode_many(corpus("test")[0]))


def profiles(number: int) -> Iterator[likewire.Profile]:
    """Distinct default profiles, each from 5 test documents of one newsgroup. They are stored without their samples."""
    return (likewire.Profile.from_dict(stored, model()) for stored in stored_profiles(number))


def stored_profiles(number: int) -> Iterator[dict[str, Any]]:
    """The same, as `to_dict` gives them. Building one takes milliseconds, so they are kept between runs."""
    return kept_profiles(_stored, number)


def _stored(chunk: int) -> Iterator[dict[str, Any]]:
    for profile in built_profiles(model().stream(), chunk):
        yield replace(profile, interests=tuple(replace(one, sample=()) for one in profile.interests)).to_dict()


def kept_profiles(build: Build, number: int, in_parallel: bool = False) -> Iterator[Any]:
    """So many of what `build` gives for the chunks from 0 on, from the cache where it has them."""
    recipe = _digest(msgpack.packb(list(islice(build(0), 10))))  # changes with the model and with the calibration
    names = [f"{recipe}-{chunk}.profiles" for chunk in range(-(-number // _CHUNK))]
    if in_parallel and not all(_path(name).exists() for name in names):
        with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
            for _ in pool.map(partial(_kept_chunk, build), range(len(names)), names):
                pass
    return islice(chain.from_iterable(map(partial(_kept_chunk, build), count(), names)), number)


def _kept_chunk(build: Build, chunk: int, name: str) -> list[Any]:
    return _kept(name, lambda: list(build(chunk)))


def built_profiles(stream: Stream, chunk: int) -> Iterator[likewire.Profile]:
    rng = np.random.default_rng(chunk)
    groups = _documents_by_label()
    for place in range(_CHUNK):
        chosen = rng.choice(groups[place % len(groups)], EXAMPLES, replace=False)
        yield stream.model.profile([_example(stream.model, document) for document in chosen.tolist()], stream=stream)


@cache
def _documents_by_label() -> list[list[int]]:
    groups = defaultdict(list)
    for document, label in enumerate(corpus("test")[1]):
        groups[label].append(document)
    return [groups[label] for label in sorted(groups)]


@cache
def _example(model: likewire.Model, document: int) -> dict[str, Any]:
    return model.example(corpus("test")[0][document])


def kept_for(inputs: Any, make: Callable[[], Any]) -> Any:
    """What `make` gives, from the cache if it has been run for the same inputs."""
    return _kept(f"{_digest(msgpack.packb(inputs))}.kept", make)


def _path(name: str) -> Path:
    return cache_folder() / "benchmarks" / name


def _kept(name: str, make: Callable[[], Any]) -> Any:
    path = _path(name)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{name}.{time.time_ns()}")
        draft.write_bytes(zlib.compress(msgpack.packb(make()), 1))
        draft.replace(path)
    return msgpack.unpackb(zlib.decompress(path.read_bytes()))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
