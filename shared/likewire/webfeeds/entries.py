"""What a web feed holds, in any of its formats."""

from typing import NamedTuple
from urllib.parse import urlsplit

from likewire import limits

_TITLE_CHARACTERS = 80


class Entry(NamedTuple):
    guid: str  # as written, and empty if there is none
    title: str  # empty if there is none
    body: str
    link: str | None
    date: int  # when it was published, in seconds since 1970; 0 if it does not say

    @property
    def text(self) -> str:
        return f"{self.title}\n\n{self.body}".strip()

    @property
    def shown_title(self) -> str:
        """Its first words stand in for a missing title."""
        if self.title:
            return self.title
        start = " ".join(self.body[: 4 * _TITLE_CHARACTERS].split())
        if len(start) <= _TITLE_CHARACTERS:
            return start
        start = start[:_TITLE_CHARACTERS]
        return f"{start.rpartition(' ')[0] or start}…"


class Feed(NamedTuple):
    title: str
    entries: list[Entry]  # oldest first
    language: str = ""  # as it declares, which is often wrong


def feed_name(url: str, title: str) -> str:
    """What alerts call a feed: its title, or else its host. A title that is an address may hold its secrets."""
    name = " ".join(title.split()) if "://" not in title else ""
    name = name or urlsplit(url).hostname or ""
    return limits.clip(name, limits.SOURCE_BYTES.most).strip()


class Page(NamedTuple):
    """A web page that names its feed."""

    feed_url: str
