"""Training: beside a classifier, by the size of the corpus, and with 1,000 topics.

Each training has a process of its own, so that its peak memory is its own too.
"""

import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

import likewire
from benchmarks.speed import common, peer
from benchmarks.speed.common import Row, scaled
from benchmarks.speed.encoding import LINEAR

MANY_TOPICS = 1000


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak, beyond what was in use at the start


def run(scale: float) -> Iterator[Row]:
    texts, labels = common.corpus("train")
    size = scaled(len(texts), scale, least=1000)
    tenth = scaled(len(texts), scale / 10, least=100)
    costs = {count: _cost(texts[:count], labels[:count]) for count in (size, tenth)}
    for count, cost in costs.items():
        theirs = _cost(texts[:count], labels[:count], by_peer=True).seconds
        yield Row(
            f"Train on {count:,} documents", "s", cost.seconds, peer.NAME, theirs, at_most=4 if count == size else None
        )
    for place, (name, unit) in enumerate((("time", "ms a document"), ("memory", "KB a document"))):
        large, small = (1e3 * cost[place] / count for count, cost in costs.items())
        yield Row(f"Training {name}, {size:,} documents", unit, large, "a tenth of them", small, at_most=LINEAR)

    for topics in (scaled(MANY_TOPICS, scale, least=40), scaled(MANY_TOPICS, scale / 10, least=20)):
        cost = _cost(texts[:size], dealt := _dealt(labels[:size], topics))
        note = f"{cost.megabytes:,.0f} MB; each newsgroup's documents are dealt out to topics of its own"
        yield Row(f"Train on {size:,} documents in {len(set(dealt)):,} topics", "s", cost.seconds, note=note)


def _dealt(labels: list[str], topics: int) -> list[str]:
    seen = Counter()
    each = topics // len(set(labels))
    dealt = []
    for label in labels:
        seen[label] += 1
        dealt.append(f"{label}/{seen[label] % each}")
    return dealt


def _cost(texts: list[str], labels: list[str], by_peer: bool = False) -> Cost:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_train, texts, labels, by_peer).result()


def _train(texts: list[str], labels: list[str], by_peer: bool) -> Cost:
    train = peer.classifier().fit if by_peer else likewire.train
    with threadpool_limits(1):
        train(texts[:50], labels[:50])  # loads what training imports
        memory = _megabytes("VmRSS")
        start = time.process_time()
        train(texts, labels)
        return Cost(time.process_time() - start, _megabytes("VmHWM") - memory)


def _megabytes(name: str) -> float:
    """From Linux's own account, since `getrusage` reports the parent's peak for a new process."""
    fields = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(fields[name].split()[0]) / 1000
