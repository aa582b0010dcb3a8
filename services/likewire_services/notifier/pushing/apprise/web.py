"""The services that speak HTTP.

Apprise's plugins call `requests`, which would look names up for itself, use proxies and read answers without bound, and
they take no session. So in their modules `requests` is replaced by a relay to our own connections. It raises
`Undelivered`, which they do not catch: so they never sleep on a 429, register an account or make a room.
"""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from html import escape
from types import SimpleNamespace
from typing import Any

import requests
from apprise.plugins import discord, ntfy, slack, telegram
from apprise.plugins.matrix import base as matrix

from likewire_services.notifier.pushing.apprise.wording import Text
from likewire_services.notifier.pushing.connections import Connections, refusal_of
from likewire_services.notifier.pushing.outlet import Undelivered

_ANSWER_BYTES = 1 << 16
_LIMITED_SECONDS = 10  # the least pause after a 429, since ntfy names none and bans those who insist
_relay: ContextVar[Callable[..., requests.Response]] = ContextVar("relay")


def _request(method: str, url: str, **options: Any) -> requests.Response:
    return _relay.get()(method, url, options)


_REQUESTS = SimpleNamespace(
    request=_request,
    get=partial(_request, "GET"),
    post=partial(_request, "POST"),
    put=partial(_request, "PUT"),
    codes=requests.codes,
    RequestException=requests.RequestException,
    TooManyRedirects=requests.TooManyRedirects,
)
for _module in (discord, matrix, ntfy, slack, telegram):
    vars(_module)["requests"] = _REQUESTS


def _arguments(service: str, text: Text) -> dict[str, str]:
    if service == "matrix":  # Apprise would write a title as Markdown
        return {"body": f"{text.heading}\n{text.body}", "body_format": "text"}
    if service == "telegram":  # its plugin takes even plain text for HTML
        lines = [f"<b>{escape(text.heading)}</b>", *map(escape, text.body.split("\n"))]
        return {"body": "<br>".join(lines), "body_format": "html"}
    return {"title": text.heading, "body": text.body, "body_format": "text"}


def _amended(service: str, text: Text, payload: Any) -> Any:
    """With the documented fields that Apprise leaves out."""
    if service == "discord":
        return payload | {"allowed_mentions": {"parse": []}}
    if service == "matrix" and "msgtype" in (payload or {}):
        return payload | {"m.mentions": {}}
    if service == "ntfy" and text.link:  # Apprise's own `click` escapes a link twice
        return payload | {"click": text.link}
    if service == "slack" and "attachments" in payload:
        [attachment] = payload["attachments"]
        return payload | {"attachments": [attachment | {"mrkdwn_in": [], "fallback": attachment["title"]}]}
    return payload


async def _exchange(connections: Connections, request: requests.PreparedRequest) -> requests.Response:
    assert request.method and request.url
    body = request.body.encode() if isinstance(request.body, str) else b""
    headers = {name: str(value) for name, value in request.headers.items() if name != "Content-Length"}
    async with connections.request(request.method, request.url, body, headers) as reply:
        undiscovered = reply.status == 404 and request.path_url == "/.well-known/matrix/client"
        if not (200 <= reply.status < 300 or undiscovered):
            raise refusal_of(reply, request.url, _LIMITED_SECONDS if reply.status == 429 else 0)
        content = b""
        while len(content) < _ANSWER_BYTES and (chunk := await reply.content.readany()):
            content += chunk
    answer = requests.Response()
    answer.status_code = reply.status
    vars(answer).update(_content=content, _content_consumed=True)
    return answer


def send(connections: Connections, loop: asyncio.AbstractEventLoop, service: str, plugin: Any, text: Text) -> None:
    """It blocks, while `loop` makes the requests."""

    def relay(method: str, url: str, options: dict[str, Any]) -> requests.Response:
        data = options.get("data") and json.dumps(_amended(service, text, json.loads(options["data"])))
        parts = {name: options.get(name) for name in ("headers", "params", "auth")}
        request = requests.Request(method, url, data=None if method.upper() == "GET" else data, **parts).prepare()
        exchange = asyncio.run_coroutine_threadsafe(_exchange(connections, request), loop)
        return exchange.result(connections.seconds + 1)  # the loop may have stopped

    token = _relay.set(relay)
    try:
        taken = plugin.notify(**_arguments(service, text))
    finally:
        if service == "matrix":
            with suppress(Undelivered):
                plugin.__del__()  # it ends the session that a password began
        _relay.reset(token)
    if not taken:
        raise Undelivered("the receiver did not accept the message: check the URL's token and its channel or room")
