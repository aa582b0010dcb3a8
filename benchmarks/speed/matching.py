"""Codes against many profiles, beside a scan of binary codes and a sparse product that find as many matches.

Each side gets the same batches and returns every match. likewire starts from the bytes of the codes, and the peers
from arrays that are ready.
"""

import gc
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import faiss
import numpy as np
from scipy.sparse import csr_array

import likewire
from benchmarks.speed import workloads
from benchmarks.speed.common import Row, cpu_seconds, scaled
from benchmarks.speed.workloads import Workload
from likewire.matching.matcher import warm_up
from likewire.model_file.codec import EMPTY_CODE
from likewire.model_file.ragged import starts_of

PROFILES = 100_000
BITS = 160
SAMPLE = 500  # codes that set the peers' radius and threshold
BATCH = 1000
TARGET = 3  # times the faster peer, in batches of BATCH
CHANGES = 300

Search = Callable[[slice], int]  # how many matches those codes have


def run(scale: float) -> Iterator[Row]:
    return rows(workloads.trained(), scale, target=5)


def rows(workload: Workload, scale: float, target: float) -> Iterator[Row]:
    faiss.omp_set_num_threads(1)
    warm_up()
    yield from _compare(workload, scaled(PROFILES, scale), target, TARGET)
    yield from _compare(workload, scaled(PROFILES, scale * 0.3), None, TARGET)
    yield from _compare(workload, scaled(PROFILES, scale / 10), None, None)
    yield _memory(workload, scaled(PROFILES, scale / 20))


def _compare(workload: Workload, size: int, whole_target: float | None, batch_target: float | None) -> Iterator[Row]:
    codes = workload.codes
    matcher = likewire.Matcher()
    words = []
    vectors = []
    for profile in workload.profiles(size):
        matcher.add(profile)
        words.append((profile.interests[0].words, profile.interests[0].word_weights))
        vectors.append(profile.interests[0].vector)

    def ours(part: slice) -> int:
        workload.forget()
        return len(matcher.match(codes[part])[0])

    wanted = ours(slice(SAMPLE))
    searches = {
        "likewire": ours,
        "faiss": _binary_scan(workload, vectors, wanted),
        "scipy": _sparse_product(workload, words, wanted),
    }
    for batch, least in ((len(codes), whole_target), (BATCH, batch_target)):
        rates, each = _measure(searches, len(codes), batch)
        peer = max(("faiss", "scipy"), key=rates.__getitem__)
        note = "; ".join(f"{name} {rates[name]:,.0f}/s with {each[name]:,.0f} matches a document" for name in rates)
        work = f"Match against {size:,} profiles of the {workload.name}, batches of {batch:,}"
        yield Row(work, "documents/s", rates["likewire"], peer, rates[peer], at_least=least, note=note)
    yield from _selecting(workload, matcher)
    yield _changing(workload, matcher)


def _selecting(workload: Workload, matcher: likewire.Matcher) -> Iterator[Row]:
    """With scores, from resolved codes, as cascade selection calls it."""
    resolved = workload.stream.resolve(workload.codes)
    for batch, batches in ((1, 50), (10, 20), (100, 5), (BATCH, 3)):
        some = [resolved.take(slice(at, at + batch)) for at in range(0, batches * batch, batch)]
        [seconds] = cpu_seconds(lambda some=some: [len(matcher.select(one)) for one in some], repeats=5)
        note = f"{1e9 * seconds / (batches * batch * len(matcher)):.2f} ns a pair"
        work = f"`select`, a batch of {batch:,} against {len(matcher):,} profiles"
        yield Row(work, "ms", 1e3 * seconds / batches, note=note)


def _changing(workload: Workload, matcher: likewire.Matcher) -> Row:
    """A change is finished by the next match. That is of an empty code, so that it adds little of its own."""
    empty = workload.stream.resolve([EMPTY_CODE])
    columns = np.random.default_rng(0).integers(len(matcher), size=CHANGES).tolist()
    spent = []
    for column, profile in zip(columns, workload.profiles(CHANGES), strict=True):
        start = time.process_time()
        matcher.remove(column)
        matcher.add(profile)
        matcher.select(empty)
        spent.append(1e3 * (time.process_time() - start))
    work = f"Replace one of {len(matcher):,} profiles, and match"
    return Row(work, "ms", float(np.mean(spent)), note=f"the slowest of {CHANGES}: {max(spent):.1f} ms")


def _measure(searches: dict[str, Search], codes: int, batch: int) -> tuple[dict[str, float], dict[str, float]]:
    """Documents a second, and matches a document."""
    totals = dict.fromkeys(searches, codes // batch * batch) | {"scipy": BATCH}  # which is far the slowest
    each = {}

    def work(name: str) -> None:
        total = totals[name]
        each[name] = sum(searches[name](slice(at, min(at + batch, total))) for at in range(0, total, batch)) / total

    quick = [name for name in searches if name != "scipy"]
    seconds = cpu_seconds(*(partial(work, name) for name in quick), repeats=5)
    seconds += cpu_seconds(partial(work, "scipy"), repeats=1)
    return {name: totals[name] / spent for name, spent in zip([*quick, "scipy"], seconds, strict=True)}, each


def _binary_scan(workload: Workload, interests: list[np.ndarray], wanted: int) -> Search:
    """Both sides' vectors, hashed by random hyperplanes. The radius finds at most `wanted` in the sample."""
    stream = workload.stream
    vectors = stream.features(stream.resolve(workload.codes)).vectors.astype(np.float32)
    rng = np.random.default_rng(0)
    planes = rng.standard_normal((vectors.shape[1], BITS), np.float32)
    centred = vectors - vectors.mean(0)
    stored = np.array(interests, np.float32)
    queries = np.packbits(centred @ planes > 0, axis=1)
    index = faiss.IndexBinaryFlat(BITS)
    index.add(np.packbits(stored @ planes > 0, axis=1))
    distances = np.sort(index.range_search(queries[:SAMPLE], BITS // 2)[1])
    radius = int(distances[min(wanted, len(distances) - 1)])
    return lambda part: len(index.range_search(queries[part], radius)[2])


def _sparse_product(workload: Workload, interests: list[tuple[np.ndarray, np.ndarray]], wanted: int) -> Search:
    """Keywords times word weights, with no topics and no vectors. Blocks of codes keep the product small."""
    stream = workload.stream
    resolved = stream.resolve(workload.codes)
    words = len(stream.model.vocabulary)
    strengths = stream.features(resolved).strengths.astype(np.float32)
    documents = csr_array((strengths, resolved.words, resolved.starts.astype(np.int32)), (len(resolved), words))
    keys, weights = zip(*interests, strict=True)
    starts = starts_of([len(own) for own in keys]).astype(np.int32)
    by_word = csr_array((np.concatenate(weights, dtype=np.float32), np.concatenate(keys), starts), (len(keys), words))
    by_word = by_word.T.tocsr()
    threshold = np.sort((documents[:SAMPLE] @ by_word).data)[-wanted:][0]

    def search(part: slice) -> int:
        chosen = documents[part]
        products = (chosen[at : at + 100] @ by_word for at in range(0, chosen.shape[0], 100))
        return sum(len(product.indices[product.data >= threshold]) for product in products)

    return search


def _memory(workload: Workload, size: int) -> Row:
    interests = sum(len(profile.interests) for profile in workload.profiles(size))
    resolved = workload.stream.resolve(workload.codes[:1])
    tracemalloc.start()
    matcher = likewire.Matcher(workload.profiles(size))
    matcher.select(resolved)  # which lays out its tiles
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return Row(
        "The matcher's memory", "bytes an interest", held / interests, at_most=4096, note=f"{len(matcher):,} profiles"
    )
