"""Who has how much of a stream's sample. Here a code is any bytes, and spells out who sent it."""

from collections import Counter
from contextlib import closing

import pytest

from likewire.messages.batch import Item
from likewire.messages.records import Staged, Submission
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.sampling import sample

DAY = 86_400_000


def batch(publisher, numbers, source="", space="s", model="m"):
    items = [Item(str(n), f"{publisher}{source}/{n}".encode(), source=source) for n in numbers]
    return Submission.of(items, model, kind="codes", space=space, publisher=publisher)


def withdrawal(publisher, number):
    return Submission.of([Item(str(number))], kind="withdrawals", space="s", publisher=publisher)


class Space:
    def __init__(self, archive):
        self.archive = archive

    def add(self, submission, at=DAY):
        origin = self.archive.offsets[0]
        stream = "stream" if submission.codes else None
        staged = Staged(origin=origin, at=at, submission=submission, resolved=b"", stream=stream)
        self.archive.add([(0, staged)], [origin + 1])

    def publish(self, publisher, count, source="", at=DAY):
        for first in range(0, count, 1000):
            self.add(batch(publisher, range(first, min(count, first + 1000)), source), at)

    async def sample(self, *arriving):
        return [code.decode() for code in await sample(self.archive, "s", "m", list(arriving), DAY)]

    async def shares(self):
        return Counter(code.partition("/")[0] for code in await self.sample())


@pytest.fixture
def space(tmp_path):
    with closing(Archive(tmp_path, b"identity", 1, 30 * 86_400)) as archive:
        yield Space(archive)


async def test_a_lone_publisher_fills_it_with_its_newest_codes(space):
    space.publish("p", 3000)
    assert set(await space.sample()) == {f"p/{number}" for number in range(1000, 3000)}


async def test_a_flood_takes_no_more_than_its_share_from_publishers_or_from_sources(space):
    space.publish("quiet", 200)
    space.publish("gateway", 100, "-slow")
    space.publish("gateway", 3000, "-fast")
    space.publish("flood", 30_000)
    assert await space.shares() == {"quiet": 200, "gateway-slow": 100, "gateway-fast": 800, "flood": 900}


async def test_codes_from_before_the_last_day_only_fill_it(space):
    space.publish("gone", 1000, at=DAY)
    space.publish("p", 1000, at=3 * DAY)
    assert await space.shares() == {"gone": 1000, "p": 1000}
    space.publish("q", 1000, at=3 * DAY)
    assert await space.shares() == {"p": 1000, "q": 1000}


async def test_it_has_each_live_code_of_its_space_and_model_once(space):
    space.publish("p", 4)
    space.add(batch("p", [1]).model_copy(update={"publisher": "copier"}))
    space.add(batch("elsewhere", [0], space="other"))
    space.add(batch("older", [0], model="other"))
    space.add(withdrawal("p", 0))
    assert sorted(await space.sample()) == ["p/1", "p/2", "p/3"]
    arriving = batch("p", [4, 5]), withdrawal("p", 2), withdrawal("p", 4), batch("p", [3], model="other")
    assert sorted(await space.sample(*arriving)) == ["p/1", "p/5"]
