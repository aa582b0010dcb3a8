"""What routes share: the caller, and bodies read within bounds.

An application whose routes have a caller holds `access` and the `catalogue` of models in its state.
"""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

import pydantic_core
from fastapi import Depends, Request
from starlette.requests import HTTPConnection
from starlette.types import Receive

from likewire import limits
from likewire.errors import InputError, LikewireError
from likewire.messages.control import Subscription, Token
from likewire.messages.packing import MSGPACK, unpack
from likewire.messages.schema import Message, Role
from likewire_services.http.access import FIRST, may
from likewire_services.http.problems import not_found
from likewire_services.runtime.models import CURRENT
from likewire_services.storage.table import Table

M = TypeVar("M", bound=Message)
SERVERS_SEND = "likewire.send"  # in the scope: the web server's own `send`, with no middleware around it
BODY_MODELS: set[type[Message]] = set()  # for the OpenAPI document


def bearer(connection: HTTPConnection) -> str | None:
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def _caller_with(role: Role | None) -> Callable[[Request], Awaitable[Token]]:
    async def caller(request: Request) -> Token:
        state = request.app.state
        token: Token = await state.access.admit(bearer(request), role)
        if active := state.catalogue.get(f"{token.space}/{CURRENT}"):
            request.state.model = active.id
        return token

    return caller


Anyone = Annotated[Token, Depends(_caller_with(None))]
Publisher = Annotated[Token, Depends(_caller_with("publisher"))]
Subscriber = Annotated[Token, Depends(_caller_with("subscriber"))]
Operator = Annotated[Token, Depends(_caller_with("operator"))]


async def _first(caller: Operator) -> Token:
    if caller is not FIRST:
        raise LikewireError("this spans every space, so it needs the server's first token", code="forbidden")
    return caller


FirstOperator = Annotated[Token, Depends(_first)]


async def own_subscription(subscriptions: Table[Subscription], caller: Token, id_: str) -> Subscription:
    found = await subscriptions.current(id_)
    if found and found.space == caller.space and (found.principal == caller.principal or may(caller, "operator")):
        return found
    raise not_found("subscription")


async def hung_up(receive: Receive) -> None:
    """Return once the caller has closed its connection."""
    while (await receive())["type"] != "http.disconnect":
        pass


async def read_bytes(request: Request, limit: limits.Limit = limits.BODY_BYTES) -> bytes:
    limit.check(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        limit.check(len(body))
    request.state.body_bytes = len(body)
    return bytes(body)


async def read_value(request: Request) -> Any:
    """Anything that is not called msgpack is JSON, so that plain `curl -d` works."""
    body = await read_bytes(request)
    if "msgpack" in request.headers.get("content-type", "").lower():
        return unpack(body)
    try:
        return pydantic_core.from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"the body is not valid JSON: {error}", code="malformed_body") from None


async def read_body(request: Request, kind: type[M]) -> M:
    return kind.checked(await read_value(request))


def takes(kind: type[Message], packed: type[Message] | None = None) -> dict[str, Any]:
    """A route's `openapi_extra`, since routes read their bodies themselves, after the caller is known."""
    kinds = {"application/json": kind, MSGPACK: packed or kind}
    BODY_MODELS.update(kinds.values())
    content = {media: {"schema": {"$ref": f"#/components/schemas/{each.__name__}"}} for media, each in kinds.items()}
    return {"requestBody": {"required": True, "content": content}}
