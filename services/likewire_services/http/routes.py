"""What routes share: the caller, and bodies read within bounds.

An application whose routes have a caller holds `access` and the spaces' `languages` in its state.
"""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

import pydantic_core
from fastapi import Depends, Request
from fastapi.routing import APIRoute
from starlette.requests import HTTPConnection
from starlette.routing import request_response

from likewire import limits
from likewire.errors import InputError, LikewireError
from likewire.messages.control import Subscription, Token
from likewire.messages.packing import MSGPACK, unpack
from likewire.messages.schema import Message, Role
from likewire_services.http.access import FIRST, Access, may
from likewire_services.http.problems import not_found
from likewire_services.http.quotas import Claim
from likewire_services.storage.table import Table

T = TypeVar("T")
M = TypeVar("M", bound=Message)
SERVERS_SEND = "likewire.send"  # in the scope: the web server's own `send`, with no middleware around it
CLAIM = "likewire.claim"  # in the scope, until the answer begins
SPACE = "likewire.space"  # in the scope: the caller's, whose models the answer names
_LARGE_BYTES = 128 * limits.KIB
BODY_MODELS: set[type[Message]] = set()  # for the OpenAPI document


class PlainRoute(APIRoute):
    """For an endpoint that takes the request alone. FastAPI describes it, and spends nothing on its parameters."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.app = request_response(self.endpoint)


def bearer(connection: HTTPConnection) -> str | None:
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


async def admitted(request: Request, role: Role | None) -> Token:
    """The caller. From here on the request counts towards its quotas."""
    scope = request.scope
    access: Access = request.app.state.access
    token = await access.admit(bearer(request), role)
    scope[SPACE] = token.space
    if CLAIM not in scope:
        scope[CLAIM] = Claim(access.quotas, token)
    return token


def _caller_with(role: Role | None) -> Callable[[Request], Awaitable[Token]]:
    async def caller(request: Request) -> Token:
        return await admitted(request, role)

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


def is_own(subscription: Subscription, caller: Token) -> bool:
    return subscription.space == caller.space and (
        subscription.principal == caller.principal or may(caller, "operator")
    )


async def own_subscription(subscriptions: Table[Subscription], caller: Token, id_: str) -> Subscription:
    found = await subscriptions.current(id_)
    if found and is_own(found, caller):
        return found
    raise not_found("subscription")


def body_bytes(request: Request) -> int:
    claim: Claim = request.scope[CLAIM]
    return claim.body_bytes


async def read_bytes(request: Request, limit: limits.Limit = limits.BODY_BYTES) -> bytes:
    """Of a request whose caller has been admitted. One that says how long it is gets a refusal before it is read."""
    claim: Claim = request.scope[CLAIM]
    metered = limit is limits.BODY_BYTES  # a model's file is many seconds' worth
    limit.check(announced := int(request.headers.get("content-length", 0)))
    claim.cover(announced, metered=metered)
    chunks = []
    size = 0
    async for chunk in request.stream():
        chunks.append(chunk)
        limit.check(size := size + len(chunk))
        claim.cover(size, metered=metered)
    return b"".join(chunks)


def _parsed(body: bytes, content_type: str) -> Any:
    """Anything that is not called msgpack is JSON, so that plain `curl -d` works."""
    if "msgpack" in content_type.lower():
        return unpack(body)
    try:
        return pydantic_core.from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"the body is not valid JSON: {error}", code="malformed_body") from None


async def read_as(request: Request, check: Callable[[Any], T]) -> T:
    """What `check` makes of the body's value."""
    body = await read_bytes(request)
    content_type = request.headers.get("content-type", "")
    if len(body) < _LARGE_BYTES:
        return check(_parsed(body, content_type))
    access: Access = request.app.state.access
    return await access.pacer.long_step(request.scope[CLAIM].caller.space, lambda: check(_parsed(body, content_type)))


async def read_body(request: Request, kind: type[M]) -> M:
    return await read_as(request, kind.checked)


def takes(kind: type[Message], packed: type[Message] | None = None) -> dict[str, Any]:
    """A route's `openapi_extra`, since routes read their bodies themselves, after the caller is known."""
    kinds = {"application/json": kind, MSGPACK: packed or kind}
    BODY_MODELS.update(kinds.values())
    content = {media: {"schema": {"$ref": f"#/components/schemas/{each.__name__}"}} for media, each in kinds.items()}
    return {"requestBody": {"required": True, "content": content}}
