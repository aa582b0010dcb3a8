"""Requests that are retried through outages, and answers turned into errors."""

import math
import time
from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Self

import httpx

from likewire.backoff import Backoff, OnRetry
from likewire.errors import InputError, Unavailable, reason_of

MODEL_HEADER = "Likewire-Model"
LANGUAGES_HEADER = "Likewire-Languages"  # a digest of the models, where a space has several languages
RETRY_HEADER = "Likewire-Retry"  # an earlier attempt may have landed
TIMEOUT_SECONDS = 60.0  # of silence; a stream has a heartbeat every 15

_TRANSIENT = {408, 429, 500, 502, 503, 504}
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class Refused(InputError):
    """The server understood the request and will not do it. `code` is that of its problem details."""

    def __init__(self, response: httpx.Response, *, retried: bool = False) -> None:
        detail, code, items = problem(response)
        super().__init__(detail, code=code, items=items)
        self.status = response.status_code
        self.retried = retried  # an earlier attempt may have landed


class Unreachable(Unavailable):
    """The server gave no useful answer for as long as the client was willing to wait."""

    def __init__(self, message: str, *, maybe_landed: bool, retry_after: float = 0) -> None:
        super().__init__(message)
        self.maybe_landed = maybe_landed
        self.retry_after = retry_after


@dataclass
class ByteCounts:
    """Bytes of HTTP, headers included. TCP and TLS add their own."""

    sent: int = 0
    received: int = 0


def problem(response: httpx.Response) -> tuple[str, str, dict[int, str]]:
    """An error's detail, code and faulty items. A proxy's own error page has none of them."""
    try:
        body = response.json()
        return str(body["detail"]), str(body["code"]), {i["index"]: i["detail"] for i in body.get("items") or ()}
    except (ValueError, LookupError, TypeError):
        return f"{response.url.netloc.decode()} answered {response.status_code} {response.reason_phrase}", "http", {}


def retry_after(value: str | None) -> float:
    """The seconds that a Retry-After header asks for; 0 if it is absent or malformed."""
    with suppress(ValueError, TypeError, OverflowError, OSError):  # the last is Windows's, for a date before 1970
        if value and value.isdecimal():
            return float(int(value))
        return max(0.0, parsedate_to_datetime(value or "").timestamp() - time.time())
    return 0.0


class Transport:
    """What `AsyncClient` has before it knows any route."""

    def __init__(
        self, url: str, token: str, patience: float, on_retry: OnRetry | None, via: httpx.AsyncBaseTransport | None
    ) -> None:
        self.url = url
        self._patience = patience
        self._on_retry = on_retry
        self.traffic = ByteCounts()
        self._active_model: str | None = None  # as the latest answer named it
        self._languages_digest: str | None = None
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise InputError(f"{url!r} is no address: {error}", code="invalid_url") from None
        self._http = httpx.AsyncClient(
            base_url=address,
            transport=via,
            verify=address.scheme == "https",  # plain HTTP need not load the authorities; no redirect is followed
            trust_env=address.host not in ("127.0.0.1", "localhost", "::1"),
        )
        # The usual headers are optional, and would add a byte to each document of a batch of 100.
        self._http.headers.clear()
        self._http.headers["Authorization"] = f"Bearer {token}"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.aclose()

    async def request(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        json: Any = None,
        content: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = TIMEOUT_SECONDS,
        patience: float | None = None,
        repeatable: bool = True,
        stream: bool = False,
    ) -> httpx.Response:
        """Any route. Parameters that are None are left out. Unless `repeatable`, what may have landed is not resent."""
        request = self._http.build_request(
            method,
            path,
            params={name: value for name, value in (params or {}).items() if value is not None} or None,
            json=json,
            content=content,
            headers=headers,
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
        )
        backoff = Backoff(self._patience if patience is None else patience, self._on_retry)
        maybe_landed = False
        while True:
            try:
                response = await self._attempt(request, stream)
            except httpx.TransportError as error:
                reason = f"no answer from {self.url} ({reason_of(error)})"
                pause = 0.0
                maybe_landed |= not isinstance(error, _NEVER_SENT)
            else:
                intercepted = _is_intercepted(response)
                if (response.is_success or response.status_code == 304) and not intercepted:
                    return response
                if response.status_code not in _TRANSIENT and not intercepted:
                    raise Refused(response, retried=maybe_landed)
                reason = problem(response)[0]
                pause = retry_after(response.headers.get("Retry-After"))
                if intercepted:
                    reason += f", but not as likewire does {response.headers.get('Location', '')}".rstrip()
                maybe_landed |= response.status_code != 429
            if (maybe_landed and not repeatable) or not await backoff.wait(reason, pause):
                raise Unreachable(reason, maybe_landed=maybe_landed, retry_after=pause)
            if maybe_landed:
                request.headers[RETRY_HEADER] = "1"

    async def chunks(self, path: str, headers: Mapping[str, str] | None = None) -> AsyncGenerator[bytes, None]:
        """The body of one GET as it comes. It waits for the server for ever, and just ends if the connection does."""
        response = await self.request("GET", path, headers=headers, patience=math.inf, stream=True)
        try:
            with suppress(httpx.TransportError):
                async for chunk in response.aiter_bytes():
                    self.traffic.received += len(chunk)
                    yield chunk
        finally:
            await response.aclose()

    async def _attempt(self, request: httpx.Request, stream: bool) -> httpx.Response:
        size = _head_bytes(f"{request.method} {request.url.raw_path.decode()}", request.headers) + len(request.content)
        self.traffic.sent += size
        try:
            response = await self._http.send(request, stream=True)
        except _NEVER_SENT:
            self.traffic.sent -= size
            raise
        self.traffic.received += _head_bytes(f"{response.status_code} {response.reason_phrase}", response.headers)
        if MODEL_HEADER in response.headers:
            self._active_model = response.headers[MODEL_HEADER]
            self._languages_digest = response.headers.get(LANGUAGES_HEADER)
        if not (stream and response.is_success) or _is_intercepted(response):
            try:
                await response.aread()
            finally:
                self.traffic.received += response.num_bytes_downloaded
                await response.aclose()
        return response


def _is_intercepted(response: httpx.Response) -> bool:
    """A network's sign-in page answers anything. Taking that for an acknowledgement would lose documents."""
    page = response.is_success and response.headers.get("Content-Type", "").startswith("text/html")
    return "/v1/" in response.url.path and (page or response.has_redirect_location or response.status_code == 511)


def _head_bytes(first_line: str, headers: httpx.Headers) -> int:
    return len(f"{first_line} HTTP/1.1\r\n\r\n") + sum(len(name + b": \r\n" + value) for name, value in headers.raw)
