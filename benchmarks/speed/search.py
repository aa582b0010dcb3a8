"""Searching a million codes, in a file and in a server's archive."""

import time
from collections.abc import Iterator

import numpy as np
import psutil
import uvloop

import likewire
from benchmarks.speed import common, load
from benchmarks.speed.common import Row, scaled
from likewire.methods.general import layout
from likewire.search.code_file import CodeFile, pack_codes
from likewire.search.files import search_collections
from likewire.search.ranking import rank_codes

DOCUMENTS = 1_000_000
EXACT = 30_000
BATCH = 1000
SEARCHES = 10


def _codes(model: likewire.Model, count: int) -> list[bytes]:
    """Distinct ones: each is a real code with a third of its words taken from another."""
    words = layout.read(model.encode_many(common.corpus("train")[0]), model.budget).words
    rng = np.random.default_rng(0)
    own, other = (words[rng.integers(len(words), size=count)] for _ in range(2))
    mixed = np.sort(np.where(rng.random(own.shape) < 1 / 3, other, own))[:, ::-1]
    mixed[:, 1:][mixed[:, 1:] == mixed[:, :-1]] = -1
    return layout.write(np.sort(mixed)[:, ::-1], model.budget)


def _examples(number: int) -> list[str]:
    texts, labels = common.corpus("test")
    wanted = sorted(set(labels))[2 * number]
    return [text for text, label in zip(texts, labels, strict=True) if label == wanted][:5]


async def _on_server(url: str, server: psutil.Process, model: likewire.Model, codes: list[bytes]) -> float:
    async with load.api(url) as client:
        client.model = model
        batches = (client.batch(codes[start : start + BATCH]) for start in range(0, len(codes), BATCH))
        await load.each(client.publish, batches, 4)
        await client.archived(*await client.subscribe([model.profile(_examples(0)).to_dict()]))
        await load.until_idle(server)
        seconds = []
        for number in range(SEARCHES):
            began = time.perf_counter()
            answer = await client.call("POST", "/v1/searches", json={"texts": _examples(number)})
            seconds.append(time.perf_counter() - began)
            if answer["scanned"] < len(codes):
                raise RuntimeError(f"{answer['scanned']} documents were searched, not {len(codes)}")
    return float(np.median(seconds))


def in_file(scale: float) -> Iterator[Row]:
    model = likewire.Model.starter()
    codes = _codes(model, scaled(DOCUMENTS, scale, EXACT))
    kept = []
    for number in range(3):
        profile = model.profile(_examples(number))
        best = [{hit.place for hit in rank_codes(model, profile, codes[:EXACT], top)[:20]} for top in (None, 20)]
        kept.append(len(best[0] & best[1]) / 20)
    data = pack_codes(model, codes, [], [])
    seconds = []
    for number in range(3):
        profile = model.profile(_examples(number))
        began = time.process_time()
        search_collections({"file": CodeFile.from_bytes(data)}, [], lambda _, own=profile: own, 20)
        seconds.append(time.process_time() - began)
    note = f"{len(data) / len(codes):.1f} bytes a document; of {EXACT:,}, {np.mean(kept):.0%} of the exact best 20"
    yield Row(
        f"Search {len(codes):,} codes in a file",
        "CPU seconds",
        sorted(seconds)[1],
        "the limit",
        2,
        at_most=1,
        note=note,
    )


def run(scale: float, part: str) -> Iterator[Row]:
    if part == "file":
        yield from in_file(scale)
        return
    model = likewire.Model.starter()
    codes = _codes(model, scaled(DOCUMENTS, scale, BATCH))
    with load.scratch() as folder, load.embedded(folder, model=None) as (url, server):
        seconds = uvloop.run(_on_server(url, server, model, codes))
    yield Row(f"Search {len(codes):,} documents on a server", "seconds", seconds, "the limit", 1, at_most=1)
