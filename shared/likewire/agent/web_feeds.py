"""Following web feeds from a device, as `likewire publish --feed` does. Each story is published once."""

import asyncio
import base64
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from likewire.agent.earlier_entries import EarlierEntries
from likewire.agent.outbox import Outbox, OutboxEntry
from likewire.agent.publisher import SENT_AS_TEXT, Offer
from likewire.agent.state import State, fingerprint, to_blob
from likewire.client.transport import Refused, Unreachable
from likewire.errors import InputError, LikewireError
from likewire.messages.webfeeds import DeviceMemory
from likewire.text.document import Document
from likewire.webfeeds.addresses import checked_address, is_web_address, redacted
from likewire.webfeeds.entries import Feed
from likewire.webfeeds.fetching import Busy, FeedFetcher, Gone, open_fetcher, pause_after
from likewire.webfeeds.sifting import Sifted, StoryIndex, shared_hashes

_MEMORY = "webfeed:"  # begins the name of a feed's setting in the state
_STORY = "story:"  # begins the part of a story's row in the outbox

Send = Callable[[list[Offer]], Awaitable[object]]
Report = Callable[[str, int, int], None]
"""Told a feed's redacted address, how many entries were published, and how many it holds."""


class FeedPublisher:
    def __init__(self, state: State, outbox: Outbox, send: Send, *, everything: bool = False) -> None:
        """With `everything`, known stories are sent too, as a dry run shows them."""
        self._state = state
        self._outbox = outbox
        self._send = send
        self._everything = everything
        self._server = state.get("server") or ""
        self._index = StoryIndex()
        for (name,) in state.db.execute("SELECT name FROM settings WHERE name LIKE ?", [f"{_MEMORY}%"]).fetchall():
            self._index.set(name, self._memory(name).stories)
        rows = (row for row in outbox.entries() if is_web_address(row.place))
        self._earlier = EarlierEntries([row for row in rows if not row.part.startswith(_STORY)], outbox.disclosure)

    def close(self) -> None:
        self._index.close()

    def _memory(self, name: str) -> DeviceMemory:
        stored = self._state.get(name)
        return DeviceMemory.from_bytes(base64.b64decode(stored)) if stored else DeviceMemory(server=self._server)

    def _remember(self, name: str, **changes: object) -> None:
        self._state.set(name, base64.b64encode(self._memory(name).model_copy(update=changes).to_bytes()).decode())

    async def look(self, fetcher: FeedFetcher, url: str) -> tuple[int, int]:
        """Publish a feed's news. Returns how many entries that was, and how many the feed holds."""
        name = _MEMORY + fingerprint(url)
        memory = self._memory(name)
        if (wait := memory.not_before - time.time()) > 0:
            raise Busy(f"{redacted(url)}: it asked to be left alone for another {wait:.0f} s", wait)
        whole = self._everything or memory.server != self._server
        try:
            feed, validators = await fetcher.fetch(url, None if whole else memory.validators)
        except Busy as error:
            self._remember(name, not_before=time.time() + error.seconds)
            raise
        except InputError:
            self._remember(name, validators=None)  # the place that it moved to may be wrong by now
            raise
        if feed is None:
            self._remember(name, validators=validators)
            return 0, memory.held
        published = await self._publish(name, url, feed, memory.server != self._server)
        self._remember(name, validators=validators, held=len(feed.entries), server=self._server)
        return published, len(feed.entries)

    async def _publish(self, name: str, url: str, feed: Feed, other_server: bool) -> int:
        sifted, stories = self._index.sift(name, feed.entries, followed=url in self._earlier.places)
        unknown = [each for each in sifted if each.verdict in ("new", "old")]
        adopted = self._earlier.adopt(url, unknown, shared_hashes(each.story for each in sifted))
        news = [each for each in sifted if each.is_news and each.story.id not in adopted]
        if self._everything:
            news = [each for each in sifted if each.verdict != "old"]
        # The stories are remembered only once they are sent. The outbox makes it harmless to send them again.
        await self._send([_offer(url, each, feed.language) for each in news])
        self._rename(adopted)
        self._remember(name, stories=stories)
        self._index.set(name, stories)
        if self._everything:
            return len(news)
        # A text's row is never marked as sent. Other rows are unsent after a failure, or on another server.
        unsent = {row.part: row for row in self._outbox.waiting() if row.digest != SENT_AS_TEXT or other_server}
        rows = ((unsent.get(_part(each.story.id)), each) for each in sifted)
        again = {row.id: _offer(row.place, each, feed.language) for row, each in rows if row}
        await self._send(list(again.values()))
        return len(news) + len(again)

    def _rename(self, adopted: dict[bytes, OutboxEntry]) -> None:
        """It joins the transaction that remembers the stories."""
        renamed = [(to_blob(_part(story)), row.id) for story, row in adopted.items()]
        self._state.db.executemany("UPDATE OR IGNORE outbox SET part = ? WHERE id = ?", renamed)


def _part(story: bytes) -> str:
    return _STORY + story.hex()


def _offer(place: str, sifted: Sifted, language: str) -> Offer:
    entry = sifted.entry
    return Offer(place, Document(_part(sifted.story.id), entry.shown_title, entry.text), entry.link, language=language)


@dataclass
class _Followed:
    url: str
    due: float = 0
    failures: int = 0


async def poll(
    urls: Iterable[str], every: float | None, publisher: FeedPublisher, report: Report, note: Callable[[str], None]
) -> None:
    """Look at each feed once, or else `every` so many seconds until all are gone."""
    feeds = [_Followed(url) for url in dict.fromkeys(map(checked_address, urls))]
    first = True
    async with open_fetcher() as fetcher:
        while True:
            fatal = []  # one feed's failure does not stop the others
            for feed in [feed for feed in feeds if feed.due <= time.monotonic()]:
                try:
                    published, held = await publisher.look(fetcher, feed.url)
                except Refused:
                    raise
                except LikewireError as error:
                    if every is not None and isinstance(error, Gone) and len(feeds) > 1:
                        feeds.remove(feed)
                        note(f"{error}; no longer following it")
                    # Once a feed has worked, a bad answer is taken to be temporary.
                    elif every is None or isinstance(error, InputError if first else Gone):
                        fatal.append(error)
                    else:
                        feed.failures = 1 if isinstance(error, Unreachable) else feed.failures + 1
                        pause = pause_after(error, feed.failures, every)
                        feed.due = time.monotonic() + pause
                        note(f"{error}; trying again in {pause:g} s")
                    continue
                feed.failures = 0
                feed.due = time.monotonic() + (every or 0)
                if published or first:
                    report(redacted(feed.url), published, held)
            if fatal:
                raise LikewireError("; ".join(map(str, fatal)), code=fatal[0].code)
            if every is None:
                return
            first = False
            await asyncio.sleep(min(feed.due for feed in feeds) - time.monotonic())
