"""Encoding: beside a classifier, by a document's length, and as a command that has to start first."""

import resource
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import likewire
from benchmarks.speed import common, peer
from benchmarks.speed.common import Row, cpu_seconds, scaled

LONG_TEXT = 5_000_000  # characters
LINEAR = 1.5  # the most that a unit of work may cost at ten times the size


class Peer(NamedTuple):
    name: str
    work: Callable[[list[str]], object]
    target: float


def compare(
    work: str, model: likewire.Model, calls: list[list[str]], peers: list[Peer], repeats: int = 3
) -> Iterator[Row]:
    """Each side is called once for each list of texts."""
    sides = [model.encode_many, *(one.work for one in peers)]
    seconds = cpu_seconds(*(lambda side=side: list(map(side, calls)) for side in sides), repeats=repeats)
    ours, *theirs = (sum(map(len, calls)) / spent for spent in seconds)
    for one, rate in zip(peers, theirs, strict=True):
        yield Row(work, "documents/s", ours, one.name, rate, at_least=one.target)


def run(scale: float) -> Iterator[Row]:
    model = common.model()
    texts = common.corpus("test")[0]
    classifier = Peer(peer.NAME, peer.classifier().fit(*common.corpus("train")).predict, target=2)
    for count in (scaled(len(texts), scale), scaled(len(texts), scale / 10)):
        yield from compare(f"Encode {count:,} documents", model, [texts[:count]], [classifier])

    long = " ".join(texts)[: scaled(LONG_TEXT, scale, least=1000)]
    short = long[: len(long) // 10]
    of_long, of_short = cpu_seconds(lambda: model.encode(long), lambda: model.encode(short))
    yield Row(
        f"Encode one document of {len(long):,} characters", "ns a character", 1e9 * of_long / len(long),
        "a tenth of it", 1e9 * of_short / len(short), at_most=LINEAR,
    )  # fmt: skip
    yield _start(texts[0])


def _start(text: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "note.txt")).write_text(text, "utf-8")
        commands = (
            [Path(sysconfig.get_path("scripts"), "likewire"), "encode", file],
            [sys.executable, "-c", "import numpy"],
        )
        ours, theirs = map(
            min, zip(*([command_seconds(command) for command in commands] for _ in range(7)), strict=True)
        )
    return Row("`likewire encode` of one file", "ms", 1e3 * ours, "importing numpy", 1e3 * theirs, at_most=4)


def command_seconds(command: list[object], given: bytes = b"") -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=given, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
