"""The real services under seeded faults, against a model of the promises. See docs/results/faults.md."""

import multiprocessing
from collections import Counter

import pytest

from simulation import planted
from simulation.scenario import prepare, simulate

QUICK_SEEDS = 5
FAULTS = {
    *("crash", "wiped disk", "frozen node", "stalled link", "rebalance", "compaction", "replay", "skipped commit"),
    *("slow log", "refused append", "lost acknowledgement", "lost answer", "refused push", "unacknowledged push"),
}
USES = {
    *("edit", "backfill", "deletion", "revision", "withdrawal", "resend", "model change", "renewed stream"),
    *("notification", "push"),
}


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        first, _, end = metafunc.config.getoption("--seeds").partition(":")
        seeds = range(int(first), int(end or int(first) + 1))
        marks = [[], [pytest.mark.server]]
        metafunc.parametrize("seed", [pytest.param(seed, marks=marks[seed >= QUICK_SEEDS]) for seed in seeds])


@pytest.fixture(scope="module")
def run():
    """In a process of its own, since a run patches the clocks."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(prepare)
        yield lambda *arguments: pool.apply(simulate, arguments)


@pytest.fixture(scope="module")
def outcomes():
    return {}


def test_every_promise_holds(run, outcomes, seed):
    outcome = outcomes[seed] = run(seed)
    assert outcome.promise is None, outcome.detail


@pytest.mark.server
def test_the_seeds_meet_every_kind_of_fault_and_of_use(run, outcomes):
    happened = Counter()
    for seed in range(100):
        happened += (outcomes.get(seed) or run(seed)).happened
    assert not (FAULTS | USES).difference(happened)


def test_a_seed_gives_the_same_run_each_time(run):
    first, other, again = map(run, [0, 1, 0])
    assert first == again
    assert first.trace != other.trace


@pytest.mark.server
@pytest.mark.parametrize(
    ("plant", "promise"),
    [
        (planted.edit_drops_the_backlog, "nothing lost"),
        (planted.reader_takes_all_it_is_offered, "nothing repeated"),
        (planted.versions_are_not_awaited, "right profile"),
        (planted.replay_drops_the_fetch, "same from every replica"),
    ],
)
def test_a_planted_fault_is_caught(run, plant, promise):
    caught = next((seed for seed in range(100) if run(seed, plant).promise == promise), None)
    assert caught is not None
    assert run(caught).promise is None
