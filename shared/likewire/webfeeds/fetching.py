"""One look at a web feed: a conditional request, through redirects and a page that names the feed.

Requests are made through a `Get`, which follows no redirect, so that a server can check each connection.
"""

import asyncio
import base64
import zlib
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing
from hashlib import blake2b
from http.client import responses
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import httpx

from likewire import limits
from likewire.backoff import Schedule
from likewire.client.transport import retry_after
from likewire.errors import InputError, LikewireError, Unavailable
from likewire.messages.webfeeds import Validators
from likewire.webfeeds.addresses import checked_address, redacted, without_login
from likewire.webfeeds.entries import Feed, Page
from likewire.webfeeds.worker import Parser

_HEADERS = {
    "User-Agent": "likewire (web feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip",
}
_MOST_REDIRECTS = 10
_LONGEST_VALIDATOR = 512
_LONGEST_BACKOFF_SECONDS = 6 * 3600
_LONGEST_RETRY_AFTER_SECONDS = 7 * 86_400


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]  # names in lower case, and a Latin-1 character for each byte
    chunks: AsyncIterator[bytes]  # as sent, so perhaps compressed


Get = Callable[[str, dict[str, str]], AbstractAsyncContextManager[Answer]]
"""It raises `Unavailable` or `InputError`, in words that hold no address."""


class Gone(InputError):
    code = "feed_gone"


class Busy(Unavailable):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = min(seconds, _LONGEST_RETRY_AFTER_SECONDS)


class Fetched(NamedTuple):
    feed: Feed | None  # None if it has not changed
    validators: Validators


class _Download(NamedTuple):
    url: str  # where the redirects ended
    home: str  # where the permanent ones did
    headers: Mapping[str, str]
    body: bytes | None  # None if it has not changed


def pause_after(error: LikewireError, failures: int, every: float) -> float:
    """The seconds until the next look at a feed that has failed so many times in a row."""
    backoff = Schedule(every, max(every, _LONGEST_BACKOFF_SECONDS)).pause(failures)
    return max(backoff, error.seconds) if isinstance(error, Busy) else backoff


class FeedFetcher:
    def __init__(self, get: Get, parser: Parser) -> None:
        self._get = get
        self._parser = parser
        self._parsing = asyncio.Lock()  # so that fetchers which share a parser take turns at it

    async def fetch(self, url: str, known: Validators | None = None) -> Fetched:
        """`known` is from the last look, if that succeeded. No error holds a secret of the address."""
        try:
            return await self._fetch(url, known or Validators())
        except LikewireError as error:
            error.args = (f"{redacted(url)}: {error}",)
            raise

    async def _fetch(self, url: str, known: Validators) -> Fetched:
        place = known.location or url
        for _ in ("the page", "the feed that it names"):
            got = await self._download(url, place, known)
            if got.body is None:
                return Fetched(None, known)
            validators = Validators(
                location=None if got.home == without_login(url) else got.home,
                etag=_validator(got.headers.get("etag")),
                modified=_validator(got.headers.get("last-modified")),
                digest=blake2b(got.body, digest_size=12).hexdigest(),
            )
            if validators.digest == known.digest:
                return Fetched(None, validators)
            async with self._parsing:
                found = await self._parser.parse(got.body, got.url, got.headers.get("content-type", ""), url)
            if not isinstance(found, Page):
                return Fetched(found, validators)
            place = found.feed_url
            known = Validators()
        raise InputError("the feed that this page names is another page", code="not_a_feed")

    async def _download(self, asked: str, url: str, known: Validators) -> _Download:
        try:
            async with asyncio.timeout(limits.WEBFEED_FETCH_SECONDS.most):
                return await self._follow(asked, url, known)
        except TimeoutError:
            raise Unavailable(limits.WEBFEED_FETCH_SECONDS.refusal()) from None

    async def _follow(self, asked: str, url: str, known: Validators) -> _Download:
        wanted = {"If-None-Match": known.etag, "If-Modified-Since": known.modified}
        conditions = {name: value for name, value in wanted.items() if value}
        url = home = without_login(checked_address(url))
        for _ in range(_MOST_REDIRECTS):
            async with self._get(url, _HEADERS | conditions | _login(asked, url)) as answer:
                if answer.status == 304 and conditions:
                    return _Download(url, home, answer.headers, None)
                if answer.status not in (301, 302, 303, 307, 308) or "location" not in answer.headers:
                    _check_status(answer)
                    return _Download(url, home, answer.headers, await _read_body(answer))
            moved = answer.status in (301, 308) and url == home
            url = _redirected(url, answer.headers["location"])
            if moved:
                home = url
        raise InputError(f"it redirects more than {_MOST_REDIRECTS} times", code="invalid_url")


def _validator(value: str | None) -> str | None:
    usable = value and len(value) <= _LONGEST_VALIDATOR and min(value) >= " " and "\x7f" not in value
    return value if usable else None


def _redirected(url: str, location: str) -> str:
    try:
        return without_login(checked_address(urljoin(url, location.encode("latin-1").decode(errors="replace"))))
    except ValueError:
        raise InputError("it redirects to something that is no web address", code="invalid_url") from None


def _login(asked: str, url: str) -> dict[str, str]:
    """A password goes only to the server that it was given for, or to the same host over TLS."""
    given = urlsplit(asked)
    target = urlsplit(url)
    same_server = (given.scheme, given.port) == (target.scheme, target.port)
    upgraded = (given.port, target.scheme, target.port) == (None, "https", None)
    if given.username is None or given.hostname != target.hostname or not (same_server or upgraded):
        return {}
    login = f"{unquote(given.username)}:{unquote(given.password or '')}"
    return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}


def _check_status(answer: Answer) -> None:
    if 200 <= answer.status < 300:
        return
    message = f"it answered {answer.status} {responses.get(answer.status, '')}".strip()
    if answer.status == 410:
        raise Gone(message)
    if seconds := retry_after(answer.headers.get("retry-after")):
        raise Busy(message, seconds)
    raise (Unavailable if answer.status >= 500 or answer.status in (408, 429) else InputError)(message)


async def _read_body(answer: Answer) -> bytes:
    limit = limits.WEBFEED_BYTES
    body = bytearray()
    async for chunk in answer.chunks:
        body += chunk
        limit.check(len(body))
    if not body.startswith(b"\x1f\x8b") and answer.headers.get("content-encoding") != "deflate":
        return bytes(body)
    try:
        unpacked = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, limit.most + 1)
    except zlib.error:
        raise Unavailable("its compressed answer is damaged") from None
    limit.check(len(unpacked))
    return unpacked


@asynccontextmanager
async def open_fetcher() -> AsyncIterator[FeedFetcher]:
    """For a device, which may reach whatever its owner names."""
    async with httpx.AsyncClient(timeout=None) as web:

        @asynccontextmanager
        async def get(url: str, headers: dict[str, str]) -> AsyncIterator[Answer]:
            sent = [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]
            try:
                async with web.stream("GET", url, headers=sent) as reply:
                    yield Answer(reply.status_code, header_text(reply.headers.raw), reply.aiter_raw())
            except (httpx.InvalidURL, UnicodeError):
                raise InputError("it is no usable web address", code="invalid_url") from None
            except httpx.HTTPError as error:
                raise Unavailable(f"no answer ({type(error).__name__})") from None

        with closing(Parser()) as parser:
            yield FeedFetcher(get, parser)


def header_text(raw: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    return {name.decode("latin-1").lower(): value.decode("latin-1").strip() for name, value in raw}
