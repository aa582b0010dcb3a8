"""Giving out and ending the address of a subscription's Atom feed. The notifier serves the feed."""

import secrets
from contextlib import suppress

from fastapi import APIRouter, Request

from likewire.messages.delivery import AtomKey
from likewire_services.gateway.service import gateway_of
from likewire_services.http.access import token_hash
from likewire_services.http.routes import Subscriber, own_subscription
from likewire_services.runtime.encryption import WrongKey, decrypt, encrypt

router = APIRouter(prefix="/v1", tags=["feeds"])


def _address(request: Request, id_: str, secret: str) -> dict[str, str]:
    path = f"/atom/{id_}/{secret}"
    # Only the caller's own answer rests on this header.
    scheme = "https" if request.headers.get("x-forwarded-proto") == "https" else request.url.scheme
    return {"url": f"{scheme}://{request.url.netloc}{path}", "path": path}


@router.post("/subscriptions/{id}/atom", status_code=201)
async def open_atom(request: Request, caller: Subscriber, id: str) -> dict[str, str]:
    """A secret address that reads this feed alone, with no token. It is the same each time, until it is deleted."""
    gateway = gateway_of(request)
    key = gateway.settings.secrets_key
    async with gateway.subscriptions.editing(id):
        old = await own_subscription(gateway.subscriptions, caller, id)
        if old.atom:
            with suppress(WrongKey):
                return _address(request, id, decrypt(key, old.atom.encrypted, f"{id}/atom").decode())
        secret = secrets.token_urlsafe(24)
        atom = AtomKey(sha256=token_hash(secret), encrypted=encrypt(key, secret.encode(), f"{id}/atom"))
        await gateway.save(old.model_copy(update={"atom": atom}), old)
    return _address(request, id, secret)


@router.delete("/subscriptions/{id}/atom", status_code=204)
async def close_atom(request: Request, caller: Subscriber, id: str) -> None:
    gateway = gateway_of(request)
    async with gateway.subscriptions.editing(id):
        old = await own_subscription(gateway.subscriptions, caller, id)
        await gateway.save(old.model_copy(update={"atom": None}), old)
