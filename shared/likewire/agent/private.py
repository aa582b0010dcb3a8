"""Matching on the device: it pulls every code of the space, so the server never learns its profile."""

import asyncio
import base64
import math
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any

from likewire.client.asynchronous import AsyncClient
from likewire.client.events import Event, Gap, Heartbeat
from likewire.client.transport import Backoff, Unreachable
from likewire.errors import InputError
from likewire.messages.identity import document_keys
from likewire.messages.pages import Notification, PublishedBatch, iso_time

if TYPE_CHECKING:
    from likewire.matching.matcher import Matcher
    from likewire.matching.profile import Profile
    from likewire.model.model import Model

_POLL_SECONDS = 25
_FULL_ENOUGH = 100  # codes in a page; with fewer, its headers are much of its cost


class PrivateMatcher:
    def __init__(self, client: AsyncClient, pause: float = 0) -> None:
        """`pause` lets codes gather between requests, whose headers cost as much as a dozen codes."""
        self._client, self._pause, self._space = client, pause, ""
        self.use(None)

    def use(self, profile: "Profile | None") -> None:
        self._profile = profile.to_dict() if profile else None
        self._matchers: dict[str, Matcher | None] = {}

    async def events(self, after: str | None, once: bool = False) -> AsyncGenerator[Event, None]:
        """What a subscription with this profile would yield. Cursors move a page at a time.

        With `once`, it ends when it is up to date.
        """
        backoff, wait = Backoff(0 if once else math.inf), 0
        while True:
            try:
                self._space = self._space or (await self._client.whoami())["space"]
                page = await self._client.codes(after, wait=wait)
                models = {id: await self._client.model(id) for id in {batch.model for batch in page.batches}}
            except Unreachable as error:
                if not await backoff.wait(str(error), error.retry_after):
                    raise
                continue
            backoff.reset()
            if page.gap:
                yield Gap()
            found = [
                fields
                for batch in page.batches
                for fields in await asyncio.to_thread(self._match, batch, models[batch.model])
            ]
            for fields in found:
                yield Notification(cursor=after or "", **fields)
            after = page.cursor
            yield Heartbeat(after)
            if once and not page.batches:
                return
            if sum(map(len, page.batches)) < _FULL_ENOUGH and wait:
                await asyncio.sleep(self._pause)
            wait = wait or (0 if page.batches else _POLL_SECONDS)

    def _matcher(self, model: "Model") -> "Matcher | None":
        from likewire.matching.matcher import Matcher
        from likewire.matching.profile import Profile

        matchers, profile = self._matchers, self._profile
        if model.id not in matchers:
            try:
                matchers[model.id] = Matcher([Profile.from_dict(profile, model)]) if profile else None
            except InputError:  # a model of another language: none of its codes can match
                matchers[model.id] = None
        return matchers[model.id]

    def _match(self, batch: PublishedBatch, model: "Model") -> list[dict[str, Any]]:
        if (matcher := self._matcher(model)) is None:
            return []
        codes, items = batch.column("codes"), batch.items()
        resolved = model.extend(model.resolve(codes))
        matches = matcher.select(resolved)
        keys = document_keys(self._space, batch.publisher, batch.column("sources"), batch.column("ids"))
        common = {"revision": batch.revision, "publisher": batch.publisher, "published_at": iso_time(batch.at)}
        return [
            {
                **common, **reason._asdict(), "id": keys[row].hex(), "document": items[row].id, "model": model.id,
                "code": base64.b64encode(codes[row]).decode(), "score": round(score, 4), "level": level,
                **{name: getattr(items[row], name) for name in ("source", "title", "url", "preview")},
            }
            for row, score, level, reason in zip(
                matches.rows.tolist(), matches.scores.tolist(), matches.levels.tolist(),
                matcher.reasons(resolved, matches), strict=True,
            )
        ]  # fmt: skip
