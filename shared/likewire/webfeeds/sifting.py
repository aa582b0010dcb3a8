"""Which entries of a feed are news, given the stories of all the feeds that one publisher follows."""

import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from likewire.webfeeds.entries import Entry
from likewire.webfeeds.stories import Story, is_copy, is_edit, is_rewritten, pack_stories, story_of, unpack_stories

Verdict = Literal["new", "rewritten", "known", "old"]

_PAST_STORIES = 2000  # remembered for each feed, besides those that it holds
_CANDIDATES = 8  # for each hash, so that a title that thousands share costs no more than another
_OLD_SECONDS = 365 * 86_400


class Sifted(NamedTuple):
    entry: Entry
    story: Story
    verdict: Verdict

    @property
    def is_news(self) -> bool:
        return self.verdict in ("new", "rewritten")


class _Lookup:
    def __init__(self, stories: Iterable[Story] = ()) -> None:
        self._by_hash: defaultdict[int, list[Story]] = defaultdict(list)
        for story in stories:
            self.add(story)

    def add(self, story: Story) -> None:
        for each in story.hashes:
            self._by_hash[each].append(story)

    def near(self, story: Story) -> list[Story]:
        return [found for each in story.hashes for found in reversed(self._by_hash.get(each, [])[-_CANDIDATES:])]


def shared_hashes(stories: Iterable[Story]) -> set[int]:
    """Those that different entries of a feed have in common."""
    distinct = {(story.title, story.body, story.link): story for story in stories}.values()
    uses = Counter(each for story in distinct for each in set(story.hashes))
    return {each for each, count in uses.items() if count > 1}


class StoryIndex:
    """Each feed's packed stories. It may be used from any thread, but from one at a time."""

    def __init__(self) -> None:
        self._packed: dict[str, bytes] = {}
        self._numbers: dict[str, int] = {}
        self._feeds: list[str] = []
        # A fifth of the memory of a dict.
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute("CREATE TABLE hashes (hash INTEGER, feed INTEGER, PRIMARY KEY (hash, feed)) WITHOUT ROWID")

    def close(self) -> None:
        self._db.close()

    def set(self, feed: str, packed: bytes) -> None:
        if packed == self._packed.get(feed, b""):
            return
        if feed not in self._numbers:
            self._numbers[feed] = len(self._feeds)
            self._feeds.append(feed)
        number = self._numbers[feed]
        before = {each for story in self._stories(feed) for each in story.hashes}
        self._packed[feed] = packed
        after = {each for story in self._stories(feed) for each in story.hashes}
        with self._db:
            self._db.executemany(
                "DELETE FROM hashes WHERE hash = ? AND feed = ?", [(h, number) for h in before - after]
            )
            self._db.executemany("INSERT INTO hashes VALUES (?, ?)", [(h, number) for h in after - before])

    def _stories(self, feed: str) -> list[Story]:
        return unpack_stories(self._packed.get(feed, b""))

    def _elsewhere(self, feed: str, stories: Iterable[Story]) -> _Lookup:
        """The other feeds' stories that have something in common with these."""
        hashes = {each for story in stories for each in story.hashes}
        query = f"SELECT feed FROM hashes WHERE hash = ? LIMIT {_CANDIDATES}"
        feeds = {self._feeds[number] for each in hashes for (number,) in self._db.execute(query, [each])} - {feed}
        others = (story for other in sorted(feeds) for story in self._stories(other))
        return _Lookup(story for story in others if not hashes.isdisjoint(story.hashes))

    def sift(self, feed: str, entries: Sequence[Entry], *, followed: bool = False) -> tuple[list[Sifted], bytes]:
        """Each entry's verdict, and the feed's stories to `set` once the news is published.

        At the first look at a feed no entry is too old, unless it has been `followed` before.
        """
        past = self._stories(feed)
        own = _Lookup(past)
        stories = list(map(story_of, entries))
        shared = shared_hashes(stories)
        copies = [next((old for old in own.near(new) if is_copy(new, old, True)), None) for new in stories]
        taken = {old.id for old in copies if old}  # a story that the feed still holds has not become another entry
        elsewhere = self._elsewhere(feed, (new for new, old in zip(stories, copies, strict=True) if not old))
        newest = max((story.date for story in past), default=0) or max((story.date for story in stories), default=0)
        too_old = min(newest, time.time()) - _OLD_SECONDS if past or followed else 0
        added = _Lookup()

        def judge(new: Story, copy: Story | None) -> tuple[Story, Verdict]:
            if old := copy or next((old for old in added.near(new) if is_copy(new, old, True)), None):
                return old, "known"
            for old in own.near(new):
                if old.id not in taken and is_edit(new, old, True, shared):
                    return old, "rewritten" if is_rewritten(new, old) else "known"
            for old in elsewhere.near(new):
                if is_copy(new, old, False) or (old.id not in taken and is_edit(new, old, False, shared)):
                    return old, "known"
            return new, "old" if 0 < new.date < too_old else "new"

        sifted = []
        for entry, new, copy in zip(entries, stories, copies, strict=True):
            old, verdict = judge(new, copy)
            story = new._replace(id=old.id)
            taken.add(story.id)
            added.add(story)
            sifted.append(Sifted(entry, story, verdict))
        left = [story for story in past if story.id not in taken][-_PAST_STORIES:]
        return sifted, pack_stories([*left, *(each.story for each in sifted)])
