"""Making, listing and revoking tokens."""

import hmac
import secrets
from typing import Any

from fastapi import APIRouter, Request

from likewire.errors import InputError, LikewireError
from likewire.messages.control import Token
from likewire.messages.pages import iso_time
from likewire.messages.requests import NewToken
from likewire_services.gateway.service import Gateway, gateway_of
from likewire_services.http.access import FIRST, token_hash, token_id
from likewire_services.http.problems import not_found
from likewire_services.http.routes import Anyone, Operator, read_body, takes
from likewire_services.storage.waiting import now_ms

router = APIRouter(prefix="/v1", tags=["tokens"])


def _shown(token: Token) -> dict[str, Any]:
    return {**token.model_dump(include={"id", "principal", "roles", "space"}), "created_at": iso_time(token.created_at)}


def _manages(caller: Token, space: str) -> bool:
    return caller is FIRST or caller.space == space


async def _in_use(gateway: Gateway, space: str, principal: str) -> bool:
    await gateway.access.tokens.confirm()
    await gateway.subscriptions.confirm()
    tokens = (FIRST, *gateway.access.tokens.within(f"{space}/"))
    has_token = any((token.space, token.principal) == (space, principal) for token in tokens)
    return has_token or gateway.subscriptions.count(f"{space}/{principal}/") > 0


@router.post("/tokens", status_code=201, openapi_extra=takes(NewToken))
async def create_token(request: Request, caller: Operator) -> dict[str, Any]:
    """The secret is shown this once. Naming a new space, which only the first token may, makes it."""
    body = await read_body(request, NewToken)
    if not _manages(caller, space := body.space or caller.space):
        raise LikewireError("only the server's first token can make a token for another space", code="forbidden")
    secret = f"lw_{secrets.token_urlsafe(24)}"
    digest = token_hash(secret)
    roles = sorted(set(body.roles))
    token = Token(
        id=token_id(digest), sha256=digest, principal=body.principal, roles=roles, space=space, created_at=now_ms()
    )
    gateway = gateway_of(request)
    async with gateway.access.tokens.editing(f"{space}/{body.principal}"):
        if body.new_principal and await _in_use(gateway, space, body.principal):
            message = f"the name “{body.principal}” is in use: a newcomer would get its subscriptions and documents"
            raise LikewireError(f"{message}. Choose another", code="name_in_use")
        await gateway.access.tokens.put(token)
    return {**_shown(token), "token": secret}


@router.get("/tokens")
async def list_tokens(request: Request, caller: Operator, space: str | None = None) -> dict[str, Any]:
    """The tokens of the caller's space. The first token may name another."""
    if not _manages(caller, space := space or caller.space):
        raise LikewireError("only the server's first token can list another space's tokens", code="forbidden")
    tokens = gateway_of(request).access.tokens
    await tokens.confirm()
    return {"items": [_shown(token) for token in sorted(tokens.within(f"{space}/"), key=lambda t: t.created_at)]}


@router.delete("/tokens/{id}", status_code=204)
async def revoke_token(request: Request, caller: Operator, id: str) -> None:
    """It stops working on every replica, and its open streams close."""
    if id == FIRST.id and caller is FIRST:
        raise InputError("the first token is revoked by changing LIKEWIRE_OPERATOR_TOKEN, or deleting its file")
    tokens = gateway_of(request).access.tokens
    if (token := await tokens.current(id)) is None or not _manages(caller, token.space):
        raise not_found("token")
    await tokens.delete(token.key)


@router.get("/whoami")
async def who_am_i(request: Request, caller: Anyone) -> dict[str, Any]:
    """`salt` is a secret that the principal's tokens share, so that its devices give a text the same opaque id."""
    key = gateway_of(request).settings.secrets_key
    assert key is not None
    salt = hmac.new(key.get_secret_value().encode(), f"salt/{caller.space}/{caller.principal}".encode(), "sha256")
    return {**caller.model_dump(include={"id", "principal", "roles", "space"}), "salt": salt.hexdigest()[:32]}
