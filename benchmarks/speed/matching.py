"""Codes against many profiles, beside a scan of binary codes and a sparse product that find as many matches.

Each side gets the same batches and returns every match. likewire starts from the bytes of the codes, and the peers
from arrays that are ready.
"""

import gc
import time
import tracemalloc
from collections.abc import Callable, Iterator

import faiss
import numpy as np
from scipy.sparse import csr_array

import likewire
from benchmarks.speed import workloads
from benchmarks.speed.common import Row, cpu_seconds, scaled
from benchmarks.speed.workloads import Workload
from likewire.matching.matcher import warm_up
from likewire.model_file.ragged import starts_of

PROFILES = 100_000
BITS = 160
SAMPLE = 500  # codes that set the peers' radius and threshold
SMALL_BATCH = 1000

Search = Callable[[slice], int]  # how many matches those codes have


def run(scale: float) -> Iterator[Row]:
    return rows(workloads.trained(), scale, target=5)


def rows(workload: Workload, scale: float, target: float) -> Iterator[Row]:
    faiss.omp_set_num_threads(1)
    warm_up()
    yield from _compare(workload, scaled(PROFILES, scale), target)
    yield from _compare(workload, scaled(PROFILES, scale / 10), None)
    yield _memory(workload, scaled(PROFILES, scale / 50))


def _compare(workload: Workload, size: int, target: float | None) -> Iterator[Row]:
    codes = workload.codes
    matcher = likewire.Matcher()
    words = []
    vectors = []
    slowest_add = 0.0
    for profile in workload.profiles(size):
        start = time.process_time()
        matcher.add(profile)
        slowest_add = max(slowest_add, time.process_time() - start)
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
    for batch, least in ((len(codes), target), (SMALL_BATCH, None)):
        rates, each = _measure(searches, len(codes), batch)
        peer = max(("faiss", "scipy"), key=rates.__getitem__)
        note = "; ".join(f"{name} {rates[name]:,.0f}/s with {each[name]:,.0f} matches a document" for name in rates)
        work = f"Match against {size:,} profiles of the {workload.name}, batches of {batch:,}"
        yield Row(work, "documents/s", rates["likewire"], peer, rates[peer], at_least=least, note=note)
    yield Row(f"Slowest add on the way to {size:,} profiles", "ms", 1e3 * slowest_add)


def _measure(searches: dict[str, Search], codes: int, batch: int) -> tuple[dict[str, float], dict[str, float]]:
    """Documents a second, and matches a document."""
    total = codes // batch * batch
    each = {}

    def timed(name: str) -> Callable[[], None]:
        def work() -> None:
            each[name] = sum(searches[name](slice(at, at + batch)) for at in range(0, total, batch)) / total

        return work

    quick = [name for name in searches if name != "scipy"]
    seconds = [*cpu_seconds(*map(timed, quick), repeats=5), *cpu_seconds(timed("scipy"), repeats=1)]
    return {name: total / spent for name, spent in zip([*quick, "scipy"], seconds, strict=True)}, each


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
    tracemalloc.start()
    matcher = likewire.Matcher(workload.profiles(size))
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return Row(
        "The matcher's memory", "bytes an interest", held / interests, at_most=4096, note=f"{len(matcher):,} profiles"
    )
