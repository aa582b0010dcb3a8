"""Searching a space's archive."""

from fastapi import APIRouter, Request, Response
from pydantic_core import to_json

from likewire.messages import selection
from likewire.messages.requests import NewSearch
from likewire_services.gateway.service import gateway_of
from likewire_services.gateway.subscriptions import built_profile
from likewire_services.http.hang_ups import while_connected
from likewire_services.http.routes import Subscriber, read_body, takes

router = APIRouter(prefix="/v1", tags=["subscriptions"])


@router.post("/searches", openapi_extra=takes(NewSearch))
async def search(request: Request, caller: Subscriber) -> Response:
    """The kept documents most like the examples, best first. To subscribe to more like them, post `profile`."""
    gateway = gateway_of(request)
    body = await read_body(request, NewSearch)
    profile = (await built_profile(request, caller.space, body)).shown["profile"]
    asked = {"space": caller.space, "principal": caller.principal, "profile": profile, "limit": body.limit}
    async with while_connected(request.scope):
        barrier = await gateway.submissions.ends()
        found = await gateway.selection.search(
            selection.Search(**asked, barrier=barrier, wait=gateway.settings.patience_seconds)
        )
    answer = b'{"items":[%b],"scanned":%d,"profile":%b}' % (b",".join(found.items), found.scanned, to_json(profile))
    return Response(answer, media_type="application/json")
