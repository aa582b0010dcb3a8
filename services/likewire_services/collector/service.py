"""The collector: it keeps a task running for each web feed in this replica's share."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import NamedTuple

from likewire.messages.webfeeds import WebFeed, WebFeedStories
from likewire_services.collector.polling import LOOKS_OF_A_SPACE, Poller
from likewire_services.collector.publishing import SpacePublisher
from likewire_services.collector.web import guarded_fetchers
from likewire_services.runtime import metrics
from likewire_services.runtime.languages import SpaceLanguages
from likewire_services.runtime.service import Service, Task
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.runtime.webfeeds import WebFeeds
from likewire_services.storage.log import Logs
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import Changes, every, now_ms, persistently

_SWEEP_SECONDS = 3600


class _Running(NamedTuple):
    feed: WebFeed
    task: asyncio.Task[None]


class Collector(Service):
    name = "collector"

    def __init__(
        self,
        settings: Settings,
        logs: Logs,
        submissions: SubmissionLog,
        languages: SpaceLanguages,
        webfeeds: WebFeeds,
        stories: Table[WebFeedStories],
    ) -> None:
        self._settings = settings
        self._logs = logs
        self._submissions = submissions
        self._languages = languages
        self._webfeeds = webfeeds
        self._stories = stories
        self._is_mine: Callable[[str], bool] = lambda key: False
        self._running: dict[str, _Running] = {}
        self._publishers: dict[str, SpacePublisher] = {}
        self._pending: set[str] = set()
        self._changes = Changes()

    def tasks(self) -> list[Task]:
        return [self._run]

    async def _run(self) -> None:
        await persistently(self._webfeeds.confirm)
        self._webfeeds.feeds.watchers.append(self._feed_changed)
        self._stories.watchers.append(self._stories_changed)
        async with guarded_fetchers(self._settings) as fetchers, asyncio.TaskGroup() as tasks:
            poller = Poller(self._settings, self._webfeeds, fetchers)
            tasks.create_task(self._follow_shares())
            tasks.create_task(every(_SWEEP_SECONDS, self._sweep))
            while await self._changes.until(lambda: bool(self._pending)):
                self._reconcile(self._pending.pop(), poller, tasks)
                await asyncio.sleep(0)

    def _feed_changed(self, key: str) -> None:
        self._pending.add(key)
        self._changes.announce()

    def _stories_changed(self, key: str) -> None:
        if publisher := self._publishers.get(key.partition("/")[0]):
            publisher.stale.add(key)

    async def _follow_shares(self) -> None:
        async with aclosing(self._logs.share("collecting")) as shares:
            async for is_mine in shares:
                self._is_mine = is_mine
                self._pending.update(feed.key for feed in self._webfeeds.feeds.within())
                self._changes.announce()

    def _reconcile(self, key: str, poller: Poller, tasks: asyncio.TaskGroup) -> None:
        found = self._webfeeds.feeds.get(key) if self._is_mine(key) else None
        wanted = found if found and not found.paused else None
        if running := self._running.get(key):
            if running.feed == wanted:
                return
            self._running.pop(key).task.cancel()
        if wanted:
            following = poller.follow(wanted, self._publisher(wanted.space, tasks))
            self._running[key] = _Running(wanted, tasks.create_task(following))
        metrics.WEBFEEDS.set(len(self._running))

    def _publisher(self, space: str, tasks: asyncio.TaskGroup) -> SpacePublisher:
        if space not in self._publishers:
            self._publishers[space] = SpacePublisher(
                space, self._webfeeds, self._stories, self._languages, self._submissions, LOOKS_OF_A_SPACE
            )
            tasks.create_task(self._publishers[space].run())
        return self._publishers[space]

    async def _sweep(self) -> None:
        """Forget removed feeds once their documents have expired. Until then, a new address repeats nothing."""
        await self._webfeeds.confirm()
        expired = now_ms() - 1000 * self._settings.retention_seconds
        for state in self._webfeeds.states.within():
            last_look = max(state.succeeded_at or 0, state.failed_at or 0)
            if self._is_mine(state.key) and last_look < expired and not self._webfeeds.feeds.has(state.key):
                await self._stories.delete(state.key)
                await self._webfeeds.states.delete(state.key)
            await asyncio.sleep(0)
