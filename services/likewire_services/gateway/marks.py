"""Marks on notifications. They lie in the stored profile and are edited there, so taking one back leaves no trace."""

from fastapi import APIRouter, Request

from likewire.matching.marks import Mark, merged, stored_marks
from likewire.messages.control import Subscription, Token
from likewire.messages.requests import Verdict
from likewire.messages.selection import Lookup
from likewire_services.gateway.service import Gateway, gateway_of
from likewire_services.gateway.stored_profiles import packed_with_marks
from likewire_services.http.problems import not_found
from likewire_services.http.routes import Subscriber, own_subscription, read_body, takes
from likewire_services.runtime.threads import for_request

router = APIRouter(prefix="/v1", tags=["subscriptions"])


async def _new_mark(gateway: Gateway, space: str, notification: str, right: bool) -> Mark | None:
    """On the document's latest code. None if the archive has no such live document."""
    barrier = await gateway.submissions.ends()
    request = Lookup(space=space, notification=notification, barrier=barrier, wait=gateway.settings.patience_seconds)
    found = await gateway.selection.look_up(request)
    if found.model is None:
        return None
    return await for_request(Mark.of, await gateway.models.get(space, found.model), found.code, right, notification)


def _edited(subscription: Subscription, notification: str, right: bool | None, new: Mark | None) -> bytes | None:
    """The stored profile, if it changes. A mark outlasts its document, and can still be turned or taken back."""
    profile = subscription.opened_profile()
    marks = stored_marks(profile)
    old = next((mark for mark in marks if mark.notification == notification), None)
    if (mark := new or old) is None:
        raise not_found("notification; its document may have been withdrawn, or have expired")
    if right is None:
        return old and packed_with_marks(profile, [each for each in marks if each != old])
    mark = mark._replace(right=right)
    return None if mark == old else packed_with_marks(profile, merged([*marks, mark]))


async def _set(gateway: Gateway, caller: Token, id_: str, notification: str, right: bool | None) -> None:
    await own_subscription(gateway.subscriptions, caller, id_)
    new = await _new_mark(gateway, caller.space, notification, bool(right))
    async with gateway.subscriptions.editing(id_):
        subscription = await own_subscription(gateway.subscriptions, caller, id_)
        if profile := await for_request(_edited, subscription, notification, right, new):
            changed = subscription.model_copy(update={"profile": profile})
            await gateway.save(changed, subscription)


@router.put("/subscriptions/{id}/marks/{notification}", status_code=204, openapi_extra=takes(Verdict))
async def mark(request: Request, caller: Subscriber, id: str, notification: str) -> None:
    """Say that a notification was right or wrong. The profile learns from it, and that very code is settled."""
    await _set(gateway_of(request), caller, id, notification, (await read_body(request, Verdict)).right)


@router.delete("/subscriptions/{id}/marks/{notification}", status_code=204)
async def unmark(request: Request, caller: Subscriber, id: str, notification: str) -> None:
    """Take a mark back. The profile is then as it would be without it."""
    await _set(gateway_of(request), caller, id, notification, None)
