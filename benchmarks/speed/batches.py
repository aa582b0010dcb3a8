"""The library's calls in the shapes that the services make them. They have no peer."""

from collections.abc import Callable, Iterator
from functools import partial

import likewire
from benchmarks.speed import common, workloads
from benchmarks.speed.common import Row, cpu_seconds, scaled
from benchmarks.speed.workloads import Workload
from likewire.matching.matcher import warm_up
from likewire.model_file.resolved import Resolved

BATCH = 1000
BACKLOG = 1_000_000


def run(scale: float) -> Iterator[Row]:
    yield from rows(workloads.trained(), scale)
    yield _extension()

    model = common.model()
    matcher = likewire.Matcher(common.profiles(scaled(1000, scale)))
    stored = model.profile(common.corpus("test")[0][: common.EXAMPLES]).to_dict()
    yield _each(
        "`Profile.from_dict`, `add` and `remove`, with 5 examples",
        "profile",
        lambda: matcher.remove(matcher.add(likewire.Profile.from_dict(stored, model))),
        1,
    )


def rows(workload: Workload, scale: float) -> Iterator[Row]:
    return (row._replace(work=f"{row.work}, {workload.name}") for row in _calls(workload, scale))


def _calls(workload: Workload, scale: float) -> Iterator[Row]:
    warm_up()
    stream = workload.stream
    codes = workload.codes[:BATCH]
    resolved = Resolved.unpack(stream.resolve(workload.codes).pack())  # as a service gets them
    batch = resolved.take(slice(BATCH))

    def resolve() -> None:
        workload.forget()
        stream.resolve(codes)

    for name, work in {
        "faults": partial(stream.model.faults, codes),
        "resolve": resolve,
        "Resolved.pack": batch.pack,
        "Resolved.unpack": partial(Resolved.unpack, batch.pack()),
        "Resolved.join": partial(Resolved.join, [batch.take(slice(BATCH // 10))] * 10),
    }.items():
        yield _each(f"`{name}`, {BATCH:,} codes", "code", work, BATCH)

    for size in (scaled(1000, scale), scaled(10_000, scale)):
        matcher = likewire.Matcher(workload.profiles(size))
        for count in (1, 10, 100, BATCH):
            some = [resolved.take(slice(at, at + count)) for at in range(0, 5 * count, count)]
            matches = sum(len(matcher.select(one)) for one in some) / (5 * count)
            [seconds] = cpu_seconds(lambda matcher=matcher, some=some: [matcher.select(one) for one in some])
            work = f"`select`, a batch of {count:,} against {size:,} profiles"
            yield Row(work, "ms", 1e3 * seconds / len(some), note=f"{matches:.0f} matches a document")
    matches = matcher.select(batch)
    matches = matches.take(slice(None, None, len(matches) // BATCH + 1))
    for explain in (matcher.reason_columns, matcher.reasons):
        name = f"`{explain.__name__}`, {len(matches):,} matches"
        yield _each(name, "match", partial(explain, batch, matches), len(matches))

    backlog = Resolved.join([resolved] * -(-scaled(BACKLOG, scale) // len(resolved)))
    alone = likewire.Matcher(workload.profiles(1))
    yield _each(
        f"`select`, {len(backlog):,} codes against one profile", "code", partial(alone.select, backlog), len(backlog)
    )


def _extension() -> Row:
    """A default model has no generalisations, so this takes a pks model."""
    texts, labels = (column[:3000] for column in common.corpus("train"))
    model = likewire.train(texts, labels, method="pks")
    resolved = model.resolve(model.encode_many(common.corpus("test")[0][:BATCH]))
    added = (len(model.extend(resolved).words) - len(resolved.words)) / BATCH
    row = _each(f"`extend`, {BATCH:,} pks codes", "code", partial(model.extend, resolved), BATCH)
    return row._replace(note=f"{added:.1f} words added to a code")


def _each(name: str, thing: str, work: Callable[[], object], count: int) -> Row:
    return Row(name, f"µs a {thing}", 1e6 * cpu_seconds(work, repeats=5)[0] / count)
