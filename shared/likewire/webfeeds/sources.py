"""Feeds as a user names them: by address, or in an OPML file or address. And their entries as a corpus."""

import asyncio
import io
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from likewire import limits
from likewire.client.fetching import download
from likewire.errors import InputError, LikewireError
from likewire.text.document import Document
from likewire.text.folders import opened, read_bytes
from likewire.webfeeds.addresses import checked_address, redacted
from likewire.webfeeds.decoding import decode_feed
from likewire.webfeeds.entries import Feed, feed_name
from likewire.webfeeds.fetching import open_fetcher
from likewire.webfeeds.opml import Outline, is_opml, read_opml
from likewire.webfeeds.sifting import StoryIndex

_AT_ONCE = 4


def is_address(source: str) -> bool:
    return "://" in source and not Path(source[:255]).exists()


def names_feeds(source: str) -> bool:
    """Whether it is an address or an OPML file, and not some other corpus."""
    path = Path(source)
    if is_address(source) or path.suffix.lower() == ".opml":
        return True
    if path.suffix.lower() != ".xml" or not path.is_file():
        return False
    with opened(path) as file:
        return is_opml(decode_feed(file.read(4096)))


async def opml_of(source: str) -> str | None:
    """The text of an OPML file or address. None for the address of a feed."""
    if not is_address(source):
        try:
            with opened(Path(source)) as file:
                return decode_feed(read_bytes(file, limits.OPML_BYTES))
        except InputError as error:
            # A mistyped address may hold a password.
            message = (
                f"{source.rpartition('@')[2].partition('?')[0]} is no http(s):// address and no OPML file: {error}"
            )
            raise InputError(message, code=error.code) from None
    url = checked_address(source)
    if not urlsplit(url).path.lower().endswith((".opml", ".opml.xml")):
        return None
    body = io.BytesIO()
    try:
        await download(url, body)
    except LikewireError as error:
        raise type(error)(str(error).replace(url, redacted(url)), code=error.code) from None
    return decode_feed(body.getvalue())


async def feed_corpus(sources: Iterable[str], skipped: Callable[[LikewireError], None]) -> list[Document]:
    """What the feeds now hold, labelled by feed. A story that several carry goes to the first."""
    outlines: list[Outline] = []
    for source in sources:
        opml = await opml_of(source)
        outlines += [Outline(source)] if opml is None else read_opml(opml)
    slots = asyncio.Semaphore(_AT_ONCE)
    async with open_fetcher() as fetcher:

        async def fetch(outline: Outline) -> Feed | None:
            try:
                async with slots:
                    feed, _ = await fetcher.fetch(url := checked_address(outline.url))
            except LikewireError as error:
                skipped(error)
                return None
            return feed and feed._replace(title=feed_name(url, outline.title or feed.title))

        feeds = await asyncio.gather(*map(fetch, outlines))
    return _labelled([feed for feed in feeds if feed])


def _labelled(feeds: list[Feed]) -> list[Document]:
    documents = []
    labels = set()
    with closing(StoryIndex()) as index:
        for number, feed in enumerate(feeds, 1):
            label = " ".join(feed.title.replace("/", " ").split())  # a slash would make it a subtopic
            if label in labels or not label:
                label = f"{label} ({number})".strip()
            labels.add(label)
            sifted, stories = index.sift(label, feed.entries)
            index.set(label, stories)
            news = (each for each in sifted if each.is_news)
            documents += [Document(story.id.hex(), entry.shown_title, entry.text, label) for entry, story, _ in news]
    return documents
