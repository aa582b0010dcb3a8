"""The entries of an RSS or Atom feed, as documents."""

import asyncio
import io
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, NamedTuple

import httpx

from likewire.agent.addresses import public_link, redacted, secrets_of
from likewire.client.fetching import download
from likewire.client.transport import Refused
from likewire.errors import InputError, LikewireError
from likewire.text.document import Document
from likewire.text.formats.markup import html_text

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class FeedEntry(NamedTuple):
    document: Document
    link: str | None


class WebFeed:
    def __init__(self, url: str) -> None:
        try:
            self.name = redacted(str(httpx.URL(url)))  # for messages
        except (httpx.InvalidURL, ValueError):
            self.name = ""
        if not self.name.startswith(("http://", "https://")):
            # Not repeated, since nothing tells which part of it is a password.
            message = "a feed's address is http(s)://[USER:PASSWORD@]HOST/PATH, with %-escapes in the password"
            raise InputError(message, code="invalid_url")
        self.url = url
        self._conditions: dict[str, str] = {}
        self._entries: list[FeedEntry] = []

    async def entries(self) -> list[FeedEntry]:
        """Those that it holds now. A feed that has not changed is not downloaded again."""
        body = io.BytesIO()
        try:
            answer = await download(self.url, body, self._conditions)
        except LikewireError as error:
            raise type(error)(str(error).replace(self.url, self.name), code=error.code) from None
        if answer.status_code != 304:
            content_type = answer.headers.get("Content-Type", "")
            self._entries = parse_feed(body.getvalue(), str(answer.url), content_type, asked=self.url)
            self._conditions = {ask: answer.headers[got] for got, ask in _VALIDATORS.items() if got in answer.headers}
        return self._entries


async def poll(
    urls: Iterable[str],
    every: float | None,
    publish: Callable[[WebFeed, bool], Awaitable[None]],
    note: Callable[[str], None],
) -> None:
    """Call `publish` with each feed and whether this is the first round: once, or else `every` so many seconds."""
    feeds = [WebFeed(url) for url in dict.fromkeys(urls)]
    first = True
    while True:
        failures = []  # one feed's failure does not stop the others
        for feed in feeds:
            try:
                await publish(feed, first)
            except Refused:
                raise
            except LikewireError as error:
                # Once a feed has worked, a bad answer is taken to be temporary.
                if every is None or (first and isinstance(error, InputError)):
                    failures.append(error)
                else:
                    note(f"{error}; trying again in {every:g} s")
        if failures:
            raise LikewireError("; ".join(map(str, failures)), code=failures[0].code)
        if every is None:
            return
        first = False
        await asyncio.sleep(every)


def parse_feed(data: bytes, url: str, content_type: str = "", asked: str = "") -> list[FeedEntry]:
    """Oldest first. An entry is known by its id, else its link, else its title.

    No link holds a secret of `url`, or of the address that was `asked` for and led there.
    """
    parsed = _parse(data, url, content_type)
    if not parsed.get("version") and not parsed.entries:
        raise InputError(f"{redacted(asked or url)} is not an RSS or Atom feed", code="not_a_feed")
    # An entry's key stays on this device, and may hold the whole address. Its link goes to subscribers.
    public = parsed if redacted(url) == url else _parse(data, redacted(url), content_type)
    secrets = secrets_of(url) | secrets_of(asked)
    entries: dict[str, FeedEntry] = {}
    for entry, shown in zip(parsed.entries, public.entries, strict=True):
        title = " ".join(_plain(entry.get("title_detail")).split())
        body = max(map(_plain, [entry.get("summary_detail"), *entry.get("content", ())]), key=len)
        link = entry.get("link") if entry.get("link", "").lower().startswith(("http://", "https://")) else None
        if text := f"{title}\n\n{body}".strip():
            key = entry.get("id") or link or title or text
            entries.setdefault(key, FeedEntry(Document(key, title, text), public_link(shown.get("link", ""), secrets)))
    return list(reversed(entries.values()))


def _parse(data: bytes, base: str, content_type: str) -> Any:
    import feedparser

    # A stream, since feedparser takes bytes or text for a file name or an address to open.
    return feedparser.parse(io.BytesIO(data), response_headers={"content-location": base, "content-type": content_type})


def _plain(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    return html_text(detail["value"]) if "html" in detail.get("type", "") else detail["value"]
