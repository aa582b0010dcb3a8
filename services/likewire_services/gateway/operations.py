"""For operators: the services' status, and the dead letters."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request

from likewire.errors import InputError, Unavailable
from likewire.messages.control import DeadLetter, Token
from likewire.messages.pages import iso_time
from likewire.messages.records import Submission
from likewire.messages.selection import Census
from likewire_services.gateway.service import gateway_of
from likewire_services.gateway.webfeeds import summary
from likewire_services.http.access import FIRST
from likewire_services.http.problems import not_found
from likewire_services.http.routes import Operator
from likewire_services.runtime.languages import CURRENT
from likewire_services.runtime.settings import SERVICES

router = APIRouter(prefix="/v1", tags=["operations"])


@router.get("/status")
async def show_status(request: Request, caller: Operator) -> dict[str, Any]:
    """Each service's replicas and lag, in records; and this space's traffic of the last hour, by the minute."""
    gateway = gateway_of(request)
    services = []
    traffic = None
    for name in SERVICES:
        replicas = gateway.replicas.replicas(name)
        ready = sum(each.ready for each in replicas)
        lag = max((each.lag for each in replicas), default=None)
        services.append({"name": name, "replicas": len(replicas), "ready": ready, "lag": lag})
    if "cascade-selection" not in gateway.replicas.unready():
        with suppress(Unavailable):
            traffic = (await gateway.selection.traffic(Census(space=caller.space))).model_dump()
    active = gateway.models.catalogue.get(f"{caller.space}/{CURRENT}")
    ready = active is not None and not gateway.replicas.unready()
    webfeeds = summary(gateway, caller)
    if webfeeds["followed"] and not gateway.replicas.is_ready("collector"):
        ready = False
    model = active and active.id
    return {"ready": ready, "model": model, "services": services, "traffic": traffic, "webfeeds": webfeeds}


def _sees(caller: Token, letter: DeadLetter) -> bool:
    """The first token sees every letter, since a flood in any space stops the service for all."""
    return caller is FIRST or letter.space == caller.space


async def _own_letter(request: Request, caller: Token, id_: str) -> DeadLetter:
    letter = await gateway_of(request).dead_letters.current(id_)
    if letter is None or not _sees(caller, letter):
        raise not_found("dead letter")
    return letter


def _shown(letter: DeadLetter) -> dict[str, Any]:
    fields = {"id": letter.key, **letter.model_dump(include={"service", "space", "reason"})}
    if letter.submission:
        submission = Submission.from_bytes(letter.submission)
        fields |= {"publisher": ", ".join(dict.fromkeys(submission.item_publishers())), "items": len(submission)}
    return {**fields, "noted_at": iso_time(letter.noted_at), "replayable": letter.submission is not None}


@router.get("/dead-letters")
async def list_dead_letters(request: Request, caller: Operator) -> dict[str, Any]:
    letters = gateway_of(request).dead_letters
    await letters.confirm()
    return {"items": [_shown(letter) for letter in letters.within() if _sees(caller, letter)]}


@router.post("/dead-letters/{id}/replay", status_code=202)
async def replay_dead_letter(request: Request, caller: Operator, id: str) -> dict[str, Any]:
    """It enters the log anew, but ranks by its first arrival: it undoes no later revision or withdrawal."""
    gateway = gateway_of(request)
    letter = await _own_letter(request, caller, id)
    if letter.submission is None:
        raise InputError("it was unreadable or held text, so its publisher must send it again", code="not_replayable")
    submission = Submission.from_bytes(letter.submission)
    await gateway.submissions.append(letter.submission, partition=letter.partition, key=submission.key)
    await gateway.dead_letters.delete(letter.key)
    return {"accepted": len(submission)}


@router.delete("/dead-letters/{id}", status_code=204)
async def discard_dead_letter(request: Request, caller: Operator, id: str) -> None:
    await gateway_of(request).dead_letters.delete((await _own_letter(request, caller, id)).key)
