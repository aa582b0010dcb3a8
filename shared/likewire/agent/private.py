"""Matching on the device: it pulls every code of the space, so the server never learns its profile."""

import asyncio
import json
import math
from collections.abc import AsyncGenerator

from cachetools import FIFOCache

from likewire.agent.marks import remembered_marks
from likewire.agent.state import State
from likewire.backoff import Backoff
from likewire.client.asynchronous import AsyncClient
from likewire.client.events import Event, Gap, Heartbeat
from likewire.client.transport import Unreachable
from likewire.errors import InputError
from likewire.matching.matcher import Matcher
from likewire.matching.notifications import write_notifications
from likewire.messages.descriptions import Descriptions
from likewire.messages.pages import Notification, PublishedBatch
from likewire.model_file.stream import Stream
from likewire.profile import Profile

_POLL_SECONDS = 25
_MOST_MATCHERS = 8
_FULL_ENOUGH = 100  # codes in a page; with fewer, its headers are much of its cost


class PrivateMatcher:
    def __init__(self, client: AsyncClient, state: State, pause: float = 0) -> None:
        """`state` has the marks. `pause` lets codes gather between requests, whose headers cost as much as a dozen."""
        self._state = state
        self._client = client
        self._pause = pause
        self._space = ""
        self.use(None)

    def use(self, profile: Profile | None) -> None:
        self._profile = profile.to_dict() if profile else None
        self._matchers: FIFOCache[tuple[str, str], Matcher | None] = FIFOCache(_MOST_MATCHERS)  # by model and stream

    def _take_marks(self) -> None:
        """`likewire mark` may have changed them meanwhile."""
        if self._profile and (marks := remembered_marks(self._state)) != self._profile["marks"]:
            self._profile = self._profile | {"marks": marks}
            self._matchers = FIFOCache(_MOST_MATCHERS)

    async def _stream_of(self, batch: PublishedBatch) -> Stream:
        if batch.stream:
            return await self._client.stream(batch.stream)
        return (await self._client.model(batch.model)).stream()

    async def events(self, after: str | None, once: bool = False) -> AsyncGenerator[Event, None]:
        """What a subscription with this profile would yield. Cursors move a page at a time.

        With `once`, it ends when it is up to date.
        """
        backoff = Backoff(0 if once else math.inf)
        wait = 0
        while True:
            try:
                self._space = self._space or (await self._client.whoami())["space"]
                page = await self._client.codes(after, wait=wait)
                streams = [await self._stream_of(batch) for batch in page.batches]
            except Unreachable as error:
                if not await backoff.wait(str(error), error.retry_after):
                    raise
                continue
            backoff.reset()
            if page.gap:
                yield Gap()
            if page.batches:
                self._take_marks()
            found = [
                notification
                for batch, stream in zip(page.batches, streams, strict=True)
                for notification in await asyncio.to_thread(self._match, batch, stream, after or "")
            ]
            for notification in found:
                yield notification
            after = page.cursor
            yield Heartbeat(after)
            if once and not page.batches:
                return
            if sum(map(len, page.batches)) < _FULL_ENOUGH and wait:
                await asyncio.sleep(self._pause)
            wait = wait or (0 if page.batches else _POLL_SECONDS)

    def _matcher(self, stream: Stream) -> Matcher | None:
        matchers = self._matchers
        profile = self._profile
        if (key := (stream.model.id, stream.id)) not in matchers:
            try:
                matchers[key] = Matcher([Profile.from_dict(profile, stream.model, stream)]) if profile else None
            except InputError:  # a model of another language: none of its codes can match
                matchers[key] = None
        return matchers[key]

    def _match(self, batch: PublishedBatch, stream: Stream, cursor: str) -> list[Notification]:
        if (matcher := self._matcher(stream)) is None:
            return []
        resolved = stream.resolve(batch.column("codes"))
        descriptions = Descriptions(self._space, batch)
        bodies = write_notifications(matcher, resolved, matcher.select(resolved, descriptions.titles), descriptions.of)
        return [Notification(cursor=cursor, **json.loads(b"{" + body)) for body in bodies]
