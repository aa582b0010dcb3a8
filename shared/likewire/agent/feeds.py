"""The entries of an RSS or Atom feed, as documents."""

import io
from typing import NamedTuple

from likewire.client.fetching import download
from likewire.errors import InputError
from likewire.text.document import Document
from likewire.text.markup import html_text

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class FeedEntry(NamedTuple):
    document: Document
    link: str | None


class Feed:
    def __init__(self, url: str) -> None:
        self.url = url
        self._conditions: dict[str, str] = {}
        self._entries: list[FeedEntry] = []

    async def entries(self) -> list[FeedEntry]:
        """Those that it holds now. A feed that has not changed is not downloaded again."""
        body = io.BytesIO()
        answer = await download(self.url, body, self._conditions)
        if answer.status_code != 304:
            self._entries = parse_feed(body.getvalue(), str(answer.url), answer.headers.get("Content-Type", ""))
            self._conditions = {ask: answer.headers[got] for got, ask in _VALIDATORS.items() if got in answer.headers}
        return self._entries


def parse_feed(data: bytes, url: str, content_type: str = "") -> list[FeedEntry]:
    """Oldest first. An entry is known by its id, else its link, else its title."""
    import feedparser

    # A stream, since feedparser takes bytes or text for a file name or an address to open.
    parsed = feedparser.parse(
        io.BytesIO(data), response_headers={"content-location": url, "content-type": content_type}
    )
    if not parsed.get("version") and not parsed.entries:
        raise InputError(f"{url} is not an RSS or Atom feed", code="not_a_feed")
    entries: dict[str, FeedEntry] = {}
    for entry in parsed.entries:
        title = " ".join(_plain(entry.get("title_detail")).split())
        body = max(map(_plain, [entry.get("summary_detail"), *entry.get("content", ())]), key=len)
        link = entry.get("link") if entry.get("link", "").lower().startswith(("http://", "https://")) else None
        if text := f"{title}\n\n{body}".strip():
            key = entry.get("id") or link or title or text
            entries.setdefault(key, FeedEntry(Document(key, title, text), link))
    return list(reversed(entries.values()))


def _plain(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    return html_text(detail["value"]) if "html" in detail.get("type", "") else detail["value"]
