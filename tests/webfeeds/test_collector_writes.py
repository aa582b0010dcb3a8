"""Two replicas' publishers on one set of logs, with a fault placed between their writes."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from likewire.errors import Unavailable
from likewire.messages.records import Submission
from likewire.messages.webfeeds import WebFeed, WebFeedState, WebFeedStories
from likewire.webfeeds.entries import Entry, Feed
from likewire_services.collector.publishing import SpacePublisher
from likewire_services.runtime.webfeeds import WebFeeds
from likewire_services.storage import log
from likewire_services.storage.sqlite.logs import open_sqlite
from likewire_services.storage.table import Table

ENTRY = Entry("1", "Spring tide floods the quay", "", "https://a.test/1", 0)
FEEDS = [WebFeed(space="s", id=id_, principal="ann", address=b"", created_at=0, changed_at=0) for id_ in "ab"]


class Sink:
    """The catalogue and the log of submissions."""

    def __init__(self):
        self.sources = []
        self.failing = False

    async def append(self, value, key):
        if self.failing:
            raise Unavailable("down")
        self.sources += Submission.from_bytes(value).column("sources")


@pytest.fixture
async def replicas(tmp_path):
    sink = Sink()
    languages = SimpleNamespace(catalogue=AsyncMock(), of=lambda space: {"en": "model"})
    async with open_sqlite(tmp_path, 3600) as logs:
        publishers = []
        tasks = []
        for _ in range(2):
            states = Table(logs, log.WEBFEED_STATES, WebFeedState)
            stories = Table(logs, log.WEBFEED_STORIES, WebFeedStories)
            publisher = SpacePublisher("s", WebFeeds(None, states), stories, languages, sink, 1)
            stories.watchers.append(publisher.stale.add)
            publishers.append(publisher)
            tasks += [asyncio.create_task(each.run()) for each in (states, stories, publisher)]
        yield sink, *publishers
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


async def test_two_replicas_that_meet_a_story_at_once_publish_it_once(replicas):
    sink, *publishers = replicas
    await asyncio.gather(
        *(each.publish(feed, Feed(feed.id, [ENTRY])) for each, feed in zip(publishers, FEEDS, strict=True))
    )
    assert len(sink.sources) == 1


async def test_news_that_one_replica_failed_to_send_is_sent_by_the_next_under_the_same_name(replicas):
    sink, first, second = replicas
    sink.failing = True
    with pytest.raises(Unavailable):
        await first.publish(FEEDS[0], Feed("Harbour", [ENTRY]))
    sink.failing = False
    await second.publish(FEEDS[1], Feed("Other", [ENTRY]))
    await second.publish(FEEDS[0], Feed("Renamed", [ENTRY]))
    assert sink.sources == [b"Harbour"]
