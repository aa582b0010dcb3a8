"""From the entries of a space's feeds to its `submissions`.

The order of writes loses and repeats nothing, wherever a replica dies: a feed's stories, which name the news; then the
news; then the feed's state, which says that it was sent. News that is sent again has the same identity and text, so
the archive drops it.
"""

import asyncio
from collections import defaultdict
from itertools import zip_longest
from typing import NamedTuple

from likewire import limits
from likewire.client.publishing import Publication, batches, publication_bytes
from likewire.messages.records import Submission
from likewire.messages.webfeeds import WebFeed, WebFeedStories
from likewire.text.language import detected_languages
from likewire.webfeeds.entries import Feed
from likewire.webfeeds.sifting import Sifted, StoryIndex
from likewire_services.collector.turns import turn
from likewire_services.runtime import metrics
from likewire_services.runtime.languages import SpaceLanguages
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.runtime.webfeeds import PUBLISHER, WebFeeds
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import Changes

_TEXT_CHARACTERS = 200_000  # so that any entry fits a request
_GATHER_SECONDS = 5


class Published(NamedTuple):
    name: str
    serial: int
    news: int
    set_aside: int


class _Waiting(NamedTuple):
    feed: WebFeed
    content: Feed
    done: asyncio.Future[Published]


class SpacePublisher:
    """Feeds that arrive together are published together."""

    def __init__(
        self,
        space: str,
        webfeeds: WebFeeds,
        stories: Table[WebFeedStories],
        languages: SpaceLanguages,
        submissions: SubmissionLog,
        most_waiting: int,
    ) -> None:
        self._space = space
        self._webfeeds = webfeeds
        self._stories = stories
        self._languages = languages
        self._submissions = submissions
        self._most_waiting = most_waiting
        self._index = StoryIndex()
        self.stale = set(stories.keys(f"{space}/"))  # the feeds whose stories in the index may not be the table's
        self._waiting: list[_Waiting] = []
        self._first_looks: set[str] = set()
        self._changes = Changes()

    def expect(self, feed: WebFeed) -> None:
        """Others wait a little for this new feed. A stream that knew only the quickest would take its subject for
        the usual."""
        self._first_looks.add(feed.key)

    def give_up(self, feed: WebFeed) -> None:
        self._first_looks.discard(feed.key)
        self._changes.announce()

    async def publish(self, feed: WebFeed, content: Feed) -> Published:
        waiting = _Waiting(feed, content, asyncio.get_running_loop().create_future())
        self._waiting.append(waiting)
        self.give_up(feed)
        return await waiting.done

    async def run(self) -> None:
        while await self._changes.until(lambda: bool(self._waiting)):
            await self._changes.until(
                lambda: not self._first_looks or len(self._waiting) >= self._most_waiting, _GATHER_SECONDS
            )
            group = list({each.feed.key: each for each in self._waiting if not each.done.done()}.values())
            self._waiting = []
            try:
                results = await self._publish(group) if group else []
            except Exception as error:
                for each in group:
                    if not each.done.done():
                        each.done.set_exception(error)
                continue
            for each, result in zip(group, results, strict=True):
                if not each.done.done():
                    each.done.set_result(result)

    async def _publish(self, group: list[_Waiting]) -> list[Published]:
        async with turn(self._webfeeds, group[0].feed):
            await self._stories.confirm()
            await self._refresh()
            sifted = [await self._sift(feed, content) for feed, content, _ in group]
            changed = [record for record, _ in sifted if record != self._stories.get(record.key)]
            await asyncio.gather(*map(self._stories.put, changed))
        await self._languages.catalogue.confirm()
        models = self._languages.of(self._space)
        results = []
        by_model: defaultdict[str, list[list[Publication]]] = defaultdict(list)
        for (record, news), waiting in zip(sifted, group, strict=True):
            texts = [each.text for each in news]
            hints = [waiting.content.language] * len(news)
            languages = await asyncio.to_thread(detected_languages, texts, list(models), hints)
            for language, model in models.items():
                by_model[model].append([each for each, own in zip(news, languages, strict=True) if own == language])
            set_aside = languages.count(None)
            results.append(Published(record.name, record.serial, len(news) - set_aside, set_aside))
        for model, feeds in by_model.items():
            # In turns, so that each batch is a fair sample of the feeds.
            mixed = [each for row in zip_longest(*feeds) for each in row if each]
            for batch in batches(mixed, publication_bytes):
                await self._submit(batch, model)
        return results

    async def _refresh(self) -> None:
        while self.stale:
            key = self.stale.pop()
            record = self._stories.get(key)
            await asyncio.to_thread(self._index.set, key, record.stories if record else b"")

    async def _sift(self, feed: WebFeed, content: Feed) -> tuple[WebFeedStories, list[Publication]]:
        sifted, stories = await asyncio.to_thread(self._index.sift, feed.key, content.entries)
        self.stale.add(feed.key)
        await asyncio.to_thread(self._index.set, feed.key, stories)
        old = self._stories.get(feed.key)
        unsent = set(old.news) if old and old.serial != self._webfeeds.state(feed).sent else set()
        news = {each.story.id: each for each in sifted if each.is_news or each.story.id in unsent}
        if old and old.stories == stories and not news:
            return old, []
        record = WebFeedStories(
            space=feed.space,
            id=feed.id,
            name=old.name if old else content.title,
            serial=old.serial + 1 if old else 1,
            stories=stories,
            news=list(news),
        )
        return record, [_publication(each, record.name) for each in news.values()]

    async def _submit(self, batch: list[Publication], model: str) -> None:
        submission = Submission.of(
            [each.item() for each in batch], model, kind="texts", space=self._space, publisher=PUBLISHER,
            texts=[each.text for each in batch],
        )  # fmt: skip
        submission.check()
        await self._submissions.append(submission.to_bytes(), key=submission.key)
        metrics.PROCESSED.labels("collector").inc(len(batch))


def _publication(sifted: Sifted, source: str) -> Publication:
    entry = sifted.entry
    link = entry.link if entry.link and len(entry.link.encode()) <= limits.URL_BYTES.most else None
    title = limits.clip(entry.shown_title, limits.TITLE_BYTES.most)
    return Publication(sifted.story.id.hex(), entry.text[:_TEXT_CHARACTERS], source, None, title, link)
