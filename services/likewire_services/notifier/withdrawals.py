"""Telling a reader that keeps documents on show which of them have been withdrawn."""

import time

from fastapi import APIRouter, Request

from likewire.errors import LikewireError
from likewire.messages.cursor import Cursor
from likewire.messages.pages import Withdrawal, WithdrawalPage
from likewire.messages.selection import ListWithdrawals
from likewire_services.http.hang_ups import while_connected
from likewire_services.http.routes import Subscriber
from likewire_services.notifier.routes import Wait
from likewire_services.notifier.service import notifier_of

router = APIRouter(prefix="/v1", tags=["feeds"])
_CALL_SECONDS = 2  # a service that stops waits for its calls


@router.get("/withdrawals")
async def list_withdrawals(
    request: Request, caller: Subscriber, after: str | None = None, wait: Wait = 0
) -> WithdrawalPage:
    """The space's withdrawals since the cursor, or from now on. An empty answer is held back for `wait` seconds."""
    notifier = notifier_of(request)
    deadline = time.monotonic() + wait
    ends = await notifier.submissions.ends()
    positions = notifier.submissions.positions_of(after, ends) if after else ends
    async with while_connected(request.scope):
        while True:
            hold = min(max(deadline - time.monotonic(), 0), _CALL_SECONDS)
            patience = notifier.settings.patience_seconds
            asked = ListWithdrawals(space=caller.space, after=positions, barrier=ends, wait=patience, hold=hold)
            listed = await notifier.feeds.selection.withdrawals(asked)
            positions = listed.positions
            if listed.items or time.monotonic() >= deadline or notifier.feeds.stopping.is_set():
                break
    if not notifier.access.is_valid(caller):
        raise LikewireError("the token was revoked", code="unauthenticated")
    items = [Withdrawal(id=key.hex(), revision=revision) for key, revision in listed.items]
    return WithdrawalPage(items=items, cursor=str(Cursor(notifier.submissions.identity, positions)))
