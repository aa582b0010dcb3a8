"""Replicas take turns at telling what is news in a space, or two feeds could publish one story at the same moment.

A replica writes that it wants the turn, and then reads the log up to that write. Of two that overlap, the later sees
the earlier, and steps back.
"""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from likewire.messages.webfeeds import WebFeed
from likewire_services.runtime.webfeeds import WebFeeds
from likewire_services.storage.waiting import now_ms

_TURN_MS = 30_000  # a longer one is that of a replica that died
_PAUSE_SECONDS = 0.3


def _is_taken(webfeeds: WebFeeds, feed: WebFeed) -> bool:
    keys = (key for key in webfeeds.states.flagged() if key.startswith(feed.scope) and key != feed.key)
    rivals = filter(None, map(webfeeds.states.get, keys))
    return any(abs(now_ms() - (rival.turn_at or 0)) < _TURN_MS for rival in rivals)


@asynccontextmanager
async def turn(webfeeds: WebFeeds, feed: WebFeed) -> AsyncIterator[None]:
    """The turn of this feed's space. The wish for it is written in the feed's state."""
    while True:
        if not _is_taken(webfeeds, feed):
            await webfeeds.change_state(feed, turn_at=now_ms())
            if not _is_taken(webfeeds, feed):
                break
            await webfeeds.change_state(feed, turn_at=None)
        await asyncio.sleep(random.uniform(0, _PAUSE_SECONDS))
    yield
    await webfeeds.change_state(feed, turn_at=None)  # after a failure it is left to run out
