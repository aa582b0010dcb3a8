"""What a web feed holds, in any of its formats."""

from typing import NamedTuple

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


class Page(NamedTuple):
    """A web page that names its feed."""

    feed_url: str
