"""The life of one followed feed: wait until it is due, look at it, and write down how that went."""

import asyncio
import random
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

import structlog

from likewire.errors import LikewireError
from likewire.messages.webfeeds import Validators, WebFeed, WebFeedState
from likewire.webfeeds.entries import feed_name
from likewire.webfeeds.fetching import Busy, FeedFetcher, Gone, pause_after
from likewire_services.collector.publishing import SpacePublisher
from likewire_services.runtime import metrics
from likewire_services.runtime.encryption import WrongKey, decrypt, encrypt
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.webfeeds import WebFeeds, address_of
from likewire_services.storage.waiting import now_ms, persistently

log = structlog.get_logger()

LOOKS_OF_A_SPACE = 32
_LOOKS_OF_A_HOST = 4
_JITTER = 0.1  # so that feeds that were added together drift apart


class Poller:
    def __init__(self, settings: Settings, webfeeds: WebFeeds, fetchers: Mapping[str, FeedFetcher]) -> None:
        self._settings = settings
        self._webfeeds = webfeeds
        self._fetchers = fetchers
        self._slots: WeakValueDictionary[tuple[str, str], asyncio.Semaphore] = WeakValueDictionary()

    def _slot(self, kind: str, name: str, most: int) -> asyncio.Semaphore:
        return self._slots.setdefault((kind, name), asyncio.Semaphore(most))

    def _wait_of(self, feed: WebFeed) -> float | None:
        """The seconds until the next look; None if there is to be none."""
        state = self._webfeeds.state(feed)
        due_at = state.due_at if state.changed_at == feed.changed_at else state.not_before
        return None if due_at is None else (due_at - now_ms()) / 1000

    async def follow(self, feed: WebFeed, publisher: SpacePublisher) -> None:
        while True:
            await persistently(self._webfeeds.states.confirm)  # another replica may have had the feed
            if (wait := self._wait_of(feed)) is None:
                return
            if wait > 0:
                await asyncio.sleep(wait)
                continue
            if self._webfeeds.state(feed).succeeded_at is None:
                publisher.expect(feed)
            try:
                changes = await self._look(feed, publisher)
            except Exception as error:  # one feed must not be able to stop the service, start after start
                log.error("web feed failed", webfeed=feed.id, reason=type(error).__name__)
                changes = self._failure(feed, LikewireError(f"the collector failed ({type(error).__name__})"))
            finally:
                publisher.give_up(feed)
            changes |= {"changed_at": feed.changed_at, "turn_at": None}
            await persistently(partial(self._webfeeds.change_state, feed, **changes))

    async def _look(self, feed: WebFeed, publisher: SpacePublisher) -> dict[str, object]:
        """Returns the changes to the feed's state."""
        key = self._settings.secrets_key
        state = self._webfeeds.state(feed)
        async with AsyncExitStack() as stack:
            try:
                url = address_of(key, feed)
                async with self._slot("host", urlsplit(url).netloc.rpartition("@")[2], _LOOKS_OF_A_HOST):
                    # Held until the entries are published, which bounds the memory that they take.
                    await stack.enter_async_context(self._slot("space", feed.space, LOOKS_OF_A_SPACE))
                    content, validators = await self._fetchers[feed.space].fetch(url, self._validators(state))
            except LikewireError as error:
                return self._failure(feed, error)
            changes: dict[str, object] = {}
            if content is not None:
                named = content._replace(title=feed_name(url, feed.title or content.title))
                name, serial, news, set_aside = await persistently(partial(publisher.publish, feed, named))
                changes = {"name": name, "sent": serial, "count": state.count + news}
                changes["set_aside"] = state.set_aside + set_aside
        metrics.WEBFEED_LOOKS.labels("unchanged" if content is None else "changed").inc()
        pause = self._settings.webfeed_seconds * random.uniform(1 - _JITTER, 1 + _JITTER)
        return changes | {
            "succeeded_at": now_ms(),
            "due_at": _after(pause),
            "error": None,
            "failures": 0,
            "validators": encrypt(key, validators.to_bytes(), feed.key),
        }

    def _validators(self, state: WebFeedState) -> Validators | None:
        """None after a failure, since the place that the feed had moved to may be what is wrong."""
        if state.validators and not state.failures:
            with suppress(WrongKey):
                return Validators.from_bytes(decrypt(self._settings.secrets_key, state.validators, state.key))
        return None

    def _failure(self, feed: WebFeed, error: LikewireError) -> dict[str, object]:
        metrics.WEBFEED_LOOKS.labels("failed").inc()
        failures = self._webfeeds.state(feed).failures + 1
        pause = pause_after(error, failures, self._settings.webfeed_seconds)
        return {
            "failed_at": now_ms(),
            "error": str(error),
            "failures": failures,
            "due_at": None if isinstance(error, Gone) else _after(pause),
            "not_before": _after(error.seconds) if isinstance(error, Busy) else 0,
        }


def _after(seconds: float) -> int:
    return now_ms() + round(1000 * seconds)
