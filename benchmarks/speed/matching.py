"""Codes against many profiles, beside a scan of binary codes and a sparse product that find as many matches.

Each side gets the same batches and returns every match. likewire starts from the bytes of the codes, and the peers
from arrays that are ready.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator

import faiss
import numpy as np
from scipy.sparse import csr_array

import likewire
from benchmarks.speed import common
from benchmarks.speed.common import Row, cpu_seconds, scaled
from likewire.matching.matcher import warm_up
from likewire.model.ragged import starts_of

PROFILES = 100_000
BITS = 160
SAMPLE = 500  # codes that set the peers' radius and threshold
SMALL_BATCH = 1000

Search = Callable[[slice], int]  # how many matches those codes have


def run(scale: float) -> Iterator[Row]:
    faiss.omp_set_num_threads(1)
    warm_up()
    for size in (scaled(PROFILES, scale), scaled(PROFILES, scale / 10)):
        yield from _compare(size, target=5 if size == scaled(PROFILES, scale) else None)
    yield _memory(scaled(PROFILES, scale / 50))


def _compare(size: int, target: float | None) -> Iterator[Row]:
    codes, matcher, interests, slowest_add = common.codes(), likewire.Matcher(), [], 0.0
    for profile in common.profiles(size):
        start = time.process_time()
        matcher.add(profile)
        slowest_add = max(slowest_add, time.process_time() - start)
        interests.append((profile.interests[0].words, profile.interests[0].word_weights))

    def ours(part: slice) -> int:
        return len(matcher.match(codes[part])[0])

    wanted = ours(slice(SAMPLE))
    searches = {"likewire": ours, "faiss": _binary_scan(size, wanted), "scipy": _sparse_product(interests, wanted)}
    for batch, least in ((len(codes), target), (SMALL_BATCH, None)):
        rates, each = _measure(searches, batch)
        peer = max(("faiss", "scipy"), key=rates.__getitem__)
        note = "; ".join(f"{name} {rates[name]:,.0f}/s with {each[name]:,.0f} matches a document" for name in rates)
        work = f"Match against {size:,} profiles, batches of {batch:,}"
        yield Row(work, "documents/s", rates["likewire"], peer, rates[peer], at_least=least, note=note)
    yield Row(f"Slowest add on the way to {size:,} profiles", "ms", 1e3 * slowest_add)


def _measure(searches: dict[str, Search], batch: int) -> tuple[dict[str, float], dict[str, float]]:
    """Documents a second, and matches a document."""
    total, each = len(common.codes()) // batch * batch, {}

    def timed(name: str) -> Callable[[], None]:
        def work() -> None:
            each[name] = sum(searches[name](slice(at, at + batch)) for at in range(0, total, batch)) / total

        return work

    quick = [name for name in searches if name != "scipy"]
    seconds = [*cpu_seconds(*map(timed, quick), repeats=5), *cpu_seconds(timed("scipy"), repeats=1)]
    return {name: total / spent for name, spent in zip([*quick, "scipy"], seconds, strict=True)}, each


def _binary_scan(size: int, wanted: int) -> Search:
    """Both sides' vectors, hashed by random hyperplanes. The radius finds at most `wanted` in the sample."""
    model = common.model()
    vectors = model.codec.features(model.resolve(common.codes())).vectors.astype(np.float32)
    rng = np.random.default_rng(0)
    planes, centred = rng.standard_normal((vectors.shape[1], BITS), np.float32), vectors - vectors.mean(0)
    stored = np.array([profile["interests"][0]["vector"] for profile in common.stored_profiles(size)], np.float32)
    queries, index = np.packbits(centred @ planes > 0, axis=1), faiss.IndexBinaryFlat(BITS)
    index.add(np.packbits(stored @ planes > 0, axis=1))
    distances = np.sort(index.range_search(queries[:SAMPLE], BITS // 2)[1])
    radius = int(distances[min(wanted, len(distances) - 1)])
    return lambda part: len(index.range_search(queries[part], radius)[2])


def _sparse_product(interests: list[tuple[np.ndarray, np.ndarray]], wanted: int) -> Search:
    """Keywords times word weights, with no topics and no vectors. Blocks of codes keep the product small."""
    model = common.model()
    resolved, words = model.resolve(common.codes()), len(model.vocabulary)
    strengths = model.codec.features(resolved).strengths.astype(np.float32)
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


def _memory(size: int) -> Row:
    stored, model = list(common.stored_profiles(size)), common.model()
    names = sum(sys.getsizeof(interest["name"]) for profile in stored for interest in profile["interests"])
    tracemalloc.start()
    matcher = likewire.Matcher(likewire.Profile.from_dict(profile, model) for profile in stored)
    held = tracemalloc.get_traced_memory()[0] + names  # the names were made before tracing began
    tracemalloc.stop()
    interests = sum(len(profile["interests"]) for profile in stored)
    return Row(
        "The matcher's memory", "bytes an interest", held / interests, at_most=4096, note=f"{len(matcher):,} profiles"
    )
