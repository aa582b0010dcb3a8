"""The Atom feed's route. Its secret is in the path, since feed readers send no token."""

import hmac
from hashlib import blake2b

from fastapi import APIRouter, Request, Response

from likewire.messages.control import Token
from likewire_services.http.access import token_hash
from likewire_services.http.problems import not_found
from likewire_services.notifier.atom.document import atom_document
from likewire_services.notifier.service import notifier_of
from likewire_services.runtime.threads import for_request

router = APIRouter()
_HEADERS = {
    "Cache-Control": "private, no-cache",
    "Content-Security-Policy": "sandbox",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


@router.api_route("/atom/{id}/{secret}", methods=["GET", "HEAD"], include_in_schema=False)
async def read_atom(request: Request, id: str, secret: str) -> Response:
    notifier = notifier_of(request)
    subscription = await notifier.subscriptions.current(id)
    if not (subscription and subscription.atom and hmac.compare_digest(subscription.atom.sha256, token_hash(secret))):
        raise not_found("feed")
    await notifier.access.tokens.confirm()
    if not notifier.dispatcher.principals.may_read(subscription):
        raise not_found("feed")
    owner = subscription.model_dump(include={"space", "principal", "created_at"})
    notifier.access.quotas.charge_call(Token(id=f"atom/{id}", sha256=subscription.atom.sha256, roles=[], **owner))
    document = await for_request(atom_document, subscription, await notifier.newest.of(subscription))
    tag = f'"{blake2b(document, digest_size=16).hexdigest()}"'
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers={**_HEADERS, "ETag": tag})
    return Response(document, media_type="application/atom+xml; charset=utf-8", headers={**_HEADERS, "ETag": tag})
