"""A story is what is remembered of an entry: hashes of its guid, link, title and body, and sketches of its words.

No one of these is an identity. Feeds reuse guids and links for different stories, and change them for the same one.
"""

import re
import struct
import zlib
from collections.abc import Iterable
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from likewire.webfeeds.addresses import plain_link
from likewire.webfeeds.entries import Entry

_PACKED = struct.Struct("<8s4q16s32sI")
_WORD = re.compile(r"\w+")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_SKETCHED_WORDS = 40  # the first ones, so that a summary is like the whole text that it begins
_LIKE = 0.6
_FEW_WORDS = 8  # a body with fewer long words may be a phrase such as "no abstract is available"
_DAY = 86_400


class Story(NamedTuple):
    """A hash or date is 0 where the entry has none."""

    id: bytes
    guid: int
    link: int
    title: int
    body: int
    title_words: bytes
    body_words: bytes
    date: int

    @property
    def hashes(self) -> list[int]:
        """What it can be looked up by."""
        return [each for each in (self.guid, self.link, self.title, self.body, self.title ^ self.body) if each]


def story_of(entry: Entry) -> Story:
    # A guid such as "12" means something only within its feed. An odd hash marks one that is a URI.
    guid = _hash("guid", plain_link(entry.guid) if "://" in entry.guid else entry.guid)
    guid = guid | 1 if guid and ":" in entry.guid else guid & ~1
    link = _hash("link", plain_link(entry.link or ""))
    title = _hash("title", _words(entry.title))
    body = _hash("body", _words(entry.body))
    id = blake2b(repr((link or guid, title, body, entry.date)).encode(), digest_size=8).digest()
    return Story(id, guid, link, title, body, _sketch(entry.title, 16), _sketch(entry.body, 32), entry.date)


def pack_stories(stories: Iterable[Story]) -> bytes:
    return b"".join(_PACKED.pack(*story) for story in stories)


def unpack_stories(data: bytes) -> list[Story]:
    return list(map(Story._make, _PACKED.iter_unpack(data)))


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold())) or text


def _hash(field: str, value: str) -> int:
    digest = blake2b(f"{field} {value}".encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True) if value else 0


def _sketch(text: str, size: int) -> bytes:
    """A bit for each word. Numbers are left out, since counters change."""
    bits = 0
    for word in islice(_LONG_WORD.finditer(text), _SKETCHED_WORDS):
        bits |= 1 << zlib.crc32(word[0].casefold().encode()) % (8 * size)
    return bits.to_bytes(size)


def _count(sketch: bytes) -> int:
    return int.from_bytes(sketch).bit_count()


def _overlap(one: bytes, other: bytes) -> bool:
    """Whether most words of the shorter are in the longer."""
    return (int.from_bytes(one) & int.from_bytes(other)).bit_count() >= _LIKE * min(_count(one), _count(other))


def _equal(one: int, other: int) -> bool:
    return one == other != 0


def _differ(one: int, other: int) -> bool:
    return one != other and 0 not in (one, other)


def _has_moved(new: Story, old: Story, same_feed: bool) -> bool:
    return _differ(new.link, old.link) or (same_feed and _differ(new.guid, old.guid))


def _days_apart(new: Story, old: Story) -> bool:
    return _differ(new.date, old.date) and abs(new.date - old.date) > _DAY / 2


def is_copy(new: Story, old: Story, same_feed: bool) -> bool:
    """The same title and body, unless it is a notice that recurs or too short to tell by."""
    if (new.title, new.body) != (old.title, old.body):
        return False
    same_link = _equal(new.link, old.link)
    is_long = _count(new.title_words) + _count(new.body_words) >= _FEW_WORDS
    if not same_feed:
        return same_link or is_long
    if not _has_moved(new, old, same_feed):
        return True
    if _days_apart(new, old):
        return _equal(new.guid, old.guid) or (same_link and is_long)
    return is_long or not _differ(new.link, old.link) or _equal(new.date, old.date)


def is_edit(new: Story, old: Story, same_feed: bool, shared: set[int]) -> bool:
    """The same story in other words. A hash that is `shared` by several entries of the feed is no evidence."""

    def agree(one: int, other: int) -> bool:
        return _equal(one, other) and one not in shared

    same_guid = agree(new.guid, old.guid) and (same_feed or new.guid % 2 == 1)
    moved = _has_moved(new, old, same_feed)
    other_date = _differ(new.date, old.date)
    rewritten = is_rewritten(new, old)
    like_title = bool(new.title and old.title) and _overlap(new.title_words, old.title_words)
    like_body = bool(new.body and old.body) and not rewritten and new.body not in shared
    long_body = min(_count(new.body_words), _count(old.body_words)) >= _FEW_WORDS
    same_long_body = long_body and agree(new.body, old.body)

    if not (same_guid or agree(new.link, old.link)):
        if agree(new.title, old.title) and like_body and long_body:
            return _equal(new.date, old.date) if same_feed and moved else not _days_apart(new, old)
        return same_long_body and not _days_apart(new, old) and not (same_feed and moved)
    if not same_feed:  # each feed may have a title and a summary of its own
        return not (rewritten and _days_apart(new, old) and not like_title)
    if _equal(new.title, old.title):  # a column keeps its name and its link, and has a new text each time
        return not rewritten or (same_guid and not moved and not other_date)
    if like_body:
        return same_long_body or not moved or (like_title and not other_date)
    if moved or other_date:
        return False
    return like_title and same_guid if rewritten else like_title or same_guid


def is_rewritten(new: Story, old: Story) -> bool:
    """Whether so little of the body is left that it may match other subscribers."""
    return bool(new.body and old.body) and not _overlap(new.body_words, old.body_words)
