from contextlib import closing

import numpy as np

from likewire.messages.matches import MATCH, by_version, is_past
from likewire_services.cascade_selection.match_index import MatchIndex
from likewire_services.runtime.scheduler import Scheduler

ZEROS = (0, 0, 0)


def opened(folder):
    return closing(MatchIndex(folder / "matches.sqlite", 3, Scheduler()))


def record(rng, origin, count):
    """A third are of version 7, which so spans blocks."""
    matches = np.zeros(count, MATCH)
    matches["version"] = np.where(rng.random(count) < 0.3, 7, rng.integers(0, 40, count))
    matches["partition"] = origin % 3
    matches["position"] = origin * 1024 + np.sort(rng.integers(0, 1000, count))
    return by_version(matches)


def assert_holds(index, every, rng):
    for versions in ([0], [7], [6, 7, 39], [40]):
        after = tuple(rng.integers(0, 30 * 1024, 3).tolist())
        expected = by_version(every[np.isin(every["version"], versions) & is_past(every, after)])
        assert index.find(versions, after).tolist() == expected.tolist()
        assert index.find(versions, after, 5).tolist() == expected[:5].tolist()


async def test_each_versions_matches_keep_their_order_through_writes_merges_drops_expiry_and_restarts(tmp_path):
    rng = np.random.default_rng(0)
    every = np.zeros(0, MATCH)
    with opened(tmp_path) as index:
        for origin in range(40):
            every = np.concatenate([every, matches := record(rng, origin, rng.integers(1, 2000))])
            index.add(matches)
            if origin % 3 == 0:
                await index.write({"offset": origin}, ZEROS)
            if origin % 5 == 0:
                assert_holds(index, every, rng)
        await index.drop(7, before := (20_000, 25_000, 0))
        every = every[(every["version"] != 7) | is_past(every, before)]
        counted = await index.counts()
        assert np.array_equal(counted, np.unique(every["version"], return_counts=True))
    with opened(tmp_path) as index:
        assert (index.state(), len(index)) == ({"offset": 39}, len(every))
        assert_holds(index, every, rng)
        index.forget((40 * 1024,) * 3)
        assert len(index) == 0
