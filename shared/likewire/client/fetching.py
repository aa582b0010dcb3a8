"""Getting a document: from the address that its publisher gave, or from its owner's agent by way of the server."""

import hashlib
import re
import secrets
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import IO

import httpx

from likewire import limits
from likewire.client.transport import TIMEOUT_SECONDS, Refused, Transport
from likewire.errors import InputError, Unavailable, reason_of
from likewire.messages.transfers import Piece, Wanted
from likewire.progress import Progress

_MOST_TIMEOUTS = 3  # an owner who has begun gets this many waits to come back
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(?:com|lpt)[0-9¹²³]", re.I)  # whatever ending follows


async def fetch_shared(
    transport: Transport, publisher: str, document: str, source: str | None, into: IO[bytes], wait: float,
    progress: Progress,
) -> str:  # fmt: skip
    wanted = {"publisher": publisher, "document": document, "source": source, "transfer": secrets.token_urlsafe(16)}
    digest = hashlib.sha256()
    offset = 0
    timeouts = 0
    first: Piece | None = None
    while first is None or offset < first.size:
        body = Wanted.checked(wanted | {"offset": offset}).model_dump(exclude_none=True)
        try:
            answer = await transport.request("POST", "/v1/transfers", params={"wait": wait}, json=body)
        except Refused as refusal:
            timeouts += 1
            if first is None or refusal.status != 404 or timeouts == _MOST_TIMEOUTS:
                raise
            continue
        piece = Piece.from_bytes(answer.content)
        first = first or piece
        timeouts = 0
        if (piece.size, piece.sha256) != (first.size, first.sha256):
            raise Unavailable("the file changed while it was being fetched; fetch it again")
        if not piece.data:
            break
        into.write(piece.data)
        digest.update(piece.data)
        offset += len(piece.data)
        progress("Fetching", offset, first.size)
    if digest.hexdigest() != first.sha256:
        raise InputError("what arrived does not have the hash that its owner gave", code="damaged_transfer")
    return first.ending


async def download(url: str, into: IO[bytes]) -> httpx.Response:
    """A plain GET of someone else's address, which never sees the token. Returns the answer, without its body."""
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(f"{url} is not a web address", code="invalid_url")
    try:
        async with (
            httpx.AsyncClient(
                follow_redirects=True, timeout=TIMEOUT_SECONDS, headers={"User-Agent": "likewire"}
            ) as web,
            web.stream("GET", url) as answer,
        ):
            if not answer.is_success:
                error = Unavailable if answer.is_server_error or answer.status_code == 429 else InputError
                raise error(f"{url} answered {answer.status_code} {answer.reason_phrase}")
            size = 0
            async for chunk in answer.aiter_bytes():
                limits.FILE_BYTES.check(size := size + len(chunk))
                into.write(chunk)
            return answer
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects, httpx.DecodingError) as error:
        raise InputError(f"cannot get {url}: {reason_of(error)}", code="invalid_url") from None
    except httpx.TransportError as error:
        raise Unavailable(f"no answer from {url} ({reason_of(error)})") from None


def create_file(folder: Path, name: str, ending: str) -> IO[bytes]:
    """The name is someone else's choice, so only its words are used, and it never replaces a file."""
    stem = "-".join(re.findall(r"\w+", name))[:50] or "document"
    if _WINDOWS_DEVICES.fullmatch(stem):
        stem += "_"
    for number in count(1):
        with suppress(FileExistsError):
            return (folder / f"{stem}{f'-{number}' if number > 1 else ''}{ending}").open("xb")
    raise AssertionError
