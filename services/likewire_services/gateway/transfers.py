"""Fetching a shared file from its owner's agent, piece by piece, through the relay."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from likewire.errors import LikewireError
from likewire.messages.packing import MSGPACK
from likewire.messages.transfers import Piece, Reply, Requests, Wanted
from likewire_services.gateway.service import gateway_of
from likewire_services.http.routes import Publisher, Subscriber, read_body, takes

router = APIRouter(tags=["transfers"])
_LONGEST_WAIT = 50  # seconds; below a proxy's usual read timeout
Wait = Annotated[float, Query(ge=0, le=_LONGEST_WAIT, description="Seconds to wait for the other side.")]


@router.post("/v1/transfers", openapi_extra=takes(Wanted), response_class=Response)
async def fetch_piece(request: Request, caller: Subscriber, wait: Wait = 15) -> Response:
    """Ask a publisher's agent for a piece of a shared file. Answers in msgpack: `data`, `size`, `sha256`, `ending`."""
    reply = await gateway_of(request).relay.ask(caller, await read_body(request, Wanted), wait)
    if reply is None:
        raise LikewireError("no agent handed it over: it is not shared, or its owner is offline", code="not_found")
    if reply.outcome == "busy":
        raise LikewireError("the owner is handing over as many files as it allows at once", code="rate_limited")
    if not isinstance(reply.outcome, Piece):
        raise LikewireError("its owner no longer shares it", code="forbidden")
    return Response(reply.outcome.to_bytes(), media_type=MSGPACK)


@router.get("/v1/transfers", response_model_exclude_none=True)
async def list_requests(request: Request, caller: Publisher, after: str | None = None, wait: Wait = 0) -> Requests:
    """The unanswered requests for the principal's documents, from the one past the ticket `after`."""
    return Requests(items=await gateway_of(request).relay.requests(caller, after, wait))


@router.put("/v1/transfers/{ticket}", status_code=204, openapi_extra=takes(Reply))
async def reply_to_request(ticket: str, request: Request, caller: Publisher) -> None:
    """Answer a request with a piece, or decline it."""
    await gateway_of(request).relay.reply(caller, ticket, await read_body(request, Reply))
